// Values that nothing has set. A copy carries a value's taint along, and a use reports it.
#if CLSAN_FULL

// A value of over 64 bytes has a bit for each unit of several, which is set only if all of them are unset.
typedef struct {
    ulong bytes;
    uint origin; // twice the number of the object whose memory it was, and 1 more if that is private
    uint offset; // in that
} clsan_taint;

#define CLSAN_NO_OFFSET UINT_MAX
#define CLSAN_ONES(count) (ULONG_MAX >> (64 - (count)))
// A mark from here up has the origin of what was copied to its byte. Only this launch can make sense of that.
#define CLSAN_MARK_COPIED 2

CLSAN_INLINE clsan_taint clsan_tainted(ulong bytes, uint origin, uint offset) {
    clsan_taint taint = {bytes, origin, offset};
    return taint;
}

#define clsan_clean() clsan_tainted(0, 0, 0)
#define clsan_given_taint(index) clsan_clean()

CLSAN_INLINE clsan_taint clsan_taint_of(int takes_first, clsan_taint first, clsan_taint second) {
    ulong mask = CLSAN_MASK(takes_first);
    return clsan_tainted(CLSAN_CHOOSE(mask, first.bytes, second.bytes), (uint)CLSAN_CHOOSE(mask, first.origin, second.origin),
                         (uint)CLSAN_CHOOSE(mask, first.offset, second.offset));
}

CLSAN_INLINE clsan_taint clsan_in_any(clsan_taint first, clsan_taint second) {
    clsan_taint taint = clsan_taint_of(first.bytes != 0, first, second);
    taint.bytes = first.bytes | second.bytes;
    return taint;
}

CLSAN_INLINE clsan_taint clsan_in_both(clsan_taint first, clsan_taint second) {
    first.bytes &= second.bytes;
    return first;
}

CLSAN_INLINE clsan_taint clsan_part(clsan_taint taint, uint from, uint size, uint to) {
    taint.bytes = (taint.bytes >> from & CLSAN_ONES(size)) << to;
    return taint;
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
    taint.bytes = bytes;
    return taint;
}

// A vector after a store to the selected lanes.
CLSAN_INLINE clsan_taint clsan_merged(clsan_taint whole, clsan_taint part, uint size, uint count, ulong selectors) {
    ulong bytes = 0, replaced = 0;
#define CLSAN_STEP(i) \
    replaced |= (CLSAN_MASK((i) < count) & CLSAN_ONES(size)) << CLSAN_SELECTED(i) * size; \
    bytes |= (CLSAN_MASK((i) < count) & CLSAN_ONES(size) & part.bytes >> (i) * size) << CLSAN_SELECTED(i) * size;
    CLSAN_ALL_LANES(CLSAN_STEP)
#undef CLSAN_STEP
    whole.bytes &= ~replaced;
    part.bytes = bytes;
    return clsan_in_any(part, whole);
}

// With `needed` other than 0, only if all of those bytes are unset. Returns whether it has been reported.
CLSAN_INLINE bool clsan_check_use(__private clsan_state *state, clsan_taint taint, ulong needed, uint subject, uint place) {
    if (__builtin_expect(!taint.bytes || (taint.bytes & needed) != needed, 1))
        return false;
    __global clsan_miss *miss = clsan_claim(state, CLSAN_UNSET, place, subject, 0);
    if (miss) {
        miss->offset = taint.offset;
        miss->size = taint.origin / 2;
        miss->item = state->item;
    }
    return true;
}

CLSAN_INLINE bool clsan_is_in_words(clsan_spot spot) { return (spot.offset | spot.size) % 4 == 0; }

// `size` is the spot's, if that has one.
CLSAN_INLINE clsan_taint clsan_check_marks(clsan_spot spot, uint size) {
    ulong marks = spot.shadow + spot.offset;
    if (!spot.size)
        return clsan_clean();
    uint any = 0;
    if (clsan_is_in_words(spot))
        for (uint i = 0; i < size; i += 4)
            any |= clsan_load_uint(spot.space, marks + i);
    else
        for (uint i = 0; i < size; i++)
            any |= clsan_load_uchar(spot.space, marks + i);
    if (__builtin_expect(!any, 1))
        return clsan_clean();
    uint unit = (size + 63) / 64;
    clsan_taint taint = clsan_tainted(CLSAN_ONES((size + unit - 1) / unit), 0, 0);
    for (uint i = size; i--;) {
        uint mark = clsan_load_uchar(spot.space, marks + i);
        if (!mark)
            taint.bytes &= ~(1ul << i / unit);
        else if (mark == CLSAN_MARK_UNSET)
            taint = clsan_tainted(taint.bytes, 2 * spot.object + (spot.space == CLSAN_PRIVATE), min(spot.offset + i, (ulong)CLSAN_NO_OFFSET));
        else
            taint = clsan_tainted(taint.bytes, mark - CLSAN_MARK_COPIED, CLSAN_NO_OFFSET);
    }
    return taint;
}

// The taint is that of a value of `size` bytes.
CLSAN_INLINE void clsan_check_mark(clsan_spot spot, uint size, clsan_taint taint) {
    ulong marks = spot.shadow + spot.offset;
    if (!spot.size)
        return;
    if (__builtin_expect(!taint.bytes && clsan_is_in_words(spot), 1)) {
        for (uint i = 0; i < size; i += 4)
            clsan_store_uint(spot.space, marks + i, 0);
        return;
    }
    bool keeps_origin = spot.space != CLSAN_GLOBAL && taint.origin + CLSAN_MARK_COPIED <= UCHAR_MAX && taint.origin / 2 != spot.object;
    uint unit = (size + 63) / 64, mark = keeps_origin ? taint.origin + CLSAN_MARK_COPIED : CLSAN_MARK_UNSET;
    for (uint i = 0; i < size; i++)
        clsan_store_uchar(spot.space, marks + i, taint.bytes >> i / unit & 1 ? mark : 0);
}

// An update or an atomic uses what it changes. Once that is reported, the result counts as set.
CLSAN_INLINE void clsan_check_update(__private clsan_state *state, clsan_spot spot, uint size, ulong used, ulong needed,
                                     uint subject, uint place) {
    clsan_taint taint = clsan_check_marks(spot, size);
    taint.bytes &= used;
    if (clsan_check_use(state, taint, needed, subject, place))
        clsan_check_mark(spot, size, clsan_clean());
}

CLSAN_STEERED(bool, use, (__private clsan_state *state, clsan_taint taint, ulong needed, uint subject, uint place),
              (state, taint, needed, subject, place))
CLSAN_STEERED(clsan_taint, marks, (clsan_spot spot, uint size), (spot, size))
CLSAN_STEERED(void, mark, (clsan_spot spot, uint size, clsan_taint taint), (spot, size, taint))
CLSAN_STEERED(void, update,
              (__private clsan_state *state, clsan_spot spot, uint size, ulong used, ulong needed, uint subject, uint place),
              (state, spot, size, used, needed, subject, place))

// What a number that leaves for global memory is judged by: a private variable has no halo to be copied.
CLSAN_INLINE clsan_taint clsan_if_private(clsan_taint taint, clsan_spot spot) {
    taint.bytes &= CLSAN_MASK((taint.origin & 1) & (spot.space == CLSAN_GLOBAL));
    return taint;
}

CLSAN_INLINE clsan_taint clsan_unless(bool is_reported, clsan_taint taint) {
    taint.bytes &= ~CLSAN_MASK(is_reported);
    return taint;
}

// The spots are the first elements. Each side's stride is in elements.
CLSAN_APART void clsan_copy_marks(__private clsan_state *state, clsan_spot to, ulong to_stride, clsan_spot from,
                                  ulong from_stride, ulong count) {
    ulong to_first = to.offset, from_first = from.offset;
    for (ulong i = state->rank; to.size && i < count; i += state->group_size) {
        to.offset = to_first + i * to_stride * to.size;
        from.offset = from_first + i * from_stride * to.size;
        clsan_check_mark(to, to.size, clsan_check_marks(from, to.size));
    }
}

#endif

