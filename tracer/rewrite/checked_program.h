// Runs the passes over the program that has been read.
#pragma once

#include "rewrite/frontend/recipe.h"

// The reply `checked`.
const char *checked_program(const struct recipe *recipe, bool wants_full);
