// The shadows of kernels=full. Every four bytes that a launch can write have two cells, for races.cl, and every byte
// that may be unset has a mark, for values.cl.
#if CLSAN_FULL

// The library puts the shadow of local memory in global memory where it does not fit.
#if CLSAN_SPILLS
#define CLSAN_LOCAL_SHADOW __global
#else
#define CLSAN_LOCAL_SHADOW __local
#endif

// A bounds' traits. The first three are where the object is.
#define CLSAN_GLOBAL 0
#define CLSAN_LOCAL 1
#define CLSAN_PRIVATE 2
#define CLSAN_SPACE 3
#define CLSAN_HAS_CELLS 4
#define CLSAN_HAS_MARKS 8

#define CLSAN_GRANULE 4
#define CLSAN_CELL_BYTES_PER_BYTE 4
#define CLSAN_MARK_UNSET 1

#define CLSAN_ACCESSORS(type) \
    CLSAN_INLINE type clsan_load_##type(uint space, ulong address) { \
        return space == CLSAN_LOCAL     ? *(volatile CLSAN_LOCAL_SHADOW type *)(size_t)address \
               : space == CLSAN_PRIVATE ? *(__private type *)(size_t)address \
                                        : *(volatile __global type *)(size_t)address; \
    } \
    CLSAN_INLINE void clsan_store_##type(uint space, ulong address, type value) { \
        if (space == CLSAN_LOCAL) \
            *(volatile CLSAN_LOCAL_SHADOW type *)(size_t)address = value; \
        else if (space == CLSAN_PRIVATE) \
            *(__private type *)(size_t)address = value; \
        else \
            *(volatile __global type *)(size_t)address = value; \
    }

CLSAN_ACCESSORS(uchar)
CLSAN_ACCESSORS(uint)
CLSAN_ACCESSORS(ulong)

// Gives a function named clsan_check_NAME its form for use among barriers.
#define CLSAN_STEERED(type, name, parameters, arguments) \
    CLSAN_APART type clsan_steer_##name parameters { return clsan_check_##name arguments; }

// The bytes of an access, in one of the shadows. The size is 0 if they have none.
typedef struct {
    ulong shadow, offset; // the first is that of the object's start
    uint size, space, object;
} clsan_spot;

// `space` is CLSAN_SPACE for a generic pointer.
CLSAN_INLINE clsan_spot clsan_spot_in(uint which, uint space, ulong address, uint size, clsan_bounds bounds) {
    bool is_there = ((bounds.traits & which) != 0) & !clsan_is_outside(address, size, bounds);
    clsan_spot spot = {CLSAN_CHOOSE(CLSAN_MASK(which == CLSAN_HAS_CELLS), bounds.cells, bounds.marks),
                       address - bounds.start, size & -(uint)is_there,
                       (uint)CLSAN_CHOOSE(CLSAN_MASK(space == CLSAN_SPACE), bounds.traits & CLSAN_SPACE, space),
                       bounds.object};
    return spot;
}

// Marks are of no use where the kernel may store through a pointer that has lost its bounds.
CLSAN_INLINE clsan_bounds clsan_shadowed(__private clsan_state *state, clsan_bounds bounds, uint traits, ulong cells,
                                         ulong marks) {
    bounds.traits = traits & ~((state->blind_spaces >> (traits & CLSAN_SPACE) & 1) * CLSAN_HAS_MARKS);
    bounds.cells = cells;
    bounds.marks = marks;
    return bounds;
}

// Either shadow may be null. They are those of the root, in which the object starts at `offset`.
CLSAN_INLINE clsan_bounds clsan_in_global(__private clsan_state *state, clsan_bounds bounds, __global ulong *cells,
                                          __global uchar *marks, ulong offset) {
    return clsan_shadowed(state, bounds, (cells != 0) * CLSAN_HAS_CELLS | (marks != 0) * CLSAN_HAS_MARKS,
                          (size_t)cells + offset * CLSAN_CELL_BYTES_PER_BYTE, (size_t)marks + offset);
}

// A group's shadow has the cells of all its local memory, and then the marks.
CLSAN_INLINE clsan_bounds clsan_in_local(__private clsan_state *state, clsan_bounds bounds, ulong offset) {
    return clsan_shadowed(state, bounds, CLSAN_LOCAL | CLSAN_HAS_CELLS | CLSAN_HAS_MARKS,
                          state->local_shadow + offset * CLSAN_CELL_BYTES_PER_BYTE,
                          state->local_shadow + state->local_size * CLSAN_CELL_BYTES_PER_BYTE + offset);
}

CLSAN_INLINE clsan_bounds clsan_in_private(__private clsan_state *state, clsan_bounds bounds, __private void *marks) {
    return clsan_shadowed(state, bounds, CLSAN_PRIVATE | CLSAN_HAS_MARKS, 0, (size_t)marks);
}

#define clsan_local_room(size) (((size) + 15) / 16 * 16)

#if __OPENCL_C_VERSION__ >= 200
#define clsan_full_local_size get_enqueued_local_size
#else
#define clsan_full_local_size get_local_size
#endif

// A work-item's id has its group's number above `item_bits`. If the launch was given too few, groups share them.
CLSAN_INLINE void clsan_begin(__private clsan_state *state, uint first_id, uint id_count, __global uint *handovers) {
    uint width = clsan_full_local_size(0), height = clsan_full_local_size(1), depth = clsan_full_local_size(2);
    state->item_bits = 32 - clz(width * height * depth - 1);
    state->first_id = first_id;
    state->id_count = id_count;
    state->id = clsan_group() % max(id_count >> state->item_bits, 1u) << state->item_bits |
                (uint)((get_local_id(2) * height + get_local_id(1)) * width + get_local_id(0));
    state->shape = (width - 1) | (ulong)(height - 1) << 13 | (ulong)(depth - 1) << 26;
    state->item = clsan_item();
    state->rank = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    state->group_size = get_local_size(2) * get_local_size(1) * get_local_size(0);
    state->handovers = handovers;
}

CLSAN_APART void clsan_clear(CLSAN_LOCAL_SHADOW uint4 *shadow, uint size, uint rank, uint group_size) {
    uint cells = size * CLSAN_CELL_BYTES_PER_BYTE / sizeof(uint4), all = cells + size / sizeof(uint4);
    for (uint i = rank; i < all; i += group_size)
        shadow[i] = i < cells ? 0 : CLSAN_MARK_UNSET * 0x01010101u;
}

#if CLSAN_SPILLS
#define CLSAN_LOCAL_SHADOW_FENCE CLK_GLOBAL_MEM_FENCE
#else
#define CLSAN_LOCAL_SHADOW_FENCE CLK_LOCAL_MEM_FENCE
#endif

// A barrier has to follow.
CLSAN_INLINE void clsan_begin_local(__private clsan_state *state, CLSAN_LOCAL_SHADOW uint4 *shadow, uint size) {
#if CLSAN_SPILLS
    shadow += (ulong)clsan_group() * (size * (CLSAN_CELL_BYTES_PER_BYTE + 1) / sizeof(uint4));
#endif
    state->local_shadow = (size_t)shadow;
    state->local_size = size;
    clsan_clear(shadow, size, state->rank, state->group_size);
}

// Returns the record of one kind for a line if this is the first work-item to ask for it, and otherwise null.
CLSAN_INLINE __global clsan_miss *clsan_claim(__private clsan_state *state, uint kind, uint place, uint object, uint detail) {
    volatile __global clsan_miss *miss = &state->report->misses[CLSAN_LINE(place)][kind];
    uint tag = clsan_tag(state->launch, place, object, detail);
    return miss->tag || atomic_cmpxchg(&miss->tag, 0u, tag) ? 0 : (__global clsan_miss *)miss;
}

#endif

