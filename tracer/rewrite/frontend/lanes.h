// Which lanes of a vector an expression such as v.hi.x stands for.
#pragma once

#include "rewrite/frontend/operations.h"

struct lanes {
    struct node *vector; // the whole one, or a pointer to it; NULL if the expression is no part of a vector
    size_t count, size;  // the count is 0 if they are only known at run time
    uint64_t selectors;  // four bits for each, the first lowest
};

#define LANES_IN_ORDER UINT64_C(0xfedcba9876543210)

struct lanes lanes_of(struct node *expression);
// As bits, in a vector of up to 64 bytes.
uint64_t bytes_of_lanes(struct lanes lanes);
