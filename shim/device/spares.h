#pragma once

#include "base/arena.h"

// Handles that are not in use, to be taken again.
struct spare {
    struct spare *next;
    void *handle;
};

static inline void spare_put(struct spare **spares, void *handle) {
    struct spare *spare = arena_allocate(sizeof *spare);
    *spare = (struct spare){*spares, handle};
    *spares = spare;
}

static inline void *spare_take(struct spare **spares) {
    struct spare *spare = *spares;
    void *handle = spare ? spare->handle : NULL;
    *spares = spare ? spare->next : NULL;
    arena_free(spare);
    return handle;
}
