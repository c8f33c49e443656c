// What the files of this folder share.
#pragma once

#include "tools/guard/guard.h"
#include "tools/guard/pages.h"
#include "tools/tool.h"

enum { CANARY = 0xa5, PADDING = 4096, MOST_SUSPECTS = 6 };

enum guard_kind {
    GUARD_PAGES,
    GUARD_HEAP_SLACK,     // what malloc gave beyond a CL_MEM_USE_HOST_PTR object's memory
    GUARD_SHARED_PADDING, // after shared memory that the host can reach at any time
    GUARD_DEVICE_PADDING, // that only commands can reach
};

// The latest launch, from one site, that had the memory as an argument.
struct suspect {
    struct command *command; // pinned
    struct object *memory;   // pinned: the root, or a view of it
    size_t argument;
    bool may_write;
};

// Only GUARD_DEVICE_PADDING uses this.
struct padding_work {
    struct command *arming; // pinned: the launch ahead of which the padding is filled
    bool has_fill;          // one has been enqueued, even if that launch was then rejected
    bool is_being_read;
    uint64_t read_after; // the newest command when the read began
    unsigned enqueues;   // threads that are in the driver with the memory
    bool has_ended;      // the program has let go of the memory
    bool owes_free;
    cl_mem owed_release;
};

struct guard {
    struct attachment attachment;
    enum guard_kind kind;
    struct object *root; // pinned
    struct block *block;
    uint8_t *data;      // the buffer's first byte, if the host can reach it
    size_t front, tail; // bytes of canary before and after it

    struct padding_account *account;
    size_t padding_cost;
    void *staging; // during its creation: pages with its contents and room for its padding
    size_t staging_size;

    struct suspect suspects[MOST_SUSPECTS]; // since the canaries were last seen whole
    size_t suspect_count;
    struct link link; // in `suspected`
    bool has_more_suspects;
    bool is_urgent;   // one of them has never been checked on anything
    bool is_watched;  // it is checked after each launch, to find out which one it is
    bool is_followed; // by a destructor callback
    bool is_breached; // a fault has been reported and the guard pages are open
    struct padding_work work;
};

extern const struct attachment_kind guard_attachment;

static inline struct guard *guard_of(const struct object *memory) {
    return memory && object_is_memory(memory) ? attachment_of(memory->memory.root, &guard_attachment) : NULL;
}

// buffers.c
struct guard *new_guard(enum guard_kind kind);
// Lets go of the lock for a large one.
void copy_unlocked(void *to, const void *from, size_t size);
// Changes a creation so that its result will be guarded. NULL if it cannot be.
struct guard *guard_for_creation(struct call *call, const struct function_row *row);
void guard_created(struct guard *guard, struct object *root);
void guard_discard(struct guard *guard);
// Has the driver say when it is done with a buffer's pages.
void guard_follow_destruction(struct guard *guard);
// Ahead of the last release. Returns whether the pages will be free as soon as that has succeeded.
bool guard_pages_end_at_once(struct guard *guard);
// With a last check of its canaries, which the host can reach.
void guard_end_in_place(struct guard *guard);
void guard_disguise_query(struct call *call);

// padding.c
struct guard *add_padding(struct call *call, size_t size, const void *contents);
void padding_refund(const struct guard *guard);

// suspects.c
extern struct list suspected; // the guards that have any
// The guard that a launch's argument could break, or NULL.
struct guard *guard_at_risk(const struct call *call, size_t argument);
bool is_among_first_launches(const struct call *call);
void suspects_add(struct guard *guard, const struct call *call, size_t argument);
// Those up to a sequence number.
void suspects_forget(struct guard *guard, uint64_t newest);
bool suspects_are_awaited(const struct guard *guard);
// A launch with the memory that the driver may have, but that has not been committed. Nothing in it is pinned.
struct suspect suspect_in_progress(const struct guard *guard);
// `offset` is that of the first broken byte, from the root's start.
void suspects_report(struct guard *guard, int64_t offset);

// canaries.c, for those that the host can reach
// Returns the size if they are whole.
size_t first_broken(const uint8_t *bytes, size_t size);
void canaries_check(struct guard *guard);
void canaries_before_unmap(struct call *call);

// device_canaries.c
// Has the padding filled ahead of a launch. Returns whether it has enqueued that.
bool device_canary_arm(struct guard *guard, struct call *call);
void device_canary_disarm(struct guard *guard);
// At a lull. This may discard the guard.
void device_canary_check(struct guard *guard, bool at_any_cost);
// The call gives up the memory. It is answered, and carried out later, if clsan still has work with that.
void device_canary_end(struct guard *guard, struct call *call);
// Carries out a release that was put off, without waiting any longer. This may discard the guard.
void device_canary_give_up(struct guard *guard);
