// The dynamic linker as it is without clsan's hooks.
#pragma once

#include "base/common.h"

#include <dlfcn.h>
#include <link.h>

typedef void *dlsym_function(void *handle, const char *name);
typedef void *dlopen_function(const char *path, int flags);

dlsym_function *linker_dlsym(void);
dlopen_function *linker_dlopen(void);
// dlsym that leaves no error behind for the program's dlerror. RTLD_NEXT means after clsan.
void *linker_find(void *handle, const char *name);

// The loaded object that holds an address, or NULL. Takes no lock and is safe in a signal handler.
struct link_map *linker_object_at(const void *address);
bool linker_is_clsan(const void *address);

// The function that an interposer of the same name stands in front of.
#define NEXT(name) \
    ({ \
        static void *_Atomic next_##name; \
        (__typeof__(&name))(next_##name ? next_##name : (next_##name = linker_find(RTLD_NEXT, #name))); \
    })
