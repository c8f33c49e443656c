// Runs each hook of tool.h for all the tools of tools.def.
#pragma once

#include "tools/tool.h"

enum {
#define TOOL(name) TOOL_##name,
#include "tools/tools.def"
#undef TOOL
    TOOLS
};

// For one call.
struct tool_states {
    void *of[TOOLS];
    unsigned altering; // the set of tools that used call_alter
};

void tools_prepare(struct tool_states *states, struct call *call, const struct function_row *row);
// Leaves the call as the program made it, as far as the driver could object.
void tools_withdraw_alterations(struct tool_states *states, struct call *call);
// Commits or rolls back, as the call's status says.
void tools_conclude(struct tool_states *states, struct call *call, const struct function_row *row);

void tools_settled(enum moment moment, struct command *retired);
void tools_after_fork(void);
