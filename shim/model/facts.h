// What clang's tree shows of a program's kernels. It is read beside the driver's own build, unless it is in the cache.
// Where there are no facts, the checks that need them stand down.
#pragma once

#include "base/tables.h"
#include "model/kernels.h"
#include "model/recipes.h"

// NULL if there will be none.
struct reading *reading_begin(const struct recipe *recipe);
void reading_let_go(struct reading *reading);

// Each waits for the reading, without the lock.
// The E and W rows of base/rewriter_protocol.h, in arena memory.
char *program_rows_of(const struct object *program, const struct object *device);
// Only what holds on all of the program's devices.
void signature_learn_facts(struct signature *signature, const struct object *program);
