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
    clsan_note(state, CLSAN_UNSET, place, subject, 0, taint.offset, taint.origin / 2, 0);
    return true;
}

CLSAN_RARE clsan_taint clsan_read_marks(ulong shadow, ulong offset, uint size, uint space, uint object) {
    uint unit = (size + 63) / 64;
    clsan_taint taint = clsan_tainted(CLSAN_ONES((size + unit - 1) / unit), 0, 0);
    for (uint i = size; i--;) {
        uint mark = clsan_load_uchar(space, shadow + offset + i);
        if (!mark)
            taint.bytes &= ~(1ul << i / unit);
        else if (mark == CLSAN_MARK_UNSET)
            taint = clsan_tainted(taint.bytes, 2 * object + (space == CLSAN_PRIVATE), min(offset + i, (ulong)CLSAN_NO_OFFSET));
        else
            taint = clsan_tainted(taint.bytes, mark - CLSAN_MARK_COPIED, CLSAN_NO_OFFSET);
    }
    return taint;
}

CLSAN_RARE void clsan_write_marks(ulong marks, uint size, uint space, ulong bytes, uint mark) {
    for (uint i = 0, unit = (size + 63) / 64; i < size; i++)
        clsan_store_uchar(space, marks + i, bytes >> i / unit & 1 ? mark : 0);
}

CLSAN_INLINE bool clsan_is_in_words(clsan_spot spot) { return spot.is_aligned && spot.size >= CLSAN_GRANULE; }

CLSAN_INLINE clsan_taint clsan_check_marks(clsan_spot spot) {
    if (!spot.is_there)
        return clsan_clean();
    uint any = 0;
    for (uint i = 0; i < spot.size; i += clsan_is_in_words(spot) ? 4 : 1)
        any |= clsan_is_in_words(spot) ? clsan_load_uint(spot.space, spot.shadow + spot.offset + i)
                                       : clsan_load_uchar(spot.space, spot.shadow + spot.offset + i);
    return __builtin_expect(!any, 1) ? clsan_clean() : clsan_read_marks(spot.shadow, spot.offset, spot.size, spot.space, spot.object);
}

CLSAN_INLINE void clsan_check_mark(clsan_spot spot, clsan_taint taint) {
    ulong marks = spot.shadow + spot.offset, all = CLSAN_ONES(min(spot.size, 64u));
    if (!spot.is_there)
        return;
    bool keeps_origin = spot.space != CLSAN_GLOBAL && taint.origin + CLSAN_MARK_COPIED <= UCHAR_MAX && taint.origin / 2 != spot.object;
    uint mark = !taint.bytes ? 0 : keeps_origin ? taint.origin + CLSAN_MARK_COPIED : CLSAN_MARK_UNSET;
    if (__builtin_expect(taint.bytes && (taint.bytes & all) != all, 0))
        return clsan_write_marks(marks, spot.size, spot.space, taint.bytes, mark);
    for (uint i = 0; i < spot.size; i += clsan_is_in_words(spot) ? 4 : 1)
        clsan_is_in_words(spot) ? clsan_store_uint(spot.space, marks + i, mark * 0x01010101u) : clsan_store_uchar(spot.space, marks + i, mark);
}

// A use of memory, which counts as set once that has been reported.
CLSAN_INLINE void clsan_check_use_at(__private clsan_state *state, clsan_spot spot, ulong used, ulong needed, uint subject, uint place) {
    clsan_taint taint = clsan_check_marks(spot);
    taint.bytes &= used;
    if (clsan_check_use(state, taint, needed, subject, place))
        clsan_check_mark(spot, clsan_clean());
}

CLSAN_STEERED(bool, steer, use, (__private clsan_state *state, clsan_taint taint, ulong needed, uint subject, uint place),
              (state, taint, needed, subject, place))
CLSAN_STEERED(clsan_taint, any, marks, (clsan_spot spot), (spot))
CLSAN_STEERED(clsan_taint, word, marks, (CLSAN_WORD_PARAMETERS), (CLSAN_WORD))
CLSAN_STEERED(void, any, mark, (clsan_spot spot, clsan_taint taint), (spot, taint))
CLSAN_STEERED(void, word, mark, (CLSAN_WORD_PARAMETERS, clsan_taint taint), (CLSAN_WORD, taint))
CLSAN_STEERED(void, word, use_at, (__private clsan_state *state, CLSAN_WORD_PARAMETERS, uint subject, uint place),
              (state, CLSAN_WORD, 15, 0, subject, place))
CLSAN_STEERED(void, any, use_at,
              (__private clsan_state *state, clsan_spot spot, ulong used, ulong needed, uint subject, uint place),
              (state, spot, used, needed, subject, place))

CLSAN_INLINE clsan_taint clsan_steer_marks(clsan_spot spot) {
    return CLSAN_IS_WORD(spot) ? clsan_word_marks(CLSAN_WORD_ARGUMENTS(spot)) : clsan_any_marks(spot);
}

CLSAN_INLINE void clsan_steer_use_at(__private clsan_state *state, clsan_spot spot, ulong used, ulong needed, uint subject, uint place) {
    if (CLSAN_IS_WORD(spot) && used == 15 && !needed)
        clsan_word_use_at(state, CLSAN_WORD_ARGUMENTS(spot), subject, place);
    else
        clsan_any_use_at(state, spot, used, needed, subject, place);
}

CLSAN_INLINE void clsan_steer_mark(clsan_spot spot, clsan_taint taint) {
    CLSAN_IS_WORD(spot) ? clsan_word_mark(CLSAN_WORD_ARGUMENTS(spot), taint) : clsan_any_mark(spot, taint);
}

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
CLSAN_APART void clsan_copy_marks(clsan_spot to, ulong to_stride, clsan_spot from,
                                  ulong from_stride, ulong count, uint rank, uint group_size) {
    ulong to_first = to.offset, from_first = from.offset;
    for (ulong i = rank; to.is_there && i < count; i += group_size) {
        to.offset = to_first + i * to_stride * to.size;
        from.offset = from_first + i * from_stride * to.size;
        clsan_check_mark(to, clsan_check_marks(from));
    }
}

#endif

