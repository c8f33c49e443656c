// Kernels: their signatures, and the arguments that have been set.
#pragma once

#include "base/data_types.h"
#include "base/rewriter_protocol.h"
#include "model/calls.h"

enum parameter_kind {
    PARAMETER_UNKNOWN, // the driver gave no signature
    PARAMETER_VALUE,
    PARAMETER_BUFFER,
    PARAMETER_LOCAL,
    PARAMETER_IMAGE,
    PARAMETER_PIPE,
    PARAMETER_SAMPLER,
    PARAMETER_QUEUE,
};

// From model/facts.h. Without any, all is possible and nothing is certain.
struct parameter_facts {
    unsigned uses; // enum parameter_use
    enum touch reads, writes, first_reads;
    size_t size;                 // of the value or the pointee; 0 if not known
    const char *image_functions; // each followed by a blank; may be NULL
};

#define NO_FACTS ((struct parameter_facts){.uses = USE_MAY_READ | USE_MAY_WRITE | USE_MAY_OVERWRITE})

struct kernel_parameter {
    struct interned *name, *type; // empty if not known
    enum parameter_kind kind;
    enum scalar scalar;
    size_t size;                       // of the value, or of what a pointer points to; 0 if not known
    const struct data_type *data_type; // likewise, or NULL
    bool is_constant, is_const;        // its address space; its qualifier, which a cast can take away
    bool is_read_only, is_write_only;  // certainly
    struct parameter_facts facts;
};

// Shared by a program's kernels of the same name.
struct signature {
    struct signature *next;
    struct interned *name, *driver_name;
    uint32_t build; // of its program
    cl_ulong static_local_memory;
    uint64_t launches;
    // From model/facts.h.
    bool has_facts;
    unsigned may_ask, asks; // as bits: the dimensions whose ids it may ask for, and those that it names
    size_t bound;           // 1 more than the index of the parameter that TOUCH_FIRST_ITEM's ids are below, or 0
    size_t count;
    struct kernel_parameter parameters[];
};

enum argument_state {
    ARGUMENT_UNSET,
    ARGUMENT_FAILED, // the attempt to set it has been reported
    ARGUMENT_VALUE,
    ARGUMENT_LOCAL,
    ARGUMENT_OBJECT,
    ARGUMENT_POINTER, // into shared memory, or a null buffer
};

struct argument {
    enum argument_state state;
    size_t size;
    uintptr_t pointer;
    uint32_t thread;           // that set it
    bool is_launched;          // by that thread, since
    uint32_t displaced_thread; // whose value this one replaced before that thread could launch
    uint32_t earlier_thread;   // whose value it replaced afterwards
    uint8_t bytes[32];
    uint8_t *long_value;   // all of one that does not fit there
    struct object *object; // pinned; for a pointer, its shared allocation if it has one
};

// `name` is NULL unless the program has given one.
struct object *kernel_created(cl_kernel handle, struct object *program, const char *name, struct site *site);
struct object *kernel_cloned(cl_kernel handle, const struct object *original, struct site *site);
void kernel_destroyed(struct object *kernel);
void kernel_record(const struct object *kernel);

// For any of the functions that set an argument, whether it succeeded or not.
void kernel_argument_set(const struct call *call);
// For a value of the kind that the argument has, from the thread that set that. Any object that it had is alive.
void kernel_argument_replace_unlocked(struct kernel *kernel, const union arguments *arguments, struct object *object);
void kernel_launched(struct object *kernel);

static inline const char *call_kernel_name(const struct call *call) {
    return call->kernel->kernel.signature->name->text;
}

static inline struct parameter_facts parameter_facts(const struct object *kernel, size_t index) {
    return kernel->kernel.signature->parameters[index].facts;
}

static inline bool parameter_may_write(const struct kernel_parameter *parameter) {
    return !parameter->is_read_only && parameter->facts.uses & USE_MAY_WRITE;
}

// The root of the memory that an argument is, or NULL.
static inline struct object *argument_root(const struct kernel *kernel, size_t index) {
    const struct object *object = kernel->arguments[index].object;
    return object && object_is_memory(object) ? object->memory.root : NULL;
}

// The kinds of object that a parameter takes.
unsigned parameter_kinds(const struct kernel_parameter *parameter);

// "argument 1 (float gain) of kernel amplify", to be used in place.
struct argument_name {
    char text[384];
};
struct argument_name argument_name(const struct signature *signature, size_t index);
