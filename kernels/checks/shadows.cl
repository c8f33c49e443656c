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

#define CLSAN_LAST_ID 0x3ffffffu
#define CLSAN_GRANULE 4
#define CLSAN_CELL_BYTES_PER_BYTE 4
#define CLSAN_MARK_UNSET 1

#if CLSAN_FRAGILE
#define CLSAN_IS_LOCAL(space) false
#else
#define CLSAN_IS_LOCAL(space) (space == CLSAN_LOCAL)
#endif

#define CLSAN_ACCESSORS(type) \
    CLSAN_INLINE type clsan_load_##type(uint space, ulong address) { \
        return CLSAN_IS_LOCAL(space)    ? *(volatile CLSAN_LOCAL_SHADOW type *)(size_t)address \
               : space == CLSAN_PRIVATE ? *(__private type *)(size_t)address \
                                        : *(volatile __global type *)(size_t)address; \
    } \
    CLSAN_INLINE void clsan_store_##type(uint space, ulong address, type value) { \
        if (CLSAN_IS_LOCAL(space)) \
            *(volatile CLSAN_LOCAL_SHADOW type *)(size_t)address = value; \
        else if (space == CLSAN_PRIVATE) \
            *(__private type *)(size_t)address = value; \
        else \
            *(volatile __global type *)(size_t)address = value; \
    }

CLSAN_ACCESSORS(uchar)
CLSAN_ACCESSORS(uint)
CLSAN_ACCESSORS(ulong)

// Gives a function named clsan_check_NAME a form for use among barriers.
#define CLSAN_STEERED(type, style, name, parameters, arguments) \
    CLSAN_APART type clsan_##style##_##name parameters { return clsan_check_##name arguments; }

// The bytes of an access, in one of the shadows.
typedef struct {
    ulong shadow, offset; // the first is that of the object's start
    uint size, space, object;
    bool is_aligned; // to granules, or it lies inside one
    bool is_there;
} clsan_spot;

// `space` is CLSAN_SPACE for a generic pointer.
CLSAN_INLINE clsan_spot clsan_spot_in(uint which, uint space, ulong address, uint size, uint alignment, clsan_bounds bounds) {
    uint step = min(size, (uint)CLSAN_GRANULE);
    bool is_aligned = (alignment >= step) & (size % step == 0) & (size != 3);
    ulong offset = address - bounds.start;
    clsan_spot spot = {CLSAN_CHOOSE(CLSAN_MASK(which == CLSAN_HAS_CELLS), bounds.cells, bounds.marks), offset, size,
                       (uint)CLSAN_CHOOSE(CLSAN_MASK(space == CLSAN_SPACE), bounds.traits & CLSAN_SPACE, space),
                       bounds.object, is_aligned,
                       ((bounds.traits & which) != 0) & !clsan_is_outside(address, size, bounds) & !(offset & (step - 1) & CLSAN_MASK(is_aligned))};
    return spot;
}

// A function apart takes its spot in registers: PoCL gives each work-item of a group its own room for any that is passed
// in memory. Most accesses are of one aligned word, so there is a form for that.
#define CLSAN_SPOT_PARAMETERS ulong shadow, ulong offset, ulong rest
#define CLSAN_SPOT_ARGUMENTS(spot) \
    (spot).shadow, (spot).offset, \
        (spot).is_there | (spot).is_aligned << 1 | (spot).space << 2 | (spot).object << 4 | (ulong)(spot).size << 32
#define CLSAN_ANY ((clsan_spot){shadow, offset, rest >> 32, rest >> 2 & 3, (uint)rest >> 4, rest & 2, rest & 1})
#define CLSAN_WORD ((clsan_spot){shadow, offset, CLSAN_GRANULE, rest >> 2 & 1, (uint)rest >> 4, true, rest & 1})
#if CLSAN_FRAGILE
#define CLSAN_IS_WORD(spot) ((spot).is_aligned && (spot).size == CLSAN_GRANULE && (spot).space != CLSAN_PRIVATE)
#else
#define CLSAN_IS_WORD(spot) false
#endif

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

// For one that the kernel only reads. It has cells only if another argument writes there, which needs this option.
#if CLSAN_ALIASED
#define clsan_if_aliased(cells) cells
#else
#define clsan_if_aliased(cells) 0
#endif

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

CLSAN_INLINE ulong clsan_shape(void) {
    return (clsan_full_local_size(0) - 1) | (ulong)(clsan_full_local_size(1) - 1) << 13 | (ulong)(clsan_full_local_size(2) - 1) << 26;
}

// A function apart cannot ask for it.
#if CLSAN_FRAGILE
#define CLSAN_SHAPE(state) (state)->shape
#else
#define CLSAN_SHAPE(state) clsan_shape()
#endif

// A work-item's id has its group's number above `item_bits`. If the launch was given too few, groups share them.
CLSAN_INLINE void clsan_begin(__private clsan_state *state, uint first_id, uint id_count, __global uint *handovers) {
    uint width = clsan_full_local_size(0), height = clsan_full_local_size(1), depth = clsan_full_local_size(2);
    state->item_bits = 32 - clz(width * height * depth - 1);
    state->first_id = first_id;
    state->id_count = id_count;
    state->id = min(clsan_group() & CLSAN_LAST_ID >> state->item_bits, (id_count >> state->item_bits) - 1) << state->item_bits |
                (((uint)get_local_id(2) * height + (uint)get_local_id(1)) * width + (uint)get_local_id(0));
#if CLSAN_FRAGILE
    state->shape = clsan_shape();
#endif
    state->handovers = handovers;
    state->stamp = state->waits = state->waited = state->ordered = state->fenced = state->sub_group_size = 0;
    state->stored = state->unset_read = 0;
    state->has_acquired = state->has_met_infinity = false;
#if CLSAN_NEEDS_STACK
    // llvmpipe crashes on an access to private memory, even one that is never reached, in a kernel that has none.
    volatile uint stack[2];
    stack[first_id % 2] = 0;
    state->first_id += stack[first_id % 2];
#endif
}

// Two arguments: the work-item's number in its group, and how many that has.
#define CLSAN_SHARE \
    (uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)), \
        (uint)(get_local_size(2) * get_local_size(1) * get_local_size(0))

// Likewise for an asynchronous copy. PoCL has the first work-item do all of it, and no barrier where that is awaited.
#if CLSAN_FRAGILE
#define CLSAN_SHARE_OF_COPY -(uint)((get_local_id(0) | get_local_id(1) | get_local_id(2)) != 0), 1
#define clsan_finish_copies() (void)0
#else
#define CLSAN_SHARE_OF_COPY CLSAN_SHARE
#define clsan_finish_copies() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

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
    clsan_clear(shadow, size, CLSAN_SHARE);
}

// Who makes a record: a struct miss's `item`, under kernels=full.
#define CLSAN_WITNESS(state, kind) ((state)->id | (kind) << 26 | CLSAN_SHAPE(state) << 28)

// Only the first of each kind for a line is kept.
CLSAN_RARE void clsan_record_first(__global clsan_miss *miss, uint tag, ulong offset, ulong size, ulong witness) {
    if (*(volatile __global uint *)&miss->tag || atomic_cmpxchg(&miss->tag, 0u, tag))
        return;
    miss->offset = offset;
    miss->size = size;
    miss->item = witness;
}

CLSAN_INLINE void clsan_note(__private clsan_state *state, uint kind, uint place, uint object, uint detail, ulong offset,
                             ulong size, uint access_kind) {
    clsan_record_first(&state->report->misses[CLSAN_LINE(place)][kind], clsan_tag(state->launch, place, object, detail),
                       offset, size, CLSAN_WITNESS(state, access_kind));
}

#endif

