// How much memory a process's buffers, images and shared allocations hold, as its trace is read.
#pragma once

#include "trace/trace.h"

struct memory_level {
    uint64_t bytes;
    struct {
        uint64_t key;
        uint64_t value;
    } * sizes; // an stb hash map
};

static inline void memory_level_add(struct memory_level *level, const struct traced_object *object) {
    uint64_t key = object->serial * OBJECT_KINDS + object->kind;
    if (object->size && hmgeti(level->sizes, key) < 0) {
        hmput(level->sizes, key, object->size);
        level->bytes += object->size;
    }
}

static inline void memory_level_remove(struct memory_level *level, enum object_kind kind, uint64_t serial) {
    uint64_t key = serial * OBJECT_KINDS + kind;
    level->bytes -= hmget(level->sizes, key);
    (void)hmdel(level->sizes, key);
}
