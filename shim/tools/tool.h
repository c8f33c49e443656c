// What a tool implements. Each hook is called with the lock, and may let go of it unless it says otherwise.
//
// prepare     Before a call that the checks have let through. It may change `call->forwarded`, or answer the call.
//             It returns its state for this call, or NULL. Nothing that it does may yet count as having happened.
// commit      The call has succeeded, and the model has heard of it. An enqueue's command is still this thread's own:
//             the model hears of that afterwards.
// rollback    In place of commit for a call that has failed, if there is a state. A tool that used call_alter is rolled
//             back at the first failure; if the program's own request then succeeds, commit is called without a state.
// settled     See enum moment.
// after_fork  In the child, which must leave its parent's work on the devices alone.
#pragma once

#include "model/attachments.h"
#include "model/commands.h"

enum moment {
    // The program is about to learn that the command is over, and may then take back its memory. Keep the lock.
    MOMENT_RETIRED,
    // Some have been retired, or a tool has asked for this. The driver may be called: it is no callback.
    MOMENT_LULL,
    // The same for the last time, so budgets no longer count.
    MOMENT_EXIT,
    // The process is ending, and the driver may be gone. Keep the lock.
    MOMENT_FAREWELL,
    // The process is being ended from outside. Only ask the driver questions, which may be cut short.
    MOMENT_DEATH,
};

// Set by a tool that wants a lull at the end of the present call.
extern bool lull_is_wanted;

#define TOOL(name) \
    void *name##_prepare(struct call *call, const struct function_row *row); \
    void name##_commit(struct call *call, const struct function_row *row, void *state); \
    void name##_rollback(struct call *call, void *state); \
    void name##_settled(enum moment moment, struct command *retired); \
    void name##_after_fork(void);
#include "tools/tools.def"
#undef TOOL

// For a tool that has nothing to do at one of the last three.
#define WITHOUT_ROLLBACK(name) \
    void name##_rollback(struct call *call, void *state) { \
        (void)call, (void)state; \
    }
#define WITHOUT_SETTLED(name) \
    void name##_settled(enum moment moment, struct command *retired) { \
        (void)moment, (void)retired; \
    }
#define WITHOUT_AFTER_FORK(name) \
    void name##_after_fork(void) {}
