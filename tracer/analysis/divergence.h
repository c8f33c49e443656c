// Where two runs under inspect=summary first part.
#pragma once

#include "analysis/inspections.h"

struct tolerance {
    double share;
    bool is_given; // by the user, and so for integers too
};

// Prints where, or that they do not. Returns whether they do.
bool print_divergence(struct trace *old, struct trace *new, struct tolerance tolerance);
