// A capture's sources, its main.c and its Makefile. tracer/replay/replay.h has the functions that main.c calls.
#pragma once

#include "device/views.h"
#include "tools/capture/folders.h"

// The memory of one or more arguments, and the stem of its files' names.
struct saved_memory {
    struct view view;
    char name[256];
    bool is_written;
};

// `of_arguments` has each argument's, or NULL. Returns the reason why it cannot be done, which is empty if that has
// been said, or NULL.
const char *write_program(struct folder *folder, const struct call *launch, uint64_t number,
                          struct saved_memory *const *of_arguments);
