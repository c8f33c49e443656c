#include "model/host_pointers.h"

#include "base/linker.h"
#include "host/heap.h"
#include "model/memory.h"
#include "stack/unwind.h"

#include <string.h>

enum { WORDS_SAMPLED = 8 };

static uintptr_t word_at(uintptr_t start, size_t index) {
    uintptr_t word;
    memcpy(&word, (const char *)start + index * sizeof word, sizeof word);
    return word;
}

size_t count_leading_pointers(uintptr_t start, size_t size) {
    size_t count = 0;
    for (struct heap_block block; count < size / sizeof(void *); count++) {
        uintptr_t word = word_at(start, count);
        if (!(word >= thread_stack.low && word < thread_stack.high) && !linker_object_at((void *)word) &&
            !(heap_find(word, &block) && !block.freed))
            break;
    }
    return count;
}

OUT_OF_LINE bool holds_host_pointers(uintptr_t start, size_t size) {
    struct heap_block block;
    for (size_t i = 0; i < smaller(size / sizeof(void *), WORDS_SAMPLED); i++)
        if (heap_starts_block(word_at(start, i), &block) && !shared_allocation_at(block.start))
            return true;
    return false;
}
