#include "entry/retirement.h"

#include "checks/checks.h"
#include "tools/tools.h"

void retire_settled_commands(void) {
    unsigned mark = LOCK_MARK();
    for (struct command *command; (command = (struct command *)settled_commands.first);) {
        check_settled_command(command);
        command_retire(command);
        tools_settled(MOMENT_RETIRED, command);
        command_unpin(command);
        lull_is_wanted = true;
    }
    ASSERT_KEPT_SINCE(mark);
}

static OUT_OF_LINE void catch_up(void) {
    do {
        retire_settled_commands();
        if (whereabouts.in_callback)
            return;
        lull_is_wanted = false;
        tools_settled(MOMENT_LULL, NULL);
    } while (settled_commands.first);
}

STAGE void retire_and_give_lull(void) {
    if (UNLIKELY(settled_commands.first || lull_is_wanted))
        catch_up();
}
