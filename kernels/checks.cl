// What kernels=exact puts in front of a rewritten program. The rewriter first defines CLSAN_LINES, CLSAN_TALLIES,
// CLSAN_SINK_SIZE and CLSAN_GENERIC, and the library may define CLSAN_FRAGILE. shim/tools/instrument/protocol.h has the
// host's view of a report.

// Nothing here is static, which OpenCL C 1.1 lacks.
#define CLSAN_INLINE __attribute__((always_inline))
#define CLSAN_READS 0

typedef ulong clsan_size;

typedef struct {
    ulong start, size;
    uint object;
} clsan_bounds;

// The first bad access of a line, and how many there were.
typedef struct {
    uint count, tag;
    ulong offset, size, item;
} clsan_miss;

// Groups that run side by side mostly have cache lines of their own to write to.
#define CLSAN_SLOTS 64

// A bad access goes to a sink instead.
typedef struct {
    clsan_miss misses[CLSAN_LINES];
#if CLSAN_TALLIES
    uint tallies[CLSAN_SLOTS][CLSAN_TALLIES] __attribute__((aligned(128)));
#endif
    clsan_miss spares[CLSAN_SLOTS][2] __attribute__((aligned(128)));
    char zeros[CLSAN_SINK_SIZE];
    char junk[CLSAN_SINK_SIZE];
} clsan_report;

__constant char clsan_zeros[CLSAN_SINK_SIZE] __attribute__((aligned(128))) = {0};

typedef struct {
    __global clsan_report *report;
    uint launch;
    __local char *local_sink;
    __private char *private_sink;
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

CLSAN_INLINE ulong clsan_item(void) {
    ulong row = (get_global_id(2) - get_global_offset(2)) * (ulong)get_global_size(1) + get_global_id(1) - get_global_offset(1);
    return row * get_global_size(0) + get_global_id(0) - get_global_offset(0);
}

CLSAN_INLINE uint clsan_group(void) {
    return (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
}

// `place` is four times the line's index, plus the action.
CLSAN_INLINE void clsan_describe(__global clsan_miss *miss, uint launch, uint place, uint object, ulong offset, ulong size) {
    miss->tag = object << 11 | launch << 3 | place % 4 << 1 | 1;
    miss->offset = offset;
    miss->size = size;
    miss->item = clsan_item();
}

__attribute__((noinline)) void clsan_record(__global clsan_report *report, uint launch, uint place, uint object,
                                            ulong offset, ulong size) {
    __global clsan_miss *miss = &report->misses[place / 4];
    if (!atomic_inc(&miss->count))
        clsan_describe(miss, launch, place, object, offset, size);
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

// A function that runs among barriers has clsan_steer for clsan_check, and CLSAN_AMONG_BARRIERS in front.
//
// PoCL makes loops over work-items from the code between barriers, and gives wrong results if a branch or a call is
// added there. So there every access records itself, a good one in a spare record, and a mask chooses each address.
// That takes one address space for all memory, as a CPU has.
#if CLSAN_FRAGILE
#define CLSAN_AMONG_BARRIERS CLSAN_INLINE
#define CLSAN_MASK(condition) (-(ulong)(condition))
#define CLSAN_CHOOSE(mask, if_set, if_clear) (((ulong)(if_set) & (mask)) | ((ulong)(if_clear) & ~(mask)))

CLSAN_INLINE ulong clsan_miss_mask(__private clsan_state *state, ulong address, ulong size, clsan_bounds bounds, uint place) {
    ulong offset = address - bounds.start, starts = (bounds.size - size + 1) & CLSAN_MASK(bounds.size >= size);
    ulong misses = CLSAN_MASK((offset >= starts) & (size != 0));
    __global clsan_miss *first = &state->report->misses[place / 4];
    ulong is_first = misses & CLSAN_MASK(!first->tag);
    clsan_describe((__global clsan_miss *)CLSAN_CHOOSE(is_first, first, state->report->spares[clsan_group() % CLSAN_SLOTS]),
                   state->launch, place, bounds.object, offset, bounds.size);
    return misses;
}

#define CLSAN_STEER(name, space) \
    CLSAN_INLINE space char *clsan_steer_##name(__private clsan_state *state, space char *pointer, ulong size, \
                                                clsan_bounds bounds, uint place) { \
        ulong misses = clsan_miss_mask(state, clsan_address_##name(pointer), size, bounds, place); \
        ulong sink = CLSAN_CHOOSE(CLSAN_MASK(place % 4 == CLSAN_READS), state->report->zeros, state->report->junk); \
        return (space char *)CLSAN_CHOOSE(misses, sink, pointer); \
    }

CLSAN_STEER(global, __global)
CLSAN_STEER(constant, __constant)
CLSAN_STEER(local, __local)
CLSAN_STEER(private, __private)
#if CLSAN_GENERIC
CLSAN_STEER(generic, __generic)
#endif
#else
#define CLSAN_AMONG_BARRIERS
#define clsan_steer_global clsan_check_global
#define clsan_steer_constant clsan_check_constant
#define clsan_steer_local clsan_check_local
#define clsan_steer_private clsan_check_private
#define clsan_steer_generic clsan_check_generic

CLSAN_INLINE ulong clsan_miss_mask(__private clsan_state *state, ulong address, ulong size, clsan_bounds bounds, uint place) {
    return !size || clsan_holds(state, address, size, bounds, place) ? 0 : ULONG_MAX;
}
#endif

// How many elements one side of an asynchronous copy may go ahead with: all or none.
CLSAN_INLINE ulong clsan_copyable(__private clsan_state *state, ulong address, ulong count, ulong stride, ulong element,
                                  clsan_bounds bounds, uint place) {
    ulong size = mad_sat(mad_sat(count - 1, stride, (ulong)1), element, (ulong)0);
    return count & ~clsan_miss_mask(state, address, size & -(ulong)(count != 0), bounds, place);
}

#if CLSAN_TALLIES
CLSAN_INLINE uint clsan_mix(uint item) {
    uint bits = (item + clsan_group() * 0x9e3779b9u) * 0x85ebca6bu;
    return (bits ^ bits >> 15) * 0xc2b2ae35u;
}

// Stands around a condition whose outcome `leads_on` certainly takes the work-item to a barrier, if that `applies`.
// The weights of a group's work-items add up to 0, so the tally stays 0 if all of them arrive equally often.
CLSAN_INLINE int clsan_arriving(__private clsan_state *state, int tally, int leads_on, int applies, int outcome) {
    uint item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    uint items = get_local_size(2) * get_local_size(1) * get_local_size(0);
    uint weight = clsan_mix((item + 1) & -(uint)(item + 1 < items)) - clsan_mix(item);
    // Volatile, or the compiler would go by which way the branch went, and PoCL sends a whole group one way.
    volatile uint share = weight & -(uint)((outcome == leads_on) & applies);
    atomic_add(&state->report->tallies[clsan_group() % CLSAN_SLOTS][tally], share);
    return outcome;
}
#endif
