#include "api/names.h"

#include "api/opencl.h"

struct name {
    int64_t value;
    const char *text;
};

#define NAME(constant) {constant, #constant},

static const struct name errors[] = {
#include "api/errors.def"
    {0}};

static const struct name constants[] = {
#include "api/constants.def"
    {0}};

// clang-format off
static const struct name execution_states[] = {NAME(CL_COMPLETE) NAME(CL_RUNNING) NAME(CL_SUBMITTED) NAME(CL_QUEUED) {0}};
static const struct name device_types[] = {
    NAME(CL_DEVICE_TYPE_ALL) NAME(CL_DEVICE_TYPE_DEFAULT) NAME(CL_DEVICE_TYPE_CPU) NAME(CL_DEVICE_TYPE_GPU)
    NAME(CL_DEVICE_TYPE_ACCELERATOR) NAME(CL_DEVICE_TYPE_CUSTOM) {0}};
static const struct name queue_flags[] = {
    NAME(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) NAME(CL_QUEUE_PROFILING_ENABLE) NAME(CL_QUEUE_ON_DEVICE)
    NAME(CL_QUEUE_ON_DEVICE_DEFAULT) {0}};
static const struct name mem_flags[] = {
    NAME(CL_MEM_READ_WRITE) NAME(CL_MEM_WRITE_ONLY) NAME(CL_MEM_READ_ONLY) NAME(CL_MEM_USE_HOST_PTR)
    NAME(CL_MEM_ALLOC_HOST_PTR) NAME(CL_MEM_COPY_HOST_PTR) NAME(CL_MEM_HOST_WRITE_ONLY) NAME(CL_MEM_HOST_READ_ONLY)
    NAME(CL_MEM_HOST_NO_ACCESS) NAME(CL_MEM_SVM_FINE_GRAIN_BUFFER) NAME(CL_MEM_SVM_ATOMICS)
    NAME(CL_MEM_KERNEL_READ_AND_WRITE) {0}};
static const struct name map_flags[] = {NAME(CL_MAP_READ) NAME(CL_MAP_WRITE) NAME(CL_MAP_WRITE_INVALIDATE_REGION) {0}};
static const struct name migration_flags[] = {
    NAME(CL_MIGRATE_MEM_OBJECT_HOST) NAME(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) {0}};
// clang-format on

static const struct name *const groups[NAME_GROUPS] = {
    [NAMES_CONSTANT] = constants,
    [NAMES_EXECUTION_STATUS] = execution_states,
    [NAMES_DEVICE_TYPE] = device_types,
    [NAMES_QUEUE_FLAGS] = queue_flags,
    [NAMES_MEM_FLAGS] = mem_flags,
    [NAMES_MAP_FLAGS] = map_flags,
    [NAMES_MIGRATION_FLAGS] = migration_flags,
};

static const char *exact_name(const struct name *names, int64_t value) {
    while (names->text && names->value != value)
        names++;
    return names->text;
}

// Takes the named flags out of the word and returns the rest.
static uint64_t take_flags(enum name_group group, uint64_t flags, struct text *text) {
    for (const struct name *name = groups[group]; name->text; name++) {
        if ((flags & name->value) == (uint64_t)name->value) {
            text_separate(text, "|");
            text_add(text, "%s", name->text);
            flags &= ~name->value;
        }
    }
    return flags;
}

uint64_t unnamed_flags(enum name_group group, uint64_t flags) {
    for (const struct name *name = groups[group]; flags && name->text; name++)
        if ((flags & name->value) == (uint64_t)name->value)
            flags &= ~name->value;
    return flags;
}

struct value_name value_name(enum name_group group, uint64_t value) {
    struct value_name name;
    struct text text = text_over(name.text, sizeof name.text);
    if (group == NAMES_CONSTANT || group == NAMES_EXECUTION_STATUS) {
        const char *exact = exact_name(groups[group], (int64_t)value);
        if (exact)
            text_add(&text, "%s", exact);
        else
            text_add(&text, group == NAMES_CONSTANT ? "%#lx" : "%ld", value);
    } else if ((value = take_flags(group, value, &text)) || !text.length) {
        text_separate(&text, "|");
        text_add(&text, "%#lx", value);
    }
    return name;
}

struct value_name status_name(int status) {
    struct value_name name;
    struct text text = text_over(name.text, sizeof name.text);
    const char *exact = exact_name(errors, status);
    if (exact)
        text_add(&text, "%s", exact);
    else
        text_add(&text, "error %d", status);
    return name;
}

const char *object_kind_name(enum object_kind kind) {
    static const char *const names[OBJECT_KINDS] = {"platform", "device",         "context", "queue",   "buffer",
                                                    "image",    "pipe",           "sampler", "program", "kernel",
                                                    "event",    "command_buffer", "svm"};
    return names[kind];
}
