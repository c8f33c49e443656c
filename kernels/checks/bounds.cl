// Bounds and alignment. Each check gives the address, or a sink in its place.

CLSAN_OWN __constant char clsan_zeros[CLSAN_SINK_SIZE] __attribute__((aligned(128))) = {0};

// A variable may lie elsewhere in the checked program, so only an offset that is wrong too counts.
CLSAN_INLINE bool clsan_is_misaligned(ulong address, ulong alignment, clsan_bounds bounds) {
    return ((address & (alignment - 1)) != 0) & (((address - bounds.start) & (alignment - 1)) != 0);
}

#define CLSAN_MISS(style, address) \
    clsan_##style##_miss(CLSAN_KEEPER_##style, clsan_is_outside(address, size, bounds) | clsan_is_misaligned(address, alignment, bounds), \
                         place, bounds.object, \
                         min(31 - clz(alignment), 7u) & ((uint)clsan_is_outside(address, size, bounds) - 1), \
                         address - bounds.start, bounds.size)

#define CLSAN_CHECK(name, space, sink, clear) \
    CLSAN_INLINE space char *clsan_check_##name(__private clsan_state *state, space char *pointer, ulong size, \
                                                uint alignment, clsan_bounds bounds, uint place) { \
        ulong address = clsan_address_##name(pointer); \
        if (__builtin_expect(!clsan_is_outside(address, size, bounds) & !(address & (alignment - 1)), 1) || \
            !CLSAN_MISS(check, address)) \
            return pointer; \
        clear; \
        return sink; \
    }
#define CLSAN_CLEAR(sink) \
    for (ulong i = 0; !CLSAN_WRITES(place) && i < size; i++) \
    sink[i] = 0
#define CLSAN_GLOBAL_SINK CLSAN_WRITES(place) ? state->report->junk : state->report->zeros

CLSAN_CHECK(global, __global, CLSAN_GLOBAL_SINK, (void)0)
CLSAN_CHECK(constant, __constant, (__constant char *)clsan_zeros, (void)0)
CLSAN_CHECK(local, __local, state->local_sink, CLSAN_CLEAR(state->local_sink))
CLSAN_CHECK(private, __private, state->private_sink, CLSAN_CLEAR(state->private_sink))
#if CLSAN_GENERIC
CLSAN_CHECK(generic, __generic, CLSAN_GLOBAL_SINK, (void)0)
#endif

#if CLSAN_FRAGILE
#define CLSAN_STEER(style, name, space) \
    CLSAN_INLINE space char *clsan_##style##_##name(CLSAN_TAKES_##style, space char *pointer, ulong size, uint alignment, \
                                                    clsan_bounds bounds, uint place) { \
        ulong misses = CLSAN_MISS(style, clsan_address_##name(pointer)); \
        ulong sink = CLSAN_CHOOSE(CLSAN_MASK(CLSAN_WRITES(place)), state->report->junk, state->report->zeros); \
        return (space char *)CLSAN_CHOOSE(misses, sink, pointer); \
    }
#else
#define CLSAN_STEER(style, name, space) \
    CLSAN_INLINE space char *clsan_##style##_##name(CLSAN_TAKES_##style, space char *pointer, ulong size, uint alignment, \
                                                    clsan_bounds bounds, uint place) { \
        return clsan_check_##name(state, pointer, size, alignment, bounds, place); \
    }
#endif

CLSAN_STEER(steer, global, __global)
CLSAN_STEER(defer, global, __global)
CLSAN_STEER(steer, constant, __constant)
CLSAN_STEER(defer, constant, __constant)
CLSAN_STEER(steer, local, __local)
CLSAN_STEER(defer, local, __local)
CLSAN_STEER(steer, private, __private)
CLSAN_STEER(defer, private, __private)
#if CLSAN_GENERIC
CLSAN_STEER(steer, generic, __generic)
CLSAN_STEER(defer, generic, __generic)
#endif

// How many elements one side of an asynchronous copy may go ahead with: all or none.
CLSAN_INLINE ulong clsan_copyable(__private clsan_state *state, ulong address, ulong count, ulong stride, ulong element,
                                  clsan_bounds bounds, uint place) {
    ulong size = mad_sat(mad_sat(count - 1, stride, (ulong)1), element, (ulong)0);
    return count & ~clsan_steer_miss(state, (count != 0) & clsan_is_outside(address, size, bounds), place, bounds.object,
                                     0, address - bounds.start, bounds.size);
}

