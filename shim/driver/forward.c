#include "driver/driver.h"

#include "base/lock.h"

THREAD_LOCAL struct whereabouts whereabouts;
_Atomic int driver_threads;
_Atomic unsigned blind_spots;

#define FROM_MEMBER(index, type, name, role) arguments->name
#define CALL(name, ...) ((__typeof__(&name))address)(MAP_LIST(FROM_MEMBER, COMMA, __VA_ARGS__))
#define FUNCTION(result, name, kind, ...) \
    static uint64_t forward_##name(void *address, const union arguments *all) { \
        __attribute__((unused)) const __typeof__(all->name) *arguments = &all->name; \
        return (uint64_t) __builtin_choose_expr(__builtin_types_compatible_p(result, void), \
                                                (CALL(name, __VA_ARGS__), 0), CALL(name, __VA_ARGS__)); \
    }
#include "api/core.def"
#include "api/extensions.def"
#undef FUNCTION

static uint64_t (*const forwarders[FUNCTIONS])(void *, const union arguments *) = {
#define FUNCTION(result, name, ...) forward_##name,
#include "api/core.def"
#include "api/extensions.def"
#undef FUNCTION
};

static inline struct driver_visit begin_visit(enum function function, void *address) {
    struct driver_visit visit = {.address = address, .lock_depth = lock_suspend(), .before = whereabouts};
    ASSERT_UNLOCKED();
    whereabouts = whereabouts_forwarding(function, address);
    return visit;
}

static _Atomic(enum route) own_route = ROUTES;

void driver_prefer(enum route route) {
    if (own_route == ROUTES && route != ROUTE_EXTENSION)
        own_route = route;
}

static cl_int no_status(void) {
    return CL_INVALID_OPERATION;
}

static void *no_object(void) {
    return NULL;
}

static inline void *own_address(enum function function) {
    void *address = driver_address(own_route, function, NULL);
    return address ? address : function_rows[function].returns_status ? (void *)no_status : (void *)no_object;
}

inline struct driver_visit driver_enter(enum function function) {
    return begin_visit(function, own_address(function));
}

inline void driver_leave(const struct driver_visit *visit) {
    whereabouts = visit->before;
    lock_resume(visit->lock_depth);
}

STAGE uint64_t driver_forward(enum function function, void *address, const union arguments *arguments) {
    struct driver_visit visit = begin_visit(function, address);
    uint64_t result = forwarders[function](address, arguments);
    driver_leave(&visit);
    return result;
}

inline uint64_t driver_call(enum function function, const union arguments *arguments) {
    return driver_forward(function, own_address(function), arguments);
}
