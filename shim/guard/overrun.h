// The finding for a kernel's access outside a buffer, however it was caught.
#pragma once

#include "objects/describe.h"

struct overrun {
    const struct command *launch;
    size_t argument;
    const struct object *memory; // what that argument is
    int64_t offset;              // of the first byte known to be wrong, from the start of that object
    const char *verb;            // "reads" or "writes"
};

// The caller may add notes, and closes it.
struct finding *overrun_finding(const struct overrun *overrun);
