#include "base/intern.h"

#include "base/arena.h"

struct interned *intern_bytes(const char *bytes, size_t size) {
    static struct table strings;
    uint64_t key = hash_bytes(size, bytes, size);
    struct interned *string = (struct interned *)table_find(&strings, key);
    if (!string) {
        string = arena_allocate(sizeof *string + size + 1);
        string->entry.key = key;
        string->id = strings.count + 1;
        memcpy(string->text, bytes, size);
        table_insert(&strings, &string->entry);
    }
    return string;
}
