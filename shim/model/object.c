#include "model/object.h"

#include "base/arena.h"
#include "base/process.h"
#include "model/attachments.h"
#include "model/commands.h"
#include "model/kernels.h"
#include "model/memory.h"
#include "model/programs.h"
#include "record/records.h"

#include <stdio.h>

// Events die by the million, so they have their own graveyard and cannot push other objects out.
enum { GRAVES = 4096 };

static struct table handles;

static struct graveyard {
    struct object *graves[GRAVES];
    size_t next;
} graveyards[2];

struct object *object_find(const void *handle) {
    return (struct object *)table_find(&handles, (uintptr_t)handle);
}

static struct object *_Atomic *offer_for(uintptr_t handle) {
    static struct object *_Atomic offers[4096];
    return &offers[hash_mix(0, handle) % COUNT_OF(offers)];
}

// A record outlasts its object by thousands of others, so one that is being destroyed can still be read.
struct object *object_find_unlocked(const void *handle) {
    struct object *object = *offer_for((uintptr_t)handle);
    return object && object_handle(object) == handle ? object : NULL;
}

void object_offer_unlocked(struct object *object) {
    if (object && !object->destroyed && object->kind != OBJECT_SVM) {
        *offer_for(object->entry.key) = object;
        object->is_offered = true;
    }
}

struct object *object_next(const struct object *previous) {
    return (struct object *)table_next(&handles, previous ? &previous->entry : NULL);
}

static OUT_OF_LINE void destroy(struct object *object) {
    object->destroyed = true;
    if (object->is_offered && *offer_for(object->entry.key) == object)
        *offer_for(object->entry.key) = NULL;
    if (LIKELY(object_is_memory(object))) {
        record_object_end(object->kind, object->serial);
        memory_destroyed(object);
    } else if (object->kind == OBJECT_KERNEL) {
        kernel_destroyed(object);
    } else if (object->kind == OBJECT_EVENT) {
        command_unpin(object->event.command);
        object->event.command = NULL;
    }
    for (size_t i = 0; i < object->held_count; i++)
        object_let_go(object->held[i]);
    object_let_go(object->parent);
    object_let_go(object->context);

    // The grave takes over the pin that the object had for being alive.
    struct graveyard *graveyard = &graveyards[object->kind == OBJECT_EVENT];
    struct object **grave = &graveyard->graves[graveyard->next++ % GRAVES], *oldest = *grave;
    *grave = object;
    object->grave = grave;
    if (!oldest)
        return;
    oldest->grave = NULL;
    object_unpin(oldest);
    // The next to go has long left the cache.
    const char *next = (const char *)graveyard->graves[graveyard->next % GRAVES];
    for (size_t at = 0; next && at < sizeof *object; at += CACHE_LINE)
        prefetch_to_write(next + at);
}

static void destroy_if_unused(struct object *object) {
    if (!object->references && !object->holders && !object->destroyed)
        destroy(object);
}

OUT_OF_LINE void object_discard(struct object *object) {
    if (!object->is_superseded)
        table_remove(&handles, &object->entry);
    if (object_is_memory(object)) {
        memory_discarded(object);
    } else if (object->kind == OBJECT_PROGRAM) {
        program_discarded(object);
    } else if (object->kind == OBJECT_KERNEL) {
        arena_free(object->kernel.arguments);
    } else if (object->kind == OBJECT_DEVICE) {
        arena_free(object->device.extensions);
    } else if (object->kind == OBJECT_QUEUE) {
        object_unpin(object->queue.device);
    }
    for (size_t i = 0; i < object->held_count; i++)
        object_unpin(object->held[i]);
    object_unpin(object->parent);
    object_unpin(object->context);
    for (struct attachment *attachment; UNLIKELY(attachment = object->attachments);) {
        detach(object, attachment);
        arena_free(attachment);
    }
    if (object->held)
        arena_free(object->held);
    arena_free(object);
}

void object_hold(struct object *object) {
    if (object)
        object->holders++;
}

void object_let_go(struct object *object) {
    if (object) {
        object->holders--;
        destroy_if_unused(object);
    }
}

// No handle leads to it any more, so its record can be used again while it is still in the cache.
static void supersede(struct object *object) {
    table_remove(&handles, &object->entry);
    object->is_superseded = true;
    object->references = 0;
    destroy_if_unused(object);
    if (object->grave && !object->is_offered) {
        *object->grave = NULL;
        object->grave = NULL;
        object_unpin(object);
    }
}

struct object *object_create(enum object_kind kind, const void *handle, struct object *context, struct object *parent,
                             struct site *site) {
    static uint64_t serials[OBJECT_KINDS];
    struct object *namesake = kind == OBJECT_SVM ? NULL : object_find(handle);
    if (namesake)
        supersede(namesake);
    struct object *object =
        arena_allocate(kind == OBJECT_EVENT ? offsetof(struct object, event) + sizeof(struct event) : sizeof *object);
    object->entry.key = (uintptr_t)handle;
    object->kind = kind;
    object->serial = ++serials[kind];
    object->references = object->pins = 1;
    object->created = site;
    object->creator = process.pid;
    object->platform = context ? context->platform : parent ? parent->platform : NULL;
    object_hold(object->context = object_pin(context));
    object_hold(object->parent = object_pin(parent));
    // A shared allocation is known by its range, and its address is no handle.
    if (kind != OBJECT_SVM)
        table_insert(&handles, &object->entry);
    return object;
}

void object_hold_many(struct object *object, struct object *const *held, size_t count) {
    object->held = arena_allocate(count * sizeof(void *));
    for (size_t i = 0; i < count; i++)
        if (held[i])
            object_hold(object->held[object->held_count++] = object_pin(held[i]));
}

void object_release(struct object *object, struct site *site) {
    if (object->references && !--object->references) {
        object->released = site;
        destroy_if_unused(object);
    }
}

struct object_name object_name(const struct object *object) {
    struct object_name name;
    snprintf(name.text, sizeof name.text, "%s#%lu", object_kind_name(object->kind), object->serial);
    return name;
}

static OUT_OF_LINE void define_object(struct object *object) {
    if (object->kind == OBJECT_KERNEL)
        kernel_record(object);
    else if (object->kind == OBJECT_DEVICE)
        record_object(OBJECT_DEVICE, object->serial, &object->device.name, 1);
    else if (object->kind == OBJECT_QUEUE && object->queue.device)
        record_object(OBJECT_QUEUE, object->serial, &object->queue.device->device.name, 1);
}

STAGE void object_record(struct object *object) {
    if (object && needs_defining(&object->in_trace))
        define_object(object);
}
