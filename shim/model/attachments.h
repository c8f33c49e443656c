// What a tool or a service knows about an object, kept with the object without the model knowing what it is.
#pragma once

#include "base/arena.h"
#include "model/object.h"

// The first member of such a state, which is in arena memory and is freed along with the object's record.
struct attachment {
    struct attachment *next;
    const struct attachment_kind *kind;
};

// Each owner defines one. Its address tells its attachments from the others'.
struct attachment_kind {
    size_t size;
};

static inline void *attachment_of(const struct object *object, const struct attachment_kind *kind) {
    struct attachment *attachment = object->attachments;
    while (attachment && attachment->kind != kind)
        attachment = attachment->next;
    return attachment;
}

static inline void *attach(struct object *object, const struct attachment_kind *kind, struct attachment *attachment) {
    *attachment = (struct attachment){object->attachments, kind};
    return object->attachments = attachment;
}

static inline void detach(struct object *object, const struct attachment *attachment) {
    struct attachment **link = &object->attachments;
    while (*link != attachment)
        link = &(*link)->next;
    *link = attachment->next;
}

// Attaches a zeroed one if there is none yet.
static inline void *attachment_for(struct object *object, const struct attachment_kind *kind) {
    void *attachment = attachment_of(object, kind);
    return LIKELY(attachment) ? attachment : attach(object, kind, arena_allocate(kind->size));
}
