#include "tools/footprint/footprint.h"

#include "call/answer.h"
#include "device/escort.h"
#include "device/own.h"
#include "device/readback.h"
#include "device/side_queues.h"
#include "tools/tool.h"

COLD void footprint_leave_context(struct object *context) {
    readbacks_collect();
    // Otherwise nobody can tell that the context lives a little longer.
    if (context->as_context.has_destructor)
        readbacks_abandon(context);
    escorts_leave_context(context);
    own_releases_catch_up(context);
    side_queues_close(context);
}

STAGE void *footprint_prepare(struct call *call, const struct function_row *row) {
    struct object *ended = call_ended_context(call, row);
    if (call_command(call, row))
        escorts_hold_back(call);
    else if (ended)
        footprint_leave_context(ended);
    // The program's own release would wait as long.
    else if (row->function == FN_clReleaseMemObject && call->objects[0] && !call->objects[0]->references)
        own_releases_catch_up(call->objects[0]->context);
    else if (call_asks_for_references(call, row))
        readbacks_collect();
    return NULL;
}

STAGE void footprint_commit(struct call *call, const struct function_row *row, void *state) {
    (void)state;
    if (call_asks_for_context_references(call, row)) {
        cl_uint *count = call_query(call).value;
        *count = own_references_taken_from(call->objects[0], *count);
    }
}

WITHOUT_ROLLBACK(footprint)

STAGE void footprint_settled(enum moment moment, struct command *retired) {
    (void)retired;
    if (moment == MOMENT_LULL) {
        readbacks_collect();
        own_releases_catch_up(NULL);
    } else if (moment == MOMENT_EXIT) {
        readbacks_collect_at_exit();
    }
}

void footprint_after_fork(void) {
    readbacks_after_fork();
    escorts_after_fork();
    own_releases_after_fork();
}
