// What a check implements. Either hook may be NULL. While they run, emit/frames.h has the function as the current one.
#pragma once

#include "rewrite/emit/accesses.h"

struct pass {
    bool needs_full;
    const struct companion *companion;           // that its values have, or NULL
    void (*function)(struct function *function); // before its operations
    void (*operation)(struct operation *operation);
};

#define PASS(name) extern const struct pass name##_pass;
#include "rewrite/passes/passes.def"
#undef PASS

// The family of device functions that suits the current function; see kernels/checks/bounds.cl.
static inline const char *check_style(void) {
    return current->is_among_barriers ? "steer" : "check";
}
