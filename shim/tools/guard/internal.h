// What the files of this folder share.
#pragma once

#include "tools/guard/guard.h"
#include "tools/guard/pages.h"

enum { CANARY = 0xa5, PADDING = 4096, MOST_SUSPECTS = 6 };

enum guard_kind {
    GUARD_PAGES,
    GUARD_PADDING,    // on the device
    GUARD_HEAP_SLACK, // what malloc gave beyond a CL_MEM_USE_HOST_PTR object's memory
};

// The latest launch, from one site, that had the memory as an argument.
struct suspect {
    struct command *command; // pinned
    struct object *memory;   // pinned: the root, or a view of it
    size_t argument;
    bool may_write;
};

struct guard {
    enum guard_kind kind;
    struct object *root; // pinned
    struct block *block;
    uint8_t *data;      // the buffer's first byte, if the host can reach it
    size_t front, tail; // bytes of canary before and after it

    struct device *device; // that bears the cost of its padding
    size_t padding_cost;

    void *staging; // during its creation: pages with its contents and room for its padding
    size_t staging_size;

    struct suspect suspects[MOST_SUSPECTS]; // since the canaries were last seen whole
    size_t suspect_count;
    bool has_more_suspects;
    struct link link; // in the list of guards that have suspects
    bool is_urgent;   // one of them has never been checked on anything
    bool is_watched;  // it is checked after each launch, to find out which one it is
    bool is_busy;     // a thread has let go of the lock while working on it

    struct command *arming; // pinned: the launch ahead of which the padding is filled
    bool is_retained;       // the program has released it, and clsan holds it for one more check
    bool is_abandoned;      // the program released it during a look
    bool is_followed;       // by a destructor callback
    bool is_breached;       // a fault has been reported and the guard pages are open
};

static inline struct guard *guard_of(const struct object *memory) {
    return memory && object_is_memory(memory) ? memory->memory.root->memory.guard : NULL;
}

// buffers.c
struct guard *new_guard(struct call *call, enum guard_kind kind);
// Lets go of the lock for a large one.
void copy_unlocked(void *to, const void *from, size_t size);
void guard_creation(struct call *call, const struct function_row *row);
void guard_created(struct call *call);
// Has the driver say when it is done with a buffer's pages.
void guard_follow_destruction(struct guard *guard);
// Ahead of the last release. With no command in flight the pages are free at once.
void guard_end_pages(struct guard *guard);
void guard_disguise_query(struct call *call);
void guard_discard(struct guard *guard);

// padding.c
bool add_padding(struct call *call, size_t size, const void *contents);

// looks.c
cl_int enqueue_fill(const struct guard *guard, cl_command_queue queue, cl_event *event);
// Mends them. Returns whether one was broken, and then where, counting from the root's start.
bool look_at_canaries(struct guard *guard, int64_t *offset);
// A canary stays broken, so a look at a device's can be put off at no loss, unless it is the buffer's last.
enum look { LOOK_ROUTINE, LOOK_LAST };
bool can_afford_a_look(enum look look);

// canaries.c
void canaries_before_launch(struct call *call);
void canaries_after_launch(struct call *call);
// The last chance to look. Returns false if the guard has to stay until its launches have been waited for.
bool canaries_last_check(struct guard *guard);
void canaries_before_unmap(struct call *call);
void canaries_forget(struct guard *guard);
void canaries_drop_context(struct object *context);

// read_only.c
void read_only_before_launch(struct call *call);
void read_only_after_launch(struct call *call);
void read_only_check_settled(void);
void read_only_after_fork(void);
