// A checked kernel's side of the agreement with the library: its added parameters, and its row.
#pragma once

#include "rewrite/frontend/program.h"

struct kernel_entry {
    const char *parameters, *code, *row;
};

struct kernel_entry kernel_entry_for(struct function *kernel);
