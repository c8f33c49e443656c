// The device's macros without a probe. What its description settles is taken from there. For the few other names that a
// driver might define, the source is read under each assumption in turn.
#pragma once

#include "rewrite/frontend/recipe.h"

struct guesses {
    const char *device;
    unsigned assumptions;  // a bit for each doubtful name
    const char **doubtful; // an stb array, in the order in which they came up
};

// Answers for a name that the unit wants.
void guess_macro(struct guesses *guesses, const struct unit *unit, const char *name);
