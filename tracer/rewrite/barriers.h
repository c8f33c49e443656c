// Barriers that only part of a work-group reaches.
//
// What happens at such a barrier is undefined, so arrivals are counted earlier, at each condition that certainly leads
// to one. In a correct kernel every work-item of a group ends with the same counts.
#pragma once

#include "functions.h"

void mark_barrier_conditions(struct node *statement);
// Has the work-items compare their counts as they end. The kernel's callees must have been summed up.
void add_barrier_comparison(struct function *kernel);
