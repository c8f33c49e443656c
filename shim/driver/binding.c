#include "driver/driver.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/linker.h"
#include "base/stacks.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>

static void *_Atomic addresses[ROUTES][FUNCTIONS];
static atomic_bool exports_are_bound, lookups_are_bound;

static void *open_loaded(const char *path, int flags) {
    ASSERT_UNLOCKED();
    void *library = NEXT(dlopen)(path, RTLD_LAZY | RTLD_NOLOAD | flags);
    if (!library)
        dlerror();
    return library;
}

void driver_keep_loaded(const void *address) {
    const struct link_map *object = linker_object_at(address);
    if (object && *object->l_name)
        open_loaded(object->l_name, RTLD_NODELETE);
}

// The loader that a loaded library is, or depends on.
static void *loader_behind(const char *path) {
    void *library = *path ? open_loaded(path, 0) : NULL;
    if (!library)
        return NULL;
    void *function = linker_find(library, "clGetPlatformIDs");
    dlclose(library);
    return function && !linker_is_clsan(function) ? open_loaded(linker_object_at(function)->l_name, 0) : NULL;
}

struct nth_object {
    unsigned to_skip;
    char path[PATH_MAX];
};

static int copy_nth_path(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct nth_object *wanted = data;
    if (wanted->to_skip--)
        return 0;
    snprintf(wanted->path, sizeof wanted->path, "%s", object->dlpi_name);
    return 1;
}

// Python modules load theirs with RTLD_LOCAL, and wheels give it another name.
static void *find_local_loader(const void *caller) {
    const struct link_map *calling = linker_object_at(caller);
    void *loader = calling ? loader_behind(calling->l_name) : NULL;
    // dlopen may not be called from inside dl_iterate_phdr, hence one pass for each object.
    struct nth_object object;
    for (unsigned n = 0; !loader && (object.to_skip = n, dl_iterate_phdr(copy_nth_path, &object)); n++)
        loader = loader_behind(object.path);
    if (!loader && !(loader = NEXT(dlopen)("libOpenCL.so.1", RTLD_LAZY)))
        dlerror();
    return loader;
}

bool driver_is_visible(const char *name, const void *caller) {
    const struct link_map *calling = linker_object_at(caller);
    return linker_find(RTLD_NEXT, name) || (calling && loader_behind(calling->l_name));
}

COLD void *driver_own_function(const char *name, const void *inside) {
    const struct link_map *object = linker_object_at(inside);
    void *library = object && *object->l_name ? open_loaded(object->l_name, 0) : NULL;
    if (!library)
        return NULL;
    void *function = linker_find(library, name);
    dlclose(library);
    return function && linker_object_at(function) == object ? function : NULL;
}

static COLD void bind_exports(void *caller) {
    void *loader = NULL;
    bool searched = false;
    for (enum function function = 0; function < CORE_FUNCTIONS; function++) {
        const char *name = function_rows[function].name;
        void *address = linker_find(RTLD_NEXT, name);
        if (!address && !searched) {
            loader = find_local_loader(caller);
            searched = true;
        }
        driver_bind(ROUTE_EXPORT, function, address || !loader ? address : linker_find(loader, name));
    }
    driver_keep_loaded(addresses[ROUTE_EXPORT][FN_clGetPlatformIDs]);
    exports_are_bound = true;
}

void *driver_address(enum route route, enum function function, const void *caller) {
    if (UNLIKELY(!exports_are_bound && route == ROUTE_EXPORT))
        with_ample_stack(bind_exports, (void *)caller);
    return addresses[route][function];
}

void driver_bind(enum route route, enum function function, void *address) {
    addresses[route][function] = address;
}

bool driver_bind_loader(const void *inside) {
    static const struct link_map *_Atomic loader;
    const struct link_map *object = linker_object_at(inside), *bound = NULL;
    if (!atomic_compare_exchange_strong(&loader, &bound, object) && bound != object)
        return false;
    if (!lookups_are_bound) {
        void *library = open_loaded(object->l_name, RTLD_NODELETE);
        for (enum function function = 0; function < CORE_FUNCTIONS; function++)
            driver_bind(ROUTE_LOOKUP, function, linker_find(library, function_rows[function].name));
        lookups_are_bound = true;
    }
    return true;
}

struct extension {
    struct table_entry entry;
    void *address;
};

static struct table extensions;

static uint64_t extension_key(const void *platform, enum function function) {
    return (uintptr_t)platform * FUNCTIONS + function;
}

void driver_bind_extension(const void *platform, enum function function, void *address) {
    struct extension *extension = (struct extension *)table_find(&extensions, extension_key(platform, function));
    if (!extension) {
        extension = arena_allocate(sizeof *extension);
        extension->entry.key = extension_key(platform, function);
        table_insert(&extensions, &extension->entry);
    }
    addresses[ROUTE_EXTENSION][function] = extension->address = address;
}

void *driver_extension_address(const void *platform, enum function function) {
    const struct extension *extension = (struct extension *)table_find(&extensions, extension_key(platform, function));
    return extension ? extension->address : addresses[ROUTE_EXTENSION][function];
}
