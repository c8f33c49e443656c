// The sizes of structs that kernels take by value, found by building a small kernel after the user's source.
#pragma once

#include "model/kernels.h"

void signature_learn_struct_sizes(struct signature *signature, struct object *program);
