// What follows when the host has learnt that commands are complete. The caller holds the lock.
#pragma once

// Checks and drops them, and keeps the lock meanwhile.
void retire_settled_commands(void);
// At the end of a call: does that, and gives the tools a lull if there is reason to.
void retire_and_give_lull(void);
