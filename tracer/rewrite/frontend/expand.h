// Gives a unit the text that the device's compiler saw at its build.
#pragma once

#include "rewrite/frontend/guesses.h"

struct setting {
    const char *cache_folder, *device, *answers;
    uint64_t build_time_ns;  // of the build in progress, whose headers are sure to be as they were
    struct guesses *guesses; // or NULL to go by the answers
};

// Returns the source of a probe that has to be run first, or NULL.
const char *expand_unit(struct unit *unit, const struct setting *setting);
