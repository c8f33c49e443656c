#include "base/arena.h"

#include <stdio.h>
#include <string.h>

void *arena_copy(const void *bytes, size_t size) {
    return memcpy(arena_allocate(size), bytes, size);
}

char *arena_copy_string(const char *string) {
    return arena_copy(string, strlen(string) + 1);
}

void *arena_grow(void *block, size_t old_size, size_t new_size) {
    void *grown = arena_allocate(new_size);
    if (block)
        memcpy(grown, block, old_size);
    arena_free(block);
    return grown;
}

char *arena_join(const char *first, const char *second) {
    size_t size = strlen(first) + strlen(second) + 1;
    char *both = arena_allocate(size);
    snprintf(both, size, "%s%s", first, second);
    return both;
}
