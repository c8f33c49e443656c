// The folder that `clsan run` shares with the processes below it, whichever users they run as.
#pragma once

#include "record/ledger_format.h"

// Makes the folder and the ledger in it, and names the ledger in the environment.
struct ledger *run_folder_create(void);
// Another path to a file, which lasts as long as the folder. Only one can be made.
const char *run_folder_link(const char *target);
// The ledger stays mapped.
void run_folder_remove(void);
