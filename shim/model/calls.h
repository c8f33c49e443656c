// The objects of a call in progress.
#pragma once

#include "call/call.h"
#include "model/object.h"

// Finds and pins those that its handles stand for.
void call_resolve_handles(struct call *call, const struct function_row *row);
void call_unpin_objects(struct call *call, const struct function_row *row);

// That of its first object, or NULL.
struct object *call_context(const struct call *call);

// The context that a release leaves the program with no part of, or NULL. The model must have heard of the call.
static inline struct object *call_ended_context(const struct call *call, const struct function_row *row) {
    struct object *released = row->kind == FUNCTION_RELEASE ? call->objects[0] : NULL;
    struct object *context = released && released->kind != OBJECT_CONTEXT ? released->context : released;
    return context && UNLIKELY(context->destroyed) ? context : NULL;
}

// Whether a creation of memory has properties or a vendor's flags, which may mean anything, such as an import.
static STAGE bool call_has_memory_extras(const struct call *call, const struct function_row *row) {
    const uint64_t *properties = ROW_POINTER(call, row, "properties");
    return (properties && *properties) || unnamed_flags(NAMES_MEM_FLAGS, ROW_WORD(call, row, "flags"));
}

// Whether a build, compile or link that has returned left the program other than it was.
static inline bool call_began_build(const struct call *call) {
    return call->status == CL_SUCCESS || call->status == CL_BUILD_PROGRAM_FAILURE ||
           call->status == CL_COMPILE_PROGRAM_FAILURE || call->status == CL_INVALID_BUILD_OPTIONS ||
           call->status == CL_INVALID_COMPILER_OPTIONS;
}
