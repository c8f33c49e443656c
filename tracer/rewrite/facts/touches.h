// What a kernel certainly does through its parameters, in its own body and in its helpers.
#pragma once

#include "rewrite/frontend/aliases.h"

struct touches {
    enum touch reads, writes;
    // The reads that come before anything can have stored there, and those of them that are certainly computed with.
    enum touch first_loads, first_operands;
    unsigned uses;         // the certain ones of enum parameter_use
    char *image_functions; // an stb array: names, each followed by a blank
};

// One for each parameter. `bound` gets the one that TOUCH_FIRST_ITEM's ids are below, or -1.
struct touches *find_touches(struct function *kernel, const struct aliases *aliases, int *bound);
