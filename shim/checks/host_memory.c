// Reports a host range that the driver would run out of, and guesses why.
#include "checks/subjects.h"

#include "base/peek.h"
#include "host/heap.h"
#include "model/host_pointers.h"

// A std::vector is three pointers into one block: its start, the end of its elements, and its end.
static bool is_vector(uintptr_t address, size_t available, size_t *elements_size) {
    uintptr_t words[3];
    struct heap_block block;
    if (available < sizeof words || !peek(words, (void *)address, sizeof words) || !heap_starts_block(words[0], &block))
        return false;
    *elements_size = words[1] - words[0];
    return words[0] <= words[1] && words[1] <= words[2] && words[2] == block.start + block.size;
}

static void explain_overflow(struct finding *finding, const struct host_access *access, const struct extent *limit) {
    size_t size = smaller(limit->available, limit->start + limit->size - access->address), elements_size = 0;
    size_t pointers = count_leading_pointers(access->address, size);
    struct heap_block block;
    if (is_vector(access->address, size, &elements_size))
        finding_note(finding, "help",
                     size > 3 * sizeof(void *) && is_vector(access->address + 3 * sizeof(void *), size, &elements_size)
                         ? "this holds std::vector objects, whose %zu bytes of elements each lie elsewhere; OpenCL "
                           "needs one contiguous array"
                         : "this is a std::vector object, whose %zu bytes of elements lie elsewhere; pass its data()",
                     elements_size);
    else if (pointers > 1 && 2 * pointers >= size / sizeof(void *))
        finding_note(finding, "help", "the %s holds %zu pointers to other blocks; OpenCL needs one contiguous array",
                     limit->kind == EXTENT_HEAP ? "block" : "variable", pointers);
    else if (pointers && size == sizeof(void *) && heap_find(*(const uintptr_t *)access->address, &block))
        finding_note(finding, "help", "this is the address of a pointer to a %zu-byte heap block; leave out the &",
                     block.size);
    else if (size && access->size % size == 0 && access->size / size <= 16 &&
             __builtin_popcountl(access->size / size) == 1)
        finding_note(finding, "help",
                     "that is %zu times too small: was it sized in elements rather than bytes, or for a smaller type?",
                     access->size / size);
}

void report_host_memory(struct call *call, const char *what, const struct host_access *access,
                        const struct extent *limit, cl_int status) {
    LOCAL_TEXT(place, 512);
    if (access->address != limit->start)
        text_add(&place, "offset %zu of ", access->address - limit->start);
    add_extent(&place, limit);
    enum rule rule = limit->kind == EXTENT_FREED     ? RULE_HOST_FREED
                     : limit->kind == EXTENT_MAPPING ? RULE_HOST_INACCESSIBLE
                                                     : RULE_HOST_OVERFLOW;
    struct finding *finding;
    if (access->is_string && limit->available)
        finding = call_finding(call, rule, "%s reads a string with no terminator from %s", call->row->name, place.data);
    else if (access->is_string)
        finding = call_finding(call, rule, "%s reads a string from %s", call->row->name, place.data);
    else
        finding =
            call_finding(call, rule, "%s %s %zu byte%s %s %s", call->row->name, access->writes ? "writes" : "reads",
                         access->size, plural(access->size), access->writes ? "to" : "from", place.data);
    finding_note(finding, "memory", "%s, at 0x%lx", what, access->address);
    for (int i = 0; i < call->row->parameter_count; i++)
        if (call->objects[i] && object_is_memory(call->objects[i]))
            finding_note_object(finding, call->objects[i]);
    if (access->is_string && limit->available)
        finding_note(finding, "help", "end the text with a zero byte%s",
                     call->function == FN_clCreateProgramWithSource ? ", or pass its length" : "");
    else if (call->function == FN_clEnqueueNDRangeKernel && 2 * limit->size == access->size)
        finding_note(finding, "help", "work sizes are arrays of size_t, and this has the size of an array of int");
    else if (finding && rule == RULE_HOST_OVERFLOW && limit->kind != EXTENT_SHARED)
        explain_overflow(finding, access, limit);
    refuse(finding, call, status);
}

bool require_host_memory(struct call *call, const char *what, uintptr_t address, size_t size, bool writes,
                         cl_int status) {
    struct host_access access = {address, size, writes, false, call->caller, call->anchor};
    struct extent limit;
    if (extent_allows(&access, &limit))
        return true;
    report_host_memory(call, what, &access, &limit, status);
    return false;
}
