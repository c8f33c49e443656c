// Calls that are given nothing to act on. Their failure does no harm, since success would have done nothing either.
#include "checks/subjects.h"

#include "model/accesses.h"

static bool unmaps_nothing(const struct call *call) {
    const struct object *memory = call->objects[PARAMETER_INDEX(clEnqueueUnmapMemObject, memory)];
    return !call->args.clEnqueueUnmapMemObject.mapped_ptr && !(memory && memory->memory.root->memory.mappings.count);
}

static bool launches_nothing(const struct call *call) {
    struct work work;
    launch_work(call, &work);
    return !call->unreadable && work_is_empty(&work);
}

// "is given NULL", or NULL if the call has something to do.
static const char *emptiness(const struct call *call) {
    switch (call->function) {
    case FN_clUnloadPlatformCompiler:
        return call->args.clUnloadPlatformCompiler.platform ? NULL : "is given NULL";
    case FN_clFinish:
    case FN_clFlush:
        // With commands pending, the program may have meant their queue.
        return call->args.words[0] || busy_queues.count ? NULL : "is given NULL";
    case FN_clWaitForEvents:
    case FN_clEnqueueWaitForEvents:
        return CALL_WORD(call, "num_events") ? NULL : "is given no events";
    case FN_clEnqueueMigrateMemObjects:
        return CALL_WORD(call, "num_objects") ? NULL : "is given no objects";
    case FN_clEnqueueSVMFree:
    case FN_clEnqueueSVMMigrateMem:
        return CALL_WORD(call, "num_pointers") ? NULL : "is given no pointers";
    case FN_clEnqueueUnmapMemObject:
        return unmaps_nothing(call) ? "is given NULL" : NULL;
    case FN_clEnqueueNDRangeKernel:
        return launches_nothing(call) ? "is given no work-items" : NULL;
    default:
        break;
    }
    switch (call->row->kind) {
    case FUNCTION_RETAIN:
    case FUNCTION_RELEASE:
        return call->args.words[0] ? NULL : "is given NULL";
    case FUNCTION_FREE:
        return call->args.clSVMFree.pointer ? NULL : "is given NULL";
    case FUNCTION_ENQUEUE:
        // A map is left out, because the program goes on to use its result.
        return CALL_PARAMETER(call, "size") != NO_PARAMETER && !CALL_WORD(call, "size") && !call->row->returns_pointer
                   ? "is given a size of 0"
                   : NULL;
    default:
        return NULL;
    }
}

bool call_is_empty(const struct call *call) {
    return emptiness(call);
}

struct finding *empty_call_finding(struct call *call) {
    struct finding *finding =
        call_finding(call, RULE_EMPTY_CALL, "%s %s, and so has nothing to do", call->row->name, emptiness(call));
    finding_note(finding, "help", "skip the call in that case");
    return finding;
}
