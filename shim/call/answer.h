// Answering a clGet*Info call in the driver's place.
#pragma once

#include "call/call.h"

// The parameters with which every such function ends.
struct query {
    cl_uint name;
    size_t capacity;
    void *value;
    size_t *size;
};

static STAGE bool asks_for_info(const struct function_row *row) {
    return row->kind == FUNCTION_QUERY && ROW_PARAMETER(row, "param_value_size_ret") != NO_PARAMETER;
}

static inline struct query call_query(const struct call *call) {
    const uint64_t *last = call->args.words + call->row->parameter_count - 4;
    return (struct query){last[0], last[1], (void *)last[2], (size_t *)last[3]};
}

// The call is then not passed on.
static inline void call_answer_with_status(struct call *call, cl_int status) {
    call->outcome = CALL_ANSWERED;
    call->status = status;
}

static inline void call_answer(struct call *call, const void *value, size_t size) {
    struct query query = call_query(call);
    if (query.value && query.capacity < size)
        return call_answer_with_status(call, CL_INVALID_VALUE);
    if (query.value && size)
        memcpy(query.value, value, size);
    if (query.size)
        *query.size = size;
    call_answer_with_status(call, CL_SUCCESS);
}

static inline bool call_asks_for_references(const struct call *call, const struct function_row *row) {
    if (row->function != FN_clGetCommandQueueInfo && row->function != FN_clGetContextInfo &&
        row->function != FN_clGetMemObjectInfo && row->function != FN_clGetKernelInfo &&
        row->function != FN_clGetEventInfo)
        return false;
    cl_uint name = call_query(call).name;
    return name == CL_QUEUE_REFERENCE_COUNT || name == CL_CONTEXT_REFERENCE_COUNT || name == CL_MEM_REFERENCE_COUNT ||
           name == CL_KERNEL_REFERENCE_COUNT || name == CL_EVENT_REFERENCE_COUNT;
}

static inline bool call_asks_for_context_references(const struct call *call, const struct function_row *row) {
    return row->function == FN_clGetContextInfo && call->objects[0] &&
           call_query(call).name == CL_CONTEXT_REFERENCE_COUNT && call_query(call).value;
}
