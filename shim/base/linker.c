#include "base/linker.h"

dlsym_function *linker_dlsym(void) {
    static dlsym_function *_Atomic real;
    if (!real)
        real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return real;
}

dlopen_function *linker_dlopen(void) {
    return NEXT(dlopen);
}

void *linker_find(void *handle, const char *name) {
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
