// Whether a kernel takes the values of a parameter for numbers of their declared type, or only for bits.
#pragma once

#include "rewrite/frontend/aliases.h"

// As in enum parameter_use.
struct meanings {
    parameter_set computed, taken_for_bits, recast;
};

struct meanings find_meanings(struct function *kernel, const struct aliases *aliases);
