// A program's variables in global memory have to be the same for all its launches. So where it has any, a launch that
// cannot be checked goes to a copy of its kernel as it was written, in the checked program.
#pragma once

#include <stdbool.h>

bool program_has_lasting_variables(void);
void add_plain_copies(void);
