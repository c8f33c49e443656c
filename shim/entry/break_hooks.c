// The program's own moves of the break. glibc's malloc does not come this way.
#include "base/linker.h"
#include "host/heap.h"

#include <unistd.h>

void *__sbrk(intptr_t increment);

EXPORTED void *sbrk(intptr_t increment) {
    // Finding the next functions asks where the break is.
    if (!increment)
        return __sbrk(0);
    void *before = NEXT(sbrk)(increment);
    if (before != (void *)-1)
        heap_note_foreign((uintptr_t)before, (uintptr_t)before + increment);
    return before;
}

EXPORTED int brk(void *end) {
    void *before = __sbrk(0);
    int result = NEXT(brk)(end);
    if (result == 0)
        heap_note_foreign((uintptr_t)before, (uintptr_t)end);
    return result;
}
