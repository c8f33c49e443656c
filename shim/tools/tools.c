#include "tools/tools.h"

bool lull_is_wanted;

STAGE void tools_prepare(struct tool_states *states, struct call *call, const struct function_row *row) {
    unsigned altering = 0;
#define TOOL(name) \
    call->alterations = 0; \
    states->of[TOOL_##name] = name##_prepare(call, row); \
    altering |= !!call->alterations << TOOL_##name;
#include "tools/tools.def"
#undef TOOL
    states->altering = altering;
}

static COLD void roll_back(struct tool_states *states, struct call *call, unsigned tools) {
    static void (*const rollbacks[])(struct call *, void *) = {
#define TOOL(name) name##_rollback,
#include "tools/tools.def"
#undef TOOL
    };
    for (int tool = TOOLS; tool--;) {
        if (tools >> tool & 1 && states->of[tool]) {
            rollbacks[tool](call, states->of[tool]);
            states->of[tool] = NULL;
        }
    }
}

void tools_withdraw_alterations(struct tool_states *states, struct call *call) {
    call_undo_alterations(call);
    roll_back(states, call, states->altering);
}

STAGE void tools_conclude(struct tool_states *states, struct call *call, const struct function_row *row) {
    if (UNLIKELY(call->status != CL_SUCCESS)) {
        roll_back(states, call, ~0U);
    } else {
#define TOOL(name) name##_commit(call, row, states->of[TOOL_##name]);
#include "tools/tools.def"
#undef TOOL
    }
    if (row->kind == FUNCTION_ENQUEUE && UNLIKELY(call->added_waits))
        call_release_added_waits(call);
}

STAGE void tools_settled(enum moment moment, struct command *retired) {
#define TOOL(name) name##_settled(moment, retired);
#include "tools/tools.def"
#undef TOOL
}

void tools_after_fork(void) {
    lull_is_wanted = false;
#define TOOL(name) name##_after_fork();
#include "tools/tools.def"
#undef TOOL
}
