// Tells the library how large the program's variables are. Numbers are hexadecimal, and a variable is
//     START SIZE IS_FLOATING NAME
#pragma once

#include "symbols/debug_info.h"

#include <stdlib.h>

// A variable on each line, in order of address.
void print_static_variables(Dwfl_Module *module);

// The ranges of code around the address that the reply covers, or nothing if there is no DWARF; then lines of
//     SCOPE_START SCOPE_END FROM_FRAME_POINTER HAS_OWN_SLOT variable
// where START is an offset from the frame pointer, or else from the frame's end.
void print_local_variables(Dwfl_Module *module, Dwarf_Addr address);

static inline void print_variable(uint64_t start, uint64_t size, bool is_floating, const char *name) {
    char *printable = printable_copy(name, strlen(name));
    printf("%lx %lx %d %s\n", start, size, is_floating, printable);
    free(printable);
}
