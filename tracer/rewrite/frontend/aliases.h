// Which of a kernel's parameters each pointer may lead into, through variables, helpers and memory.
#pragma once

#include "rewrite/frontend/origins.h"

// The last parameter's bit stands for all later ones too.
typedef unsigned __int128 parameter_set;

static inline parameter_set parameter_bit(ptrdiff_t index) {
    return (parameter_set)1 << smaller(index, 8 * sizeof(parameter_set) - 1);
}

struct aliases {
    parameter_set may_read, may_write, may_overwrite;
    parameter_set escaped;                  // into memory, a number or a built-in that is not known
    unsigned escaped_spaces;                // as bits: where any pointer that does so leads
    bool has_lost_pointers;                 // into global memory
    parameter_set *of_variable, *of_result; // by number
    bool has_grown;
};

struct aliases find_aliases(struct function *kernel);
parameter_set parameters_behind(const struct aliases *aliases, struct origin origin);
bool is_written(const struct variable *pointer_parameter, const struct aliases *aliases);
