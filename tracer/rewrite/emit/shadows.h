// For kernels=full: gives objects their shadows. kernels/checks/shadows.cl says what those are.
#pragma once

#include "rewrite/emit/accesses.h"
#include "rewrite/frontend/aliases.h"

extern bool is_full;

// A variable's bounds, with its shadows if it has any.
const char *with_shadows(const struct variable *variable, const char *bounds);
bool has_marks(const struct variable *variable);

enum shadow { SHADOW_CELLS, SHADOW_MARKS };

// An expression for some bytes in a shadow. That for an access is NULL if it certainly has none.
const char *spot_at(enum shadow shadow, enum space space, const char *address, const char *size, size_t alignment,
                    const char *bounds);
const char *spot_of(enum shadow shadow, struct operation *access, size_t offset, size_t size);

bool has_local_memory(const struct function *kernel);
// That of its own variables, as the shadow lays them out.
size_t declared_local_size(const struct function *kernel);
// Adds to a kernel's parameters, and to its first statements once they have given clsan_argumentN its bounds.
void append_shadow_entry(struct function *kernel, const struct aliases *aliases, char **parameters, char **code);
