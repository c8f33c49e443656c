// What a kernel certainly does through its parameters, in its own body and in its helpers.
#pragma once

#include "rewrite/frontend/aliases.h"

struct touches {
    enum touch reads, writes;
    unsigned uses;         // the certain ones of enum parameter_use
    char *image_functions; // an stb array: names, each followed by a blank
};

// One for each parameter.
struct touches *find_touches(struct function *kernel, const struct aliases *aliases);
