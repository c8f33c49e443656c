// The malloc family, and the calls that unmap or protect memory. C++'s new and delete arrive through malloc and free.
#include "entry/heap_hooks.h"

#include "base/linker.h"
#include "base/lock.h"
#include "base/stacks.h"
#include "checks/checks.h"
#include "host/extent.h"
#include "host/heap.h"
#include "model/host_uses.h"
#include "model/memory.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct release {
    const char *function;
    uintptr_t start;
    size_t size;
    const void *caller;
    bool is_refused;
};

static void note_release(void *data) {
    struct release *release = data;
    release->is_refused = check_host_release(release->function, release->start, release->size, release->caller);
    if (!release->is_refused)
        memory_lose_backing_in(release->start, release->size, release->caller);
}

// If OpenCL still needs the memory, that is reported, and the memory is left in place so that no harm comes of it.
static OUT_OF_LINE bool must_keep(const char *function, uintptr_t start, size_t size, const void *caller) {
    if (whereabouts.in_driver || lock_is_mine())
        return false;
    int saved_errno = errno;
    struct release release = {function, start, size, caller, false};
    lock();
    if (host_use_next(start, size, NULL))
        with_ample_stack(note_release, &release);
    unlock();
    errno = saved_errno;
    return release.is_refused;
}

EXPORTED FLATTENED void *malloc(size_t size) {
    return heap_note_allocated(NEXT(malloc)(size), size);
}

static OUT_OF_LINE void free_with_care(void *pointer, const void *caller) {
    struct heap_block block = heap_note_freed(pointer);
    if (!block.watched || !must_keep("free", block.start, block.size, caller))
        NEXT(free)(pointer);
}

// A block that has been noted came from the next malloc, so the next free has been found too.
EXPORTED FLATTENED void free(void *pointer) {
    if (LIKELY(heap_note_plainly_freed(pointer)))
        FOUND_NEXT(free)(pointer);
    else if (pointer)
        free_with_care(pointer, __builtin_return_address(0));
}

EXPORTED FLATTENED void *calloc(size_t count, size_t size) {
    return heap_note_allocated(NEXT(calloc)(count, size), count * size);
}

EXPORTED void *realloc(void *pointer, size_t size) {
    struct heap_block block = pointer ? heap_note_freed(pointer) : (struct heap_block){0};
    void *moved;
    if (!block.watched || !must_keep("realloc", block.start, block.size, __builtin_return_address(0)))
        moved = NEXT(realloc)(pointer, size);
    else if ((moved = NEXT(malloc)(size)))
        memcpy(moved, pointer, smaller(size, block.size));
    if (!moved && size && block.start)
        heap_note_allocated(pointer, block.size);
    return heap_note_allocated(moved, size);
}

EXPORTED int posix_memalign(void **pointer, size_t alignment, size_t size) {
    int error = NEXT(posix_memalign)(pointer, alignment, size);
    if (!error)
        heap_note_allocated(*pointer, size);
    return error;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return heap_note_allocated(NEXT(aligned_alloc)(alignment, size), size);
}

EXPORTED void *memalign(size_t alignment, size_t size) {
    return heap_note_allocated(NEXT(memalign)(alignment, size), size);
}

EXPORTED void *valloc(size_t size) {
    return heap_note_allocated(NEXT(valloc)(size), size);
}

EXPORTED void *pvalloc(size_t size) {
    return heap_note_allocated(NEXT(pvalloc)(size), round_up(size, getpagesize()));
}

// A program that asks is entitled to the whole of it.
EXPORTED size_t malloc_usable_size(void *pointer) {
    size_t usable = NEXT(malloc_usable_size)(pointer);
    struct heap_block block;
    if (heap_starts_block((uintptr_t)pointer, &block) && usable > block.size) {
        heap_note_freed(pointer);
        heap_note_allocated(pointer, block.size = usable);
        if (block.watched)
            heap_watch(&block);
    }
    return usable;
}

EXPORTED int munmap(void *address, size_t size) {
    if (host_uses_outside_heap && must_keep("munmap", (uintptr_t)address, size, __builtin_return_address(0)))
        return 0;
    mappings_forget((uintptr_t)address, size);
    return NEXT(munmap)(address, size);
}

EXPORTED void *mremap(void *address, size_t size, size_t new_size, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    void *target = flags & MREMAP_FIXED ? va_arg(arguments, void *) : NULL;
    va_end(arguments);
    bool may_lose_pages = flags & MREMAP_MAYMOVE && new_size > size;
    if (may_lose_pages && host_uses_outside_heap &&
        must_keep("mremap", (uintptr_t)address, size, __builtin_return_address(0))) {
        errno = ENOMEM;
        return MAP_FAILED;
    }
    mappings_forget((uintptr_t)address, size);
    return NEXT(mremap)(address, size, new_size, flags, target);
}

EXPORTED int mprotect(void *address, size_t size, int protection) {
    struct heap_block block;
    if (!(protection & PROT_WRITE)) {
        mappings_forget((uintptr_t)address, size);
        if (!whereabouts.in_driver && heap_find((uintptr_t)address, &block) && !block.freed)
            heap_has_protected_pages = true;
        if (!whereabouts.in_driver && !(protection & PROT_READ))
            has_unreadable_pages = true;
    }
    return NEXT(mprotect)(address, size, protection);
}

void heap_hooks_verify(void) {
    // These go wherever the program's calls go, which is not here if another allocator comes first.
    void *(*volatile allocate)(size_t) = malloc;
    void (*volatile release)(void *) = free;
    struct heap_block block;
    void *probe = allocate(64);
    uintptr_t address = (uintptr_t)probe;
    bool seen = heap_starts_block(address, &block);
    release(probe);
    if (!seen)
        return;
    heap_usable_size = NEXT(malloc_usable_size);
    heap_allocator =
        linker_object_at(NEXT(malloc)) == linker_object_at(gnu_get_libc_version) ? ALLOCATOR_GLIBC : ALLOCATOR_OTHER;
}

// AddressSanitizer refuses to start behind a preloaded library unless it is told that this is meant.
EXPORTED const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
