// The host's types, from DWARF.
#pragma once

#include "symbols/debug_info.h"

// Without typedefs and qualifiers.
bool type_of(Dwarf_Die *die, Dwarf_Die *type);

// As base/type_format.h has it; for an array, that of an element. Empty unless it is a number, a vector or a struct.
// The same type gives the same pointer.
const char *layout_of(Dwarf_Die type);

struct pointer_part {
    uint64_t offset;
    const char *pointee; // a layout
};

// An stb array of the first pointers that a variable of this type is or holds.
const struct pointer_part *pointers_in(Dwarf_Die type);
