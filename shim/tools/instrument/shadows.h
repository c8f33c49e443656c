// The shadow memory of kernels=full, as the host sees it. kernels/checks/shadows.cl says what is in it.
#pragma once

#include "finding/finding.h"
#include "tools/instrument/internal.h"

// A launch holds those that it uses, since another thread may give them up meanwhile.
struct shadow_buffer {
    struct link link;
    struct object *context; // pinned
    struct object *owner;   // likewise, while it has this in `slot`
    struct shadow_buffer **slot;
    unsigned users;
    cl_mem handle;
    size_t size;
    uint32_t era;                // of cells: that of the ids for which they were cleared
    struct command *cleared_for; // pinned
};

enum { REMEMBERED_WRITERS = 3 };

// Of a root. Without marks, all its bytes are set, or if it is fresh none.
struct shadow {
    struct attachment attachment;
    struct shadow_buffer *cells, *marks;
    bool is_followed; // clsan sees all that writes to it
    bool is_fresh;
    bool read_was_reported;
    size_t element; // as the last kernel that wrote it had it
    struct writer {
        const char *name;
        struct site *site;
    } writers[REMEMBERED_WRITERS]; // the latest first
};

// Of an in-order queue, whose launches can take turns with them.
struct scratch {
    struct attachment attachment;
    struct shadow_buffer *spill, *handovers;
};

// shadows.c
struct shadow *shadow_of(struct object *root);
struct scratch *scratch_of(struct object *queue);
void shadow_created(const struct call *call, const struct function_row *row);
void shadow_note_writer(struct shadow *shadow, const struct command *command);

// Held by the caller alone; `fill` is a byte, or -1 to leave its contents open. NULL if there is no room.
struct shadow_buffer *shadow_buffer_new(struct object *context, size_t size, int fill);
// Each of these accepts NULL.
struct shadow_buffer *shadow_buffer_hold(struct shadow_buffer *buffer);
void shadow_buffer_let_go(struct shadow_buffer *buffer);
// Held. That in the slot, or if there is none or it is too small a new one, which is put there.
struct shadow_buffer *shadow_buffer_in(struct shadow_buffer **slot, struct object *owner, size_t size, int fill);
// Held. They are made if need be. NULL if the root is not followed, or there is no room.
struct shadow_buffer *marks_of(struct object *root);
bool may_be_unset(struct object *root);

// All its bytes count as set from now on.
void shadow_forget(struct object *root);
void shadows_forget_shared_allocations(const struct object *context);
// When an object has been destroyed.
void shadows_leave(struct object *object);
void shadows_leave_context(const struct object *context);
// Gives them all up if the program may need their memory for this many bytes more.
void shadows_make_room(struct object *context, size_t size);
void shadows_after_fork(void);

// Enqueues a command of clsan's so that the program's follows it. The arguments are those between its queue and its
// waits.
#define ENQUEUE_AHEAD(call, function, ...) \
    ({ \
        cl_event event_ = NULL; \
        bool has_succeeded_ = succeeded(DRIVER(function, object_handle((call)->queue), __VA_ARGS__, \
                                               (call)->wait_count, (call)->wait_count ? (call)->waits : NULL, \
                                               (call)->command->follows_all_earlier ? NULL : &event_)); \
        if (event_) \
            call_add_wait(call, event_); \
        has_succeeded_; \
    })

bool zero_ahead(struct call *call, const struct shadow_buffer *buffer, size_t offset, size_t size);

// launch_shadows.c
struct launch_shadows {
    cl_uint first_id, id_count, local_room;
    struct shadow_buffer *handovers, *spill;
    size_t count;
    struct argument_shadows {
        struct shadow_buffer *cells, *marks;
        cl_ulong offset;
    } of[];
};

// The bytes of local memory that a shadow is laid out for.
uint64_t local_room_of(const struct kernel *kernel, const struct checked_kernel *checked);
// The first argument that may write to this one's root, or SIZE_MAX.
size_t writer_of(const struct kernel *kernel, const char *passings, size_t index);
// NULL if there is no room. Those for a trial are new, and need nothing of the program's queue.
struct launch_shadows *launch_shadows_for(struct call *launch, const struct checked_program *checked,
                                          const struct checked_kernel *kernel, bool is_for_trial);
// Accepts NULL.
void launch_shadows_let_go(struct launch_shadows *shadows);
// Once the driver has taken a launch, with full checks or, for NULL, without.
void shadows_note_launch(const struct call *launch, const struct checked_kernel *kernel);

// transfers.c. Does to the marks what a command that is no launch is about to do to the bytes.
void mirror_transfer(struct call *call);

// unset_reads.c. Looks at the marks of a region that the host is about to read.
void check_host_read(const struct call *call, const struct region *region);
void finding_note_writers(struct finding *finding, struct object *root, const struct command *apart_from);
