// The finding for a kernel's access outside an object, however it was caught.
#pragma once

#include "finding/finding.h"
#include "model/commands.h"

#define NO_ARGUMENT SIZE_MAX

struct overrun {
    const struct command *launch;
    size_t argument;
    const struct object *memory; // what that argument is, or NULL for local memory or a variable
    int64_t offset;              // of the first byte known to be wrong, from the start of the object
    const char *verb;            // "reads" or "writes"
    const char *name, *kind;     // "tile" and "local array"; the name is empty if it is not known
    int64_t size, element;       // 0 for an element that is not known
    int64_t origin;              // the offset of element 0
};

// "reads src[1024], 0 bytes past its 4096-byte buffer"
void add_overrun(struct text *text, const struct overrun *overrun);

// The caller may add notes, and closes it.
struct finding *overrun_finding_about(const struct overrun *overrun, uint64_t subject);
// For one that a guard has caught.
struct finding *overrun_finding(const struct command *launch, size_t argument, const struct object *memory,
                                int64_t offset, const char *verb);
