// Programs that load OpenCL at run time look its functions up by name, and are given clsan's wrappers.
#include "base/linker.h"
#include "entry/intercept.h"
#include "entry/layer_offer.h"
#include "host/heap.h"

#include <string.h>

// Either a function to jump to with the original arguments, or the result.
struct decision {
    void *jump;
    void *result;
};

struct decision decide_dlsym(void *handle, const char *name, const void *caller);
struct decision decide_dlopen(const char *path, int flags, const void *caller);

// A driver need not export more than the functions by which a loader finds the rest.
static bool is_loader(const void *function) {
    return driver_own_function("clGetPlatformIDs", function) &&
           !driver_own_function("clIcdGetPlatformIDsKHR", function);
}

static struct decision decide_for_library(enum function function, void *found) {
    if (!is_loader(found)) {
        // This is a loader starting up that none of the program's calls has led clsan to.
        if (function == FN_clGetExtensionFunctionAddress)
            layer_offer();
        else if (function != FN_clGetPlatformInfo)
            blind_spots |= BLIND_TO_EVERYTHING;
    } else if (driver_bind_loader(found)) {
        return (struct decision){.result = wrapper_for(ROUTE_LOOKUP, function)};
    } else {
        // There are wrappers for one such loader. Objects may pass from a second to the first.
        layer_offer();
        blind_spots |= BLIND_TO_EVERYTHING;
    }
    return (struct decision){.result = found};
}

struct decision decide_dlsym(void *handle, const char *name, const void *caller) {
    const struct decision as_usual = {.jump = linker_dlsym()};
    // AddressSanitizer comes here before its own strcmp works.
    if (!name || name[0] != 'c' || name[1] != 'l' || name[2] < 'A' || name[2] > 'Z' || whereabouts.in_driver ||
        handle == RTLD_NEXT)
        return as_usual;
    enum function function = function_named(name);
    void *found = function < CORE_FUNCTIONS ? linker_find(handle, name) : NULL;
    if (!found)
        return as_usual;
    if (linker_is_clsan(found))
        return driver_is_visible(name, caller) ? as_usual
                                               : (struct decision){.result = linker_dlsym()(RTLD_NEXT, name)};
    return handle == RTLD_DEFAULT ? as_usual : decide_for_library(function, found);
}

struct decision decide_dlopen(const char *path, int flags, const void *caller) {
    (void)path, (void)caller;
    // Such a library calls its own loader and libc's malloc, past every preload.
    if (flags & RTLD_DEEPBIND) {
        heap_has_unseen_users = true;
        if (!whereabouts.in_driver)
            layer_offer();
    }
    return (struct decision){.jump = NEXT(dlopen)};
}
