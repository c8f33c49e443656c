// The model of the program's OpenCL objects. Everything in this folder needs the lock.
#pragma once

#include "api/kinds.h"
#include "api/opencl.h"
#include "base/intervals.h"
#include "base/list.h"
#include "stack/site.h"

struct command;

struct platform {
    struct object *next;
    char name[64];
    const void *dispatch; // the first word of each of its objects
};

struct device {
    struct interned *name;
    struct interned *description; // for the rewriter
    char *extensions;
    cl_device_type type;
    cl_ulong max_allocation, global_memory, local_memory, max_constant;
    cl_device_svm_capabilities svm;
    size_t max_group, max_items[3];
    size_t base_alignment; // in bytes
};

struct context {
    cl_ulong max_allocation;
    uint64_t memory_in_use;
    bool has_destructor;
    bool has_system_svm;
    bool has_failed_commands; // for a known reason, such as a user event that the program failed
    bool is_lost;             // after a fault on the device, so that every call fails
};

struct queue {
    struct object *device;
    cl_command_queue_properties flags; // as the program sees them
    struct list pending;               // commands that the host has not waited for, oldest first
    size_t gated_count;                // how many of them are gated
    uint64_t flushed;                  // the sequence number up to which the program has flushed it
    uint32_t last_thread;              // to enqueue
    struct command *barrier;           // the latest, in an out-of-order queue
    struct command *read_up_to;        // if not NULL, it and those before it have no event left to read
    struct link link;                  // in `busy_queues` while any are pending
};

struct image {
    size_t pixel_size;
    size_t extent[3];       // in the coordinates that commands use; 0 if not known
    cl_image_format format; // zeros if not known
};

enum { REMEMBERED_ACCESSES = 8, NOT_AN_ARGUMENT = -1 };

// A command's use of a root memory object.
struct access {
    struct command *command;
    uint64_t start, end; // bytes that are certainly touched; for a kernel, those that its argument spans
    int argument;
    bool writes; // for a kernel: may write
};

struct span_of_bytes {
    uint64_t start, end;
};

// Buffers, images, pipes and shared allocations.
struct memory {
    cl_mem_flags flags;
    size_t size;
    void *host_pointer;  // that it was made from
    struct object *root; // itself, unless it is a view of another
    size_t root_offset;
    struct image image;
    struct interval range; // of a shared allocation
    // The rest counts in a root only.
    struct span_of_bytes written[2]; // see model/written.h
    bool was_made_blank, unwritten_is_reported, has_destructor;
    struct list mappings;
    struct intervals mapped_places; // the same, by their bytes
    struct access *accesses;
    struct host_use *backing;
    struct site *backing_freed;
    struct site *pointers_uploaded; // where it was given what look like host addresses
};

struct program {
    char *source; // NULL unless it was made from source
    bool is_empty;
    bool is_replaced; // so the binaries that it gives are another program's
    bool was_built, build_is_checked, build_failed;
    char *options;      // as the program gave them; NULL for none
    uint32_t builds;    // that the driver has begun
    struct site *built; // the last of them
    uint64_t devices;   // as bits, those of its context that any was for; the last bit stands for all later ones
    struct signature *signatures;
    struct recipe *recipes;
};

struct kernel {
    struct signature *signature;
    struct argument *arguments;
    bool reaches_other_memory;       // by pointers that are not among its arguments
    bool has_unified_pointers;       // set with Intel's extension
    _Atomic uint32_t setting_thread; // the thread that is inside clSetKernelArg
};

struct event {
    struct command *command;
    bool is_user, is_set;
};

struct object {
    struct table_entry entry; // keyed by the handle
    enum object_kind kind;
    bool destroyed, is_offered;
    bool is_superseded; // by a newer object with its handle
    bool diagnosed;     // its misuse has been reported, so that further misuse is the same cause
    bool context_is_diagnosed;
    uint32_t in_trace; // the generation of the trace that describes it
    int creator;       // the process
    uint64_t serial;
    // These three are whole words, because gcc tests two halves with one load, which stalls behind a store to either.
    size_t references;              // the program's own
    size_t holders;                 // objects and callbacks that keep it alive, as the specification says
    size_t pins;                    // reasons to keep this record, alive or not
    _Atomic uint32_t argument_pins; // likewise, from kernels' arguments, which are set without the lock
    uint32_t held_count;
    struct object **held; // a context's devices, or a command buffer's queues
    struct object *platform, *context, *parent;
    struct site *created, *released;
    struct attachment *attachments;
    struct object **grave; // while it is remembered after its destruction
    union {
        struct platform as_platform;
        struct device device;
        struct context as_context;
        struct queue queue;
        struct memory memory;
        struct program program;
        struct kernel kernel;
        struct event event;
    };
};

static inline void *object_handle(const struct object *object) {
    return (void *)object->entry.key;
}

static inline bool object_is_memory(const struct object *object) {
    return (1U << object->kind) & (MEMORY_KINDS | KIND(SVM));
}

// The newest object with this handle. The most recently destroyed are remembered too.
struct object *object_find(const void *handle);
// Without the lock, this finds live objects that have been offered, unless another has taken their place.
struct object *object_find_unlocked(const void *handle);
void object_offer_unlocked(struct object *object);
struct object *object_next(const struct object *previous);

// It has one reference, and holds its context and parent.
struct object *object_create(enum object_kind kind, const void *handle, struct object *context, struct object *parent,
                             struct site *site);
void object_hold_many(struct object *object, struct object *const *held, size_t count);
void object_release(struct object *object, struct site *site);
void object_hold(struct object *object);
void object_let_go(struct object *object);

void object_discard(struct object *object);

// Both accept NULL.
static inline struct object *object_pin(struct object *object) {
    if (object)
        object->pins++;
    return object;
}

static inline void object_unpin(struct object *object) {
    if (UNLIKELY(object && !--object->pins && !object->argument_pins))
        object_discard(object);
}

// "buffer#3", to be used in place: object_name(buffer).text.
struct object_name {
    char text[40];
};
struct object_name object_name(const struct object *object);

// Describes it in the trace, unless that has been done. Accepts NULL.
void object_record(struct object *object);
