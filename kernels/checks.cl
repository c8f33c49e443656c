// What kernels=exact puts in front of a rewritten program. The rewriter first defines CLSAN_LINES, CLSAN_SINK_SIZE
// and CLSAN_GENERIC. shim/tools/instrument/protocol.h has the host's view of a report.

// Nothing here is static, which OpenCL C 1.1 lacks.
#define CLSAN_INLINE __attribute__((always_inline))
#define CLSAN_READS 0
#define CLSAN_DIVERGES 2

typedef ulong clsan_size;

typedef struct {
    ulong start, size;
    uint object;
} clsan_bounds;

// The first bad access of a line, and how many there were.
typedef struct {
    uint count, launch, action, object;
    ulong offset, size, item[3];
} clsan_miss;

// A bad access goes to a sink instead.
typedef struct {
    ulong has_misses;
    clsan_miss misses[CLSAN_LINES];
    char zeros[CLSAN_SINK_SIZE] __attribute__((aligned(128)));
    char junk[CLSAN_SINK_SIZE];
} clsan_report;

__constant char clsan_zeros[CLSAN_SINK_SIZE] __attribute__((aligned(128))) = {0};

typedef struct {
    __global clsan_report *report;
    uint launch;
    __local char *local_sink;
    __private char *private_sink;
    // Volatile, or the compiler would count by which way the branch went, and PoCL sends a whole group one way.
    volatile __private uint *arrivals;
} clsan_state;

// A generic pointer's number can differ from that of the pointer it was made from.
#if CLSAN_GENERIC
#define CLSAN_ADDRESS(pointer) ((clsan_size)(size_t)(__generic char *)(pointer))
#else
#define CLSAN_ADDRESS(pointer) ((clsan_size)(size_t)(pointer))
#endif
#define clsan_address_global CLSAN_ADDRESS
#define clsan_address_local CLSAN_ADDRESS
#define clsan_address_private CLSAN_ADDRESS
#define clsan_address_generic CLSAN_ADDRESS
#define clsan_address_constant(pointer) ((clsan_size)(size_t)(pointer))

CLSAN_INLINE clsan_bounds clsan_object(ulong start, ulong size, uint object) {
    clsan_bounds bounds = {start, size, object};
    return bounds;
}

CLSAN_INLINE clsan_bounds clsan_unknown(void) { return clsan_object(0, ULONG_MAX, 0); }

CLSAN_INLINE clsan_bounds clsan_argument(ulong address, ulong before, ulong size, uint object) {
    return clsan_object(size == ULONG_MAX ? 0 : address - before, size, object);
}

// `place` is four times the line's index, plus the action.
__attribute__((noinline)) void clsan_record(__global clsan_report *report, uint launch, uint place, uint object,
                                            ulong offset, ulong size) {
    __global clsan_miss *miss = &report->misses[place / 4];
    if (atomic_inc(&miss->count))
        return;
    report->has_misses = 1;
    miss->launch = launch;
    miss->action = place % 4;
    miss->object = object;
    miss->offset = offset;
    miss->size = size;
    miss->item[0] = get_global_id(0);
    miss->item[1] = get_global_id(1);
    miss->item[2] = get_global_id(2);
}

CLSAN_INLINE bool clsan_holds(__private clsan_state *state, ulong address, ulong size, clsan_bounds bounds, uint place) {
    ulong offset = address - bounds.start, starts = bounds.size >= size ? bounds.size - size + 1 : 0;
    if (__builtin_expect(offset < starts, 1))
        return true;
    clsan_record(state->report, state->launch, place, bounds.object, offset, bounds.size);
    return false;
}

#define CLSAN_CHECK(name, space, sink, clear) \
    CLSAN_INLINE space char *clsan_check_##name(__private clsan_state *state, space char *pointer, ulong size, \
                                                clsan_bounds bounds, uint place) { \
        if (clsan_holds(state, clsan_address_##name(pointer), size, bounds, place)) \
            return pointer; \
        clear; \
        return sink; \
    }
#define CLSAN_CLEAR(sink) \
    for (ulong i = 0; place % 4 == CLSAN_READS && i < size; i++) \
    sink[i] = 0
#define CLSAN_GLOBAL_SINK place % 4 == CLSAN_READS ? state->report->zeros : state->report->junk

CLSAN_CHECK(global, __global, CLSAN_GLOBAL_SINK, (void)0)
CLSAN_CHECK(constant, __constant, (__constant char *)clsan_zeros, (void)0)
CLSAN_CHECK(local, __local, state->local_sink, CLSAN_CLEAR(state->local_sink))
CLSAN_CHECK(private, __private, state->private_sink, CLSAN_CLEAR(state->private_sink))
#if CLSAN_GENERIC
CLSAN_CHECK(generic, __generic, CLSAN_GLOBAL_SINK, (void)0)
#endif

// How many elements one side of an asynchronous copy may go ahead with: all or none.
CLSAN_INLINE ulong clsan_copyable(__private clsan_state *state, ulong address, ulong count, ulong stride, ulong element,
                                  clsan_bounds bounds, uint place) {
    ulong size = mad_sat(mad_sat(count - 1, stride, (ulong)1), element, (ulong)0);
    return count && clsan_holds(state, address, size, bounds, place) ? count : 0;
}

// Stands around a condition whose outcome `leads_on` certainly takes the work-item to a barrier.
CLSAN_INLINE int clsan_arriving(__private clsan_state *state, int barrier_index, int leads_on, int outcome) {
    state->arrivals[barrier_index] += outcome == leads_on;
    return outcome;
}

// A group's cell is 0 until the first work-item to end puts one more than its own count there.
CLSAN_INLINE void clsan_compare(__private clsan_state *state, int barrier_index, volatile __local uint *cell, uint place) {
    uint own = state->arrivals[barrier_index] + 1, other = *cell;
    if (!other)
        other = atomic_cmpxchg(cell, 0, own);
    if (other && other != own)
        clsan_record(state->report, state->launch, place, 0, own - 1, other - 1);
}

CLSAN_INLINE void clsan_clear_cells(volatile __local uint *cells, int count) {
    if (!(get_local_id(0) | get_local_id(1) | get_local_id(2)))
        for (int i = 0; i < count; i++)
            cells[i] = 0;
}
