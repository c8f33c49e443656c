// Tells the library how large the program's variables are. Numbers are hexadecimal, and a variable is
//     START SIZE NAME
#pragma once

#include "symbols/debug_info.h"

#include <stdlib.h>

// A variable on each line, in order of address.
void print_static_variables(Dwfl_Module *module);

// The ranges of code around the address that the reply covers, or nothing if there is no DWARF; then lines of
//     SCOPE_START SCOPE_END BASE ROLE TYPE_NUMBER TYPE<tab>variable
// with the enums of base/variable_format.h. A type (base/type_format.h) is written out only where its number first
// comes.
void print_local_variables(Dwfl_Module *module, Dwarf_Addr address);

static inline void print_variable(uint64_t start, uint64_t size, const char *name) {
    char *printable = printable_copy(name, strlen(name));
    printf("%lx %lx %s\n", start, size, printable);
    free(printable);
}
