// Fills new buffers with a pattern that spoils whatever is computed from it. A guarded buffer would otherwise start as
// zeros, which lets a program pass that fails without clsan.
#include "base/options.h"
#include "call/answer.h"
#include "device/traits.h"
#include "tools/tool.h"

#include <wchar.h>

// NaN as a half, a float and a double, and close to the greatest value of a signed integer.
#define PATTERN 0x7ffa7ffa

// Filling costs time and touches pages, so only the start of a buffer is sure to be filled.
#define ALWAYS_FILLED (64 * KIB)
#define LARGEST_FILLED (16 * MIB)
#define ALLOWANCE (64 * MIB)

// On a buffer that was made with CL_MEM_COPY_HOST_PTR in order to fill it.
struct upload {
    struct attachment attachment;
    void *pages;
    size_t size;
};

static const struct attachment_kind upload_kind = {sizeof(struct upload)};
static size_t allowance_used;

static bool can_afford(size_t size) {
    if (size > LARGEST_FILLED || size > ALLOWANCE - allowance_used)
        return false;
    allowance_used += size;
    return true;
}

static void fill(void *bytes, size_t size) {
    static const wchar_t pattern = PATTERN;
    unsigned depth = size > 16 * KIB ? lock_suspend() : 0;
    wmemset(bytes, pattern, size / sizeof pattern);
    if (size % sizeof pattern)
        memcpy((wchar_t *)bytes + size / sizeof pattern, &pattern, size % sizeof pattern);
    if (depth)
        lock_resume(depth);
}

static void fill_in_place(void *bytes, size_t size) {
    fill(bytes, size <= ALWAYS_FILLED || can_afford(size) ? size : ALWAYS_FILLED);
}

// Giving contents makes a driver allocate at once, which costs as much for a small buffer as for a larger one.
static OUT_OF_LINE struct upload *upload_pattern(struct call *call, cl_mem_flags flags) {
    size_t size = call->forwarded.words[CALL_PARAMETER(call, "size")];
    const uint64_t *properties = CALL_POINTER(call, "properties");
    if (call->reported || !size || (properties && *properties) || unnamed_flags(NAMES_MEM_FLAGS, flags) ||
        !can_afford(larger(CALL_WORD(call, "size"), ALWAYS_FILLED)))
        return NULL;
    struct upload upload = {.pages = pages_map(size), .size = size};
    if (!upload.pages)
        return NULL;
    fill(upload.pages, size);
    call_alter(call, CALL_PARAMETER(call, "flags"),
               (flags ? flags : flags_shown_for_none(call->objects[0])) | CL_MEM_COPY_HOST_PTR);
    call_alter(call, CALL_PARAMETER(call, "host_ptr"), (uintptr_t)upload.pages);
    return arena_copy(&upload, sizeof upload);
}

static inline bool is_wanted(const struct call *call) {
    return options.kernels != KERNELS_OFF && call->objects[0] && call->objects[0]->held_count;
}

STAGE void *poison_prepare(struct call *call, const struct function_row *row) {
    if (!creates_buffer(row->function) || !is_wanted(call))
        return NULL;
    cl_mem_flags flags = ROW_WORD(call, row, "flags");
    int host_pointer = ROW_PARAMETER(row, "host_ptr");
    if (flags & MEM_TAKES_HOST_POINTER || call->args.words[host_pointer])
        return NULL;
    if (!call->forwarded.words[host_pointer])
        return upload_pattern(call, flags);
    fill_in_place((void *)call->forwarded.words[host_pointer], ROW_WORD(call, row, "size"));
    return NULL;
}

STAGE void poison_commit(struct call *call, const struct function_row *row, void *state) {
    struct upload *upload = state;
    if (creates_buffer(row->function) && UNLIKELY(upload)) {
        pages_unmap(upload->pages, upload->size);
        attach(call->created, &upload_kind, &upload->attachment);
    } else if (row->function == FN_clSVMAlloc && is_wanted(call)) {
        if (call->created->memory.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER || alignment_in_place(call->objects[0]))
            fill_in_place((void *)call->result, call->created->memory.size);
    } else if (row->function == FN_clGetMemObjectInfo && call->objects[0] &&
               attachment_of(call->objects[0]->memory.root, &upload_kind)) {
        struct query query = call_query(call);
        if (query.value && query.name == CL_MEM_FLAGS)
            *(cl_mem_flags *)query.value &= ~CL_MEM_COPY_HOST_PTR;
        else if (query.value && query.name == CL_MEM_HOST_PTR)
            *(void **)query.value = NULL;
    }
}

void poison_rollback(struct call *call, void *state) {
    (void)call;
    struct upload *upload = state;
    pages_unmap(upload->pages, upload->size);
    arena_free(upload);
}

WITHOUT_SETTLED(poison)
WITHOUT_AFTER_FORK(poison)
