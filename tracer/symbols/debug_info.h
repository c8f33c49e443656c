// A module's symbols and DWARF, through libdw.
#pragma once

#include "support.h"

#include <elfutils/libdwfl.h>

// NULL if the file is missing, or is no longer the build that ran. Addresses in it are the file's own.
Dwfl_Module *open_module(const char *path, const char *build_id);
// The compilation unit with the code at an address.
bool find_unit(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Die *unit);

// A symbol's name as the source has it, without parameters. The caller frees it.
char *demangled(const char *symbol);
