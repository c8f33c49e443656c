// Values that nothing has set. Copies and arithmetic carry a value's taint along, and a use reports it.
#if CLSAN_FULL

// A value of over 64 bytes has a bit for each unit of several, which is set only if all of them are unset.
typedef struct {
    ulong bytes;
    uint origin; // 0 if it is clean, or twice 1 more than the number of the object whose memory it was; see the next
} clsan_taint;

// The value is a plain copy of local or global memory, such as a halo, and so may be stored in a buffer.
#define CLSAN_ONLY_COPIED 1u
#define CLSAN_ORIGIN(object) (2 * ((object) + 1))
#define CLSAN_ONES(count) (ULONG_MAX >> (64 - (count)))
// Any other mark is an origin, which only this launch can make sense of. This one stands for those that do not fit.
#define CLSAN_MARK_FOREIGN 254u

CLSAN_INLINE clsan_taint clsan_tainted(ulong bytes, uint origin) {
    clsan_taint taint = {bytes, origin & -(uint)(bytes != 0)};
    return taint;
}

#define clsan_clean() clsan_tainted(0, 0)
#define clsan_given_taint(index) clsan_clean()

CLSAN_INLINE clsan_taint clsan_taint_of(int takes_first, clsan_taint first, clsan_taint second) {
    ulong mask = CLSAN_MASK(takes_first);
    clsan_taint taint = {CLSAN_CHOOSE(mask, first.bytes, second.bytes), (uint)CLSAN_CHOOSE(mask, first.origin, second.origin)};
    return taint;
}

CLSAN_INLINE clsan_taint clsan_in_any(clsan_taint first, clsan_taint second) {
    clsan_taint taint = {first.bytes | second.bytes, max(first.origin, second.origin)};
    return taint;
}

CLSAN_INLINE clsan_taint clsan_in_both(clsan_taint first, clsan_taint second) {
    return clsan_tainted(first.bytes & second.bytes, first.origin);
}

CLSAN_INLINE clsan_taint clsan_part(clsan_taint taint, uint from, uint size, uint to) {
    return clsan_tainted((taint.bytes >> from & CLSAN_ONES(size)) << to, taint.origin);
}

// Of a number that is worked out from it.
CLSAN_INLINE clsan_taint clsan_computed(clsan_taint taint) {
    clsan_taint result = {CLSAN_MASK(taint.origin != 0), taint.origin & ~CLSAN_ONLY_COPIED};
    return result;
}

CLSAN_INLINE clsan_taint clsan_computed_by_lane(clsan_taint taint) {
    taint.origin &= ~CLSAN_ONLY_COPIED;
    return taint;
}

// Clean unless all of those bytes are unset.
CLSAN_INLINE clsan_taint clsan_if_all(clsan_taint taint, ulong bytes) {
    return clsan_tainted(taint.bytes & CLSAN_MASK((taint.bytes & bytes) == bytes), taint.origin);
}

// Without a loop, which would be a branch. A selector is four bits, and the first is lowest.
#define CLSAN_FOUR_LANES(step, i) step(i) step(i + 1) step(i + 2) step(i + 3)
#define CLSAN_ALL_LANES(step) CLSAN_FOUR_LANES(step, 0) CLSAN_FOUR_LANES(step, 4) CLSAN_FOUR_LANES(step, 8) CLSAN_FOUR_LANES(step, 12)
#define CLSAN_SELECTED(i) (selectors >> 4 * (i) & 15)

// The selected lanes, each tainted as a whole if any of it is.
CLSAN_INLINE clsan_taint clsan_lanes(clsan_taint taint, uint from_size, uint to_size, uint count, ulong selectors) {
    ulong bytes = 0;
#define CLSAN_STEP(i) \
    bytes |= (CLSAN_MASK(((i) < count) & ((taint.bytes >> CLSAN_SELECTED(i) * from_size & CLSAN_ONES(from_size)) != 0)) & \
              CLSAN_ONES(to_size)) << (i) * to_size;
    CLSAN_ALL_LANES(CLSAN_STEP)
#undef CLSAN_STEP
    return clsan_tainted(bytes, taint.origin);
}

// A vector after a store to the selected lanes.
CLSAN_INLINE clsan_taint clsan_merged(clsan_taint whole, clsan_taint part, uint size, uint count, ulong selectors) {
    ulong bytes = 0, replaced = 0;
#define CLSAN_STEP(i) \
    replaced |= (CLSAN_MASK((i) < count) & CLSAN_ONES(size)) << CLSAN_SELECTED(i) * size; \
    bytes |= (CLSAN_MASK((i) < count) & CLSAN_ONES(size) & part.bytes >> (i) * size) << CLSAN_SELECTED(i) * size;
    CLSAN_ALL_LANES(CLSAN_STEP)
#undef CLSAN_STEP
    return clsan_in_any(clsan_tainted(bytes, part.origin), clsan_tainted(whole.bytes & ~replaced, whole.origin));
}

// A record's offset and size say where the work-item last read unset bytes, if those had the same origin.
CLSAN_INLINE void clsan_check_use(__private clsan_state *state, clsan_taint taint, uint subject, uint place) {
    if (__builtin_expect(!taint.origin, 1))
        return;
    ulong read = state->unset_read >> 44 == taint.origin / 2 ? state->unset_read : 0;
    clsan_note(state, CLSAN_UNSET, place, subject, 0, read, taint.origin / 2 - 1, 0);
}

CLSAN_RARE clsan_taint clsan_read_marks(ulong marks, uint size, uint space, uint object) {
    uint unit = (size + 63) / 64, origin = 0;
    ulong bytes = CLSAN_ONES((size + unit - 1) / unit);
    for (uint i = size; i--;) {
        uint mark = clsan_load_uchar(space, marks + i);
        if (!mark)
            bytes &= ~(1ul << i / unit);
        else if (mark == CLSAN_MARK_UNSET)
            origin = CLSAN_ORIGIN(object) + (space != CLSAN_PRIVATE) * CLSAN_ONLY_COPIED;
        else
            origin = mark >= CLSAN_MARK_FOREIGN ? CLSAN_ORIGIN(object) + mark % 2 : mark;
    }
    return clsan_tainted(bytes, origin);
}

CLSAN_RARE void clsan_write_marks(ulong marks, uint size, uint space, ulong bytes, uint mark) {
    for (uint i = 0, unit = (size + 63) / 64; i < size; i++)
        clsan_store_uchar(space, marks + i, bytes >> i / unit & 1 ? mark : 0);
}

CLSAN_INLINE bool clsan_is_in_words(clsan_spot spot) { return spot.is_aligned && spot.size >= CLSAN_GRANULE; }

// struct unset_read in shim/tools/instrument/report_format.h
CLSAN_INLINE ulong clsan_unset_read(clsan_spot spot, clsan_taint taint, uint place) {
    ulong offset = spot.offset + (spot.size <= 64) * (63 - clz(taint.bytes & -taint.bytes));
    return (taint.origin / 2 == spot.object + 1 ? min(offset, (ulong)UINT_MAX) : UINT_MAX) |
           (ulong)min(CLSAN_LINE(place), 0xfffu) << 32 | (ulong)(taint.origin / 2) << 44;
}

CLSAN_INLINE clsan_taint clsan_check_marks(__private clsan_state *state, clsan_spot spot, uint place) {
    if (!spot.is_there)
        return clsan_clean();
    uint any = 0;
    for (uint i = 0; i < spot.size; i += clsan_is_in_words(spot) ? 4 : 1)
        any |= clsan_is_in_words(spot) ? clsan_load_uint(spot.space, spot.shadow + spot.offset + i)
                                       : clsan_load_uchar(spot.space, spot.shadow + spot.offset + i);
    if (__builtin_expect(!any, 1))
        return clsan_clean();
    clsan_taint taint = clsan_read_marks(spot.shadow + spot.offset, spot.size, spot.space, spot.object);
    if (state->unset_read >> 44 != taint.origin / 2 || spot.space == CLSAN_GLOBAL || taint.origin & CLSAN_ONLY_COPIED)
        state->unset_read = clsan_unset_read(spot, taint, place);
    return taint;
}

CLSAN_INLINE void clsan_check_mark(clsan_spot spot, clsan_taint taint) {
    ulong marks = spot.shadow + spot.offset, all = CLSAN_ONES(min(spot.size, 64u));
    if (!spot.is_there)
        return;
    uint mark = spot.space == CLSAN_GLOBAL ? min(taint.origin, (uint)CLSAN_MARK_UNSET)
                                           : min(taint.origin, CLSAN_MARK_FOREIGN + taint.origin % 2);
    if (__builtin_expect(taint.origin && (taint.bytes & all) != all, 0))
        return clsan_write_marks(marks, spot.size, spot.space, taint.bytes, mark);
    for (uint i = 0; i < spot.size; i += clsan_is_in_words(spot) ? 4 : 1)
        clsan_is_in_words(spot) ? clsan_store_uint(spot.space, marks + i, mark * 0x01010101u) : clsan_store_uchar(spot.space, marks + i, mark);
}

// An atomic uses what it changes. Once that is reported, the result counts as set.
CLSAN_INLINE void clsan_check_use_at(__private clsan_state *state, clsan_spot spot, uint subject, uint place) {
    clsan_taint taint = clsan_check_marks(state, spot, place);
    clsan_check_use(state, taint, subject, place);
    if (taint.origin)
        clsan_check_mark(spot, clsan_clean());
}

// A number that leaves for a buffer is used, unless it is only a copy or some of its `bytes` are set. Returns what is
// left of its taint.
CLSAN_INLINE clsan_taint clsan_check_leaving(__private clsan_state *state, clsan_taint taint, bool is_global, ulong bytes,
                                             uint subject, uint place) {
    if (__builtin_expect(!taint.origin || !is_global || taint.origin & CLSAN_ONLY_COPIED || (taint.bytes & bytes) != bytes, 1))
        return taint;
    clsan_check_use(state, taint, subject, place);
    return clsan_clean();
}

CLSAN_STEERED(void, steer, use, (__private clsan_state *state, clsan_taint taint, uint subject, uint place), (state, taint, subject, place))
CLSAN_STEERED(clsan_taint, steer, leaving,
              (__private clsan_state *state, clsan_taint taint, bool is_global, ulong bytes, uint subject, uint place),
              (state, taint, is_global, bytes, subject, place))
CLSAN_STEERED(clsan_taint, any, marks, (__private clsan_state *state, CLSAN_SPOT_PARAMETERS, uint place), (state, CLSAN_ANY, place))
CLSAN_STEERED(clsan_taint, word, marks, (__private clsan_state *state, CLSAN_SPOT_PARAMETERS, uint place), (state, CLSAN_WORD, place))
CLSAN_STEERED(void, any, mark, (CLSAN_SPOT_PARAMETERS, clsan_taint taint), (CLSAN_ANY, taint))
CLSAN_STEERED(void, word, mark, (CLSAN_SPOT_PARAMETERS, clsan_taint taint), (CLSAN_WORD, taint))
CLSAN_STEERED(void, any, use_at, (__private clsan_state *state, CLSAN_SPOT_PARAMETERS, uint subject, uint place), (state, CLSAN_ANY, subject, place))

#define clsan_steer_use_at(state, spot, subject, place) clsan_any_use_at(state, CLSAN_SPOT_ARGUMENTS(spot), subject, place)

CLSAN_INLINE clsan_taint clsan_steer_marks(__private clsan_state *state, clsan_spot spot, uint place) {
    return CLSAN_IS_WORD(spot) ? clsan_word_marks(state, CLSAN_SPOT_ARGUMENTS(spot), place)
                               : clsan_any_marks(state, CLSAN_SPOT_ARGUMENTS(spot), place);
}

CLSAN_INLINE void clsan_steer_mark(clsan_spot spot, clsan_taint taint) {
    CLSAN_IS_WORD(spot) ? clsan_word_mark(CLSAN_SPOT_ARGUMENTS(spot), taint) : clsan_any_mark(CLSAN_SPOT_ARGUMENTS(spot), taint);
}

// The spots are the first elements. Each side's stride is in elements.
CLSAN_APART void clsan_copy_marks(__private clsan_state *state, clsan_spot to, ulong to_stride, clsan_spot from,
                                  ulong from_stride, ulong count, uint subject, uint place, uint rank, uint group_size) {
    ulong to_first = to.offset, from_first = from.offset;
    for (ulong i = rank; i < count; i += group_size) {
        to.offset = to_first + i * to_stride * to.size;
        from.offset = from_first + i * from_stride * to.size;
        clsan_check_mark(to, clsan_check_leaving(state, clsan_check_marks(state, from, place), to.space == CLSAN_GLOBAL,
                                                 CLSAN_ONES(min(to.size, 64u)), subject, place));
    }
}

#endif

