#include "base/linker.h"

#include "base/lock.h"

#include <unistd.h>

dlsym_function *linker_dlsym(void) {
    static dlsym_function *_Atomic real;
    if (!real)
        real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return real;
}

struct next_functions next_functions;
uintptr_t linker_initial_break;

void *linker_find_next(int index) {
#define NEXT_NAME(name) #name,
    static const char *const names[] = {INTERPOSED(NEXT_NAME)};
    linker_initial_break = (uintptr_t)sbrk(0);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        next_functions.at[i] = linker_dlsym()(RTLD_NEXT, names[i]);
    return next_functions.at[index];
}

void *linker_find(void *handle, const char *name) {
    ASSERT_UNLOCKED();
    void *found = linker_dlsym()(handle, name);
    if (!found)
        dlerror();
    return found;
}

struct link_map *linker_object_at(const void *address) {
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

bool linker_is_clsan(const void *address) {
    extern const char __ehdr_start[] __attribute__((visibility("hidden")));
    extern const char __etext[] __attribute__((visibility("hidden")));
    return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)__etext;
}
