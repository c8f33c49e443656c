// clsan stands between the driver and the program's callbacks: to learn what they tell the program,
// and to know that the calls made inside them are the program's own. The caller holds the lock.
#pragma once

#include "model/calls.h"

void callbacks_before(struct call *call, const struct function_row *row);
void callbacks_after(struct call *call, const struct function_row *row);
