// What goes in front of a rewritten program, before the passes' own code. The rewriter first defines CLSAN_LINES,
// CLSAN_TALLIES, CLSAN_SINK_SIZE, CLSAN_GENERIC, CLSAN_OWN and CLSAN_FULL. The library may define CLSAN_FRAGILE,
// CLSAN_ALIASED, CLSAN_SPILLS and CLSAN_NEEDS_STACK.
// shim/tools/instrument/report_format.h has the host's view of a report.

// CLSAN_OWN is `static` only where units are linked, since OpenCL C 1.1 lacks that.
#define CLSAN_INLINE CLSAN_OWN __attribute__((always_inline))

// PoCL makes loops over work-items from the code between barriers, and can give wrong results if a branch is added
// there. So there, code with branches is kept in a function apart, which may not ask about its work-item, and the
// program's helpers are inlined.
#if CLSAN_FRAGILE
#define CLSAN_APART CLSAN_OWN __attribute__((noinline))
#define CLSAN_AMONG_BARRIERS __attribute__((always_inline))
#else
#define CLSAN_APART CLSAN_INLINE
#define CLSAN_AMONG_BARRIERS
#endif

// For what a correct program seldom gets to. It is given a copy of the state, which can then stay in registers.
#define CLSAN_RARE CLSAN_OWN __attribute__((noinline))

// PoCL 7 leaves the first work-item a stale global id in code that may go on to one of several barriers.
// Its groups are all of one size.
#if CLSAN_FRAGILE
CLSAN_INLINE size_t clsan_global_id(uint dimension) {
    return get_group_id(dimension) * get_local_size(dimension) + get_local_id(dimension) + get_global_offset(dimension);
}
#undef get_global_id
#define get_global_id clsan_global_id
#endif

#define CLSAN_MASK(condition) (-(ulong)(condition))
#define CLSAN_CHOOSE(mask, if_set, if_clear) (((ulong)(if_set) & (mask)) | ((ulong)(if_clear) & ~(mask)))

// A place is twice the index of a line, and 1 more for a write.
#define CLSAN_LINE(place) ((place) / 2)
#define CLSAN_WRITES(place) ((place) % 2)

typedef ulong clsan_size;

typedef struct {
    ulong start, size;
    uint object;
#if CLSAN_FULL
    uint traits; // see shadows.cl
    ulong cells, marks;
#endif
} clsan_bounds;

// The first bad access of a line, and how many there were.
typedef struct {
    uint count, tag;
    ulong offset, size, item;
} clsan_miss;

// enum miss_kind
#define CLSAN_BAD_ACCESS 0
#define CLSAN_RACE 1
#define CLSAN_DOUBTFUL_RACE 2
#define CLSAN_UNSET 3
#define CLSAN_NOT_FINITE 4

// Groups that run side by side mostly have cache lines of their own to write to.
#define CLSAN_SLOTS 64

// A bad access goes to a sink instead.
typedef struct {
    clsan_miss misses[CLSAN_LINES][CLSAN_FULL ? CLSAN_NOT_FINITE + 1 : 1];
#if CLSAN_TALLIES
    uint tallies[CLSAN_SLOTS][CLSAN_TALLIES] __attribute__((aligned(128)));
#endif
    clsan_miss spares[CLSAN_SLOTS][2] __attribute__((aligned(128)));
    char zeros[CLSAN_SINK_SIZE];
    char junk[CLSAN_SINK_SIZE];
} clsan_report;

// A bad access that has not been recorded yet.
typedef struct {
    uint place, object; // the second is 0, or has the alignment's bits and above them 1 more than the object
    ulong offset, size;
} clsan_deferred;

typedef struct clsan_state {
    __global clsan_report *report;
    uint launch;
    __global const ulong *allocations; // their number, and then in order the start and size of each; may be null
    __private clsan_bounds *buffers;   // the kernel's arguments
    uint buffer_count;
    __local char *local_sink;
    __private char *private_sink;
#if CLSAN_FULL
    // shadows.cl
    uint id, first_id, id_count, item_bits, local_size, blind_spaces;
    ulong shape, local_shadow;
    // races.cl
    __private struct clsan_state *spare; // to be copied to
    __global uint *handovers; // may be null
    uint stamp, waits, waited;
    uint ordered, fenced; // the stamps below which a barrier, and a barrier or a fence, has followed an access
    uint sub_group_size;  // 0 until it has met a sub-group's barrier
    ulong stored;         // a filter of the granules that it has stored to
    bool has_acquired;
    bool is_plain; // the kernel has no atomic and no asynchronous copy
    // values.cl
    ulong unset_read;
    // finite.cl
    bool has_met_infinity;
#endif
} clsan_state;

// Member by member, here and wherever it is copied: NVIDIA keeps a large struct in memory if it is ever set whole.
CLSAN_INLINE void clsan_start(__private clsan_state *state, __global clsan_report *report, uint launch,
                              __global const ulong *allocations) {
    state->report = report;
    state->launch = launch;
    state->allocations = allocations;
    state->buffers = 0;
    state->buffer_count = 0;
}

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

CLSAN_INLINE bool clsan_is_outside(ulong address, ulong size, clsan_bounds bounds) {
    return address - bounds.start >= ((bounds.size - size + 1) & CLSAN_MASK(bounds.size >= size));
}

#define clsan_given_bounds(index) clsan_argument##index

CLSAN_INLINE clsan_bounds clsan_either(int takes_first, clsan_bounds first, clsan_bounds second) {
    ulong mask = CLSAN_MASK(takes_first);
    clsan_bounds chosen = {
        CLSAN_CHOOSE(mask, first.start, second.start), CLSAN_CHOOSE(mask, first.size, second.size),
        (uint)CLSAN_CHOOSE(mask, first.object, second.object),
#if CLSAN_FULL
        (uint)CLSAN_CHOOSE(mask, first.traits, second.traits), CLSAN_CHOOSE(mask, first.cells, second.cells),
        CLSAN_CHOOSE(mask, first.marks, second.marks),
#endif
    };
    return chosen;
}

// The end of one object may be the start of the next, and a pointer there could be meant for either.
CLSAN_APART clsan_bounds clsan_search(__private clsan_bounds *buffers, uint buffer_count,
                                      __global const ulong *allocations, ulong address, uint shared_object) {
    clsan_bounds found = clsan_unknown();
    uint count = 0;
    for (uint i = 0; i < buffer_count; i++) {
        if (address - buffers[i].start > buffers[i].size ||
            (count && buffers[i].start == found.start && buffers[i].size == found.size))
            continue;
        found = buffers[i];
        count++;
    }
    uint low = 0, high = allocations ? (uint)*allocations : 0;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (allocations[1 + 2 * middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (uint i = low > 2 ? low - 2 : 0; i < low; i++) {
        ulong start = allocations[1 + 2 * i], size = allocations[2 + 2 * i];
        if (address - start > size || (count && start == found.start && size == found.size))
            continue;
        found = clsan_object(start, size, shared_object);
        count++;
    }
    return count == 1 && found.size ? found : clsan_unknown();
}

// For a pointer that was read from memory or made from a number.
CLSAN_INLINE clsan_bounds clsan_find(__private clsan_state *state, ulong address, uint shared_object) {
    return clsan_search(state->buffers, state->buffer_count, state->allocations, address, shared_object);
}

CLSAN_INLINE uint clsan_tag(uint launch, uint place, uint object, uint detail) {
    return object << 13 | launch << 5 | detail << 2 | CLSAN_WRITES(place) << 1 | 1;
}

CLSAN_INLINE void clsan_describe(__global clsan_miss *miss, uint launch, uint place, uint object, uint alignment_bits,
                                 ulong offset, ulong size) {
    miss->tag = clsan_tag(launch, place, object, alignment_bits);
    miss->offset = offset;
    miss->size = size;
    miss->item = clsan_item();
}

CLSAN_RARE void clsan_record(__global clsan_report *report, uint launch, uint place, uint object,
                                                      uint alignment_bits, ulong offset, ulong size) {
    __global clsan_miss *miss = &report->misses[CLSAN_LINE(place)][CLSAN_BAD_ACCESS];
    if (!atomic_inc(&miss->count))
        clsan_describe(miss, launch, place, object, alignment_bits, offset, size);
}

// Each device function that checks has several forms. That named `check` branches; `steer` is for a function that runs
// among barriers, and `defer` for a loop in that. They end here, and return all ones for a bad access.
CLSAN_INLINE ulong clsan_check_miss(__private clsan_state *state, bool is_bad, uint place, uint object,
                                    uint alignment_bits, ulong offset, ulong size) {
    if (__builtin_expect(!is_bad, 1))
        return 0;
    clsan_record(state->report, state->launch, place, object, alignment_bits, offset, size);
    return ULONG_MAX;
}

// Without a branch, every access records itself, a good one in a spare record. That takes one address space for all
// memory, as a CPU has.
#if CLSAN_FRAGILE
CLSAN_INLINE ulong clsan_steer_miss(__private clsan_state *state, bool is_bad, uint place, uint object,
                                    uint alignment_bits, ulong offset, ulong size) {
    __global clsan_miss *first = &state->report->misses[CLSAN_LINE(place)][CLSAN_BAD_ACCESS];
    ulong is_first = CLSAN_MASK(is_bad) & CLSAN_MASK(!first->tag);
    clsan_describe((__global clsan_miss *)CLSAN_CHOOSE(is_first, first, state->report->spares[clsan_group() % CLSAN_SLOTS]),
                   state->launch, place, object, alignment_bits, offset, size);
    return CLSAN_MASK(is_bad);
}

// In a loop without barriers a work-item only keeps its last bad access, and records that afterwards.
CLSAN_INLINE ulong clsan_defer_miss(__private clsan_deferred *deferred, bool is_bad, uint place, uint object,
                                    uint alignment_bits, ulong offset, ulong size) {
    ulong mask = CLSAN_MASK(is_bad);
    deferred->place = (uint)CLSAN_CHOOSE(mask, place, deferred->place);
    deferred->object = (uint)CLSAN_CHOOSE(mask, (object + 1) << 3 | alignment_bits, deferred->object);
    deferred->offset = CLSAN_CHOOSE(mask, offset, deferred->offset);
    deferred->size = CLSAN_CHOOSE(mask, size, deferred->size);
    return mask;
}

CLSAN_INLINE void clsan_record_deferred(__private clsan_state *state, clsan_deferred deferred) {
    clsan_steer_miss(state, deferred.object, deferred.place, (deferred.object >> 3) - 1,
                     deferred.object & 7, deferred.offset, deferred.size);
}
#define CLSAN_KEEPER_defer deferred
#else
#define clsan_steer_miss clsan_check_miss
#define clsan_defer_miss clsan_check_miss
#define CLSAN_KEEPER_defer state
#define clsan_record_deferred(state, deferred)
#endif
#define CLSAN_KEEPER_check state
#define CLSAN_KEEPER_steer state

// The first parameters of each form.
#define CLSAN_TAKES_check __private clsan_state *state
#define CLSAN_TAKES_steer CLSAN_TAKES_check
#define CLSAN_TAKES_defer __private clsan_state *state, __private clsan_deferred *deferred

