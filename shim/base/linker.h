// The dynamic linker as it is without clsan's hooks.
#pragma once

#include "base/common.h"

#include <dlfcn.h>
#include <link.h>

typedef void *dlsym_function(void *handle, const char *name);

dlsym_function *linker_dlsym(void);
// dlsym that leaves no error behind for the program's dlerror. RTLD_NEXT means after clsan.
void *linker_find(void *handle, const char *name);

// The loaded object that holds an address, or NULL. Takes no lock and is safe in a signal handler.
struct link_map *linker_object_at(const void *address);
bool linker_is_clsan(const void *address);

// The functions of libc's that clsan stands in front of.
// clang-format off
#define INTERPOSED(X) \
    X(dup2) X(dup3) X(freopen) X(freopen64) \
    X(malloc) X(free) X(calloc) X(realloc) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc) \
    X(malloc_usable_size) X(munmap) X(mremap) X(mprotect) X(sigaction) X(signal) X(sysv_signal) X(__sysv_signal) \
    X(sigset) X(pthread_create) X(dlopen) X(prlimit) X(sbrk) X(brk)
// clang-format on

#define NEXT_INDEX(name) NEXT_##name,
enum { INTERPOSED(NEXT_INDEX) NEXT_COUNT };
// Every thread's malloc reads it, so it shares no cache line with what clsan writes.
extern struct next_functions { _Alignas(CACHE_LINE) void *at[NEXT_COUNT]; } next_functions;
// All are found at the first use of any, which is early. A later lookup could land inside dlerror, and free its text.
void *linker_find_next(int index) COLD;
// The program break at that moment, which is before the first allocation.
extern uintptr_t linker_initial_break;

#define NEXT(name) \
    (LIKELY(next_functions.at[NEXT_##name]) ? FOUND_NEXT(name) : (__typeof__(&name))linker_find_next(NEXT_##name))
#define FOUND_NEXT(name) ((__typeof__(&name))next_functions.at[NEXT_##name])
