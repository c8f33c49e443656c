// The executable and its libraries, as traces and the helper need to know them. The caller holds the lock.
#pragma once

#include "base/intern.h"

struct module {
    struct table_entry entry;
    uintptr_t bias; // added to the file's addresses
    struct interned *path;
    struct interned *build_id; // hexadecimal, or empty
    // What host/ has learnt about it so far.
    struct static_symbols *symbols;
    struct unit_variables *units;
};

// NULL for an address outside every module.
struct module *module_at(uintptr_t address);
