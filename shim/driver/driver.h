// Finding and calling the real functions.
#pragma once

#include "api/functions.h"

// The ways by which a call reaches clsan. Each has its own wrappers and its own functions behind them.
enum route { ROUTE_EXPORT, ROUTE_LOOKUP, ROUTE_LAYER, ROUTE_EXTENSION, ROUTES };

// The function behind a wrapper, or NULL. `caller` helps to find a loader that was loaded with RTLD_LOCAL.
// The first export to be asked for consults the dynamic linker, so the lock must not be held.
void *driver_address(enum route route, enum function function, const void *caller);
void driver_bind(enum route route, enum function function, void *address);
// Puts the loader that holds an address behind ROUTE_LOOKUP. Fails if another is there already.
bool driver_bind_loader(const void *inside);
// clsan's own calls take the first route that the program took.
void driver_prefer(enum route route);
// Whether the caller's dlsym(RTLD_DEFAULT) would find a function if clsan were not there.
bool driver_is_visible(const char *name, const void *caller);
// The function as defined by the very library that holds an address, or NULL.
void *driver_own_function(const char *name, const void *inside);
// Keeps the library that holds an address loaded, whatever the program closes.
void driver_keep_loaded(const void *address);

// Each platform has its own version of an extension function. The caller holds the lock.
void driver_bind_extension(const void *platform, enum function function, void *address);
void *driver_extension_address(const void *platform, enum function function);

// Calls a function with the types of its row, with the lock let go.
uint64_t driver_forward(enum function function, void *address, const union arguments *arguments);

// Whose code this thread is running.
struct whereabouts {
    bool in_driver;          // in a forwarded call, or on a driver's thread and not in a callback
    bool in_callback;        // of the program's
    bool forwarding;         // in a forwarded call...
    enum function forwarded; // ...to this function...
    void *address;           // ...at this address
};
extern THREAD_LOCAL struct whereabouts whereabouts;
static inline struct whereabouts whereabouts_forwarding(enum function function, void *address) {
    return (struct whereabouts){.in_driver = true, .forwarding = true, .forwarded = function, .address = address};
}

// How many threads the drivers have running.
extern _Atomic int driver_threads;

struct driver_visit {
    void *address;
    unsigned lock_depth;
    struct whereabouts before;
};
struct driver_visit driver_enter(enum function function);
void driver_leave(const struct driver_visit *visit);

// A call of clsan's own.
uint64_t driver_call(enum function function, const union arguments *arguments);

// The arguments are evaluated with the lock. Then it is let go, so only pinned objects are sure to outlast the call.
#define DRIVER(name, ...) \
    ({ \
        const __typeof__((union arguments){0}.name) arguments_ = {__VA_ARGS__}; \
        (__typeof__(name(__VA_ARGS__)))driver_call(FN_##name, (const union arguments *)&arguments_); \
    })

// Asks a clGet*Info function for a value of fixed size: DRIVER_ASK(clGetDeviceInfo, &size, device, CL_DEVICE_...).
#define DRIVER_ASK(name, answer, ...) \
    succeeded(DRIVER(name, __VA_ARGS__, sizeof(__typeof__(*(answer))), (answer), NULL))

static inline bool succeeded(cl_int status) {
    return status == CL_SUCCESS;
}

// Likewise for a string, which is returned in arena memory and is empty if there is no answer.
#define DRIVER_ASK_STRING(name, ...) \
    ({ \
        size_t size_ = 0; \
        if (DRIVER(name, __VA_ARGS__, 0, NULL, &size_) != CL_SUCCESS) \
            size_ = 0; \
        char *string_ = arena_allocate(size_ + 1); \
        if (size_) \
            DRIVER(name, __VA_ARGS__, size_, string_, NULL); \
        string_; \
    })

// What the program may be doing without clsan seeing it. The checks that this would make unsound stand down.
enum blind_spot {
    BLIND_TO_CONTENTS = 1 << 0, // buffers are read and written
    BLIND_TO_WAITS = 1 << 1,    // commands are ordered, or learnt to be complete
    BLIND_TO_OBJECTS = 1 << 2,  // objects are made, retained and mapped
    BLIND_TO_EVERYTHING = BLIND_TO_CONTENTS | BLIND_TO_WAITS | BLIND_TO_OBJECTS,
};
extern _Atomic unsigned blind_spots;
