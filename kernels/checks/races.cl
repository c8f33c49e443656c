// Data races. A granule's first cell has its last plain store. The second has one of the accesses that may go on side
// by side: reads, or atomics. Whatever does not fit in a cell loses races, and never invents one.
#if CLSAN_FULL

// A cell, from its lowest bit; shim/tools/instrument/report_format.h has the same. The id is the launch's first plus
// the work-item's, so the cells of other launches need no clearing. The epoch counts barriers, and the turn counts the
// fences since the last, or for a copy the waits. Both stop at their largest value.
#define CLSAN_ID(cell) ((uint)(cell) & CLSAN_LAST_ID)
#define CLSAN_STAMP(cell) ((uint)((cell) >> 26) & 0x1fff)
#define CLSAN_TURN(stamp) ((stamp) & 7)
#define CLSAN_EPOCH(stamp) ((stamp) >> 3)
#define CLSAN_KIND(cell) ((uint)((cell) >> 39) & 3)
#define CLSAN_BYTES(cell) ((uint)((cell) >> 41) & 15)
#define CLSAN_CELL_LINE(cell) ((uint)((cell) >> 45) & CLSAN_NO_LINE)
#define CLSAN_EXTRA(cell) ((uint)((cell) >> 56))
#define CLSAN_WITH_BYTES(bytes) ((ulong)(bytes) << 41)
#define CLSAN_WITH_EXTRA(extra) ((ulong)(extra) << 56)
#define CLSAN_LAST_TURN 7u
#define CLSAN_LAST_EPOCH 1023u
#define CLSAN_NO_LINE 0x7ffu

#define CLSAN_PLAIN 0
#define CLSAN_ATOMIC 1
#define CLSAN_COMPARING 2 // a compare-exchange, which validates what a plain read has guessed
#define CLSAN_BY_GROUP 3  // an asynchronous copy

// A first cell's extra is a hash of the value, or this.
#define CLSAN_NO_VALUE 255
// A second cell's has these.
#define CLSAN_WRITING 1
#define CLSAN_MANY_ITEMS 2 // another of the group did the same, in the same epoch
#define CLSAN_MANY_GROUPS 4
#define CLSAN_MAY_HAVE_STORED 8 // the reader itself
#define CLSAN_MIXED 16          // its work-item has both read it plainly and changed it atomically

// enum race_cause
#define CLSAN_NO_BARRIER 1
#define CLSAN_WRONG_FENCE 2
#define CLSAN_OTHER_GROUP 3
#define CLSAN_NO_WAIT 4
#define CLSAN_SOME_ITEM 5
#define CLSAN_SOME_GROUP 6
#define CLSAN_NO_RELEASE 7

// Work-items in lock-step would all load a cell before any had stored it.
#if defined cl_khr_int64_base_atomics && !CLSAN_FRAGILE
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define CLSAN_SWAPS 1

// On NVIDIA, a store to a part of a sector that a load has brought in takes four times as long.
CLSAN_INLINE ulong clsan_peek(uint space, ulong address) {
    return space == CLSAN_LOCAL ? clsan_load_ulong(space, address) : atom_add((volatile __global ulong *)(size_t)address, 0ul);
}

CLSAN_INLINE ulong clsan_swap(uint space, ulong address, ulong cell) {
    return space == CLSAN_LOCAL ? atom_xchg((volatile CLSAN_LOCAL_SHADOW ulong *)(size_t)address, cell)
                                : atom_xchg((volatile __global ulong *)(size_t)address, cell);
}
#else
#define CLSAN_SWAPS 0
#define clsan_peek clsan_load_ulong

CLSAN_INLINE ulong clsan_swap(uint space, ulong address, ulong cell) {
    ulong old = clsan_load_ulong(space, address);
    clsan_store_ulong(space, address, cell);
    return old;
}
#endif

// Several values below are a stamp for global memory, and 16 bits higher one for local memory.
#define CLSAN_OF_SPACE(pair, space) ((pair) >> 16 * (space) & 0xffff)

CLSAN_INLINE uint clsan_with_stamp(uint pair, uint flags, uint stamp) {
    uint mask = (0xffffu & -(uint)((flags & CLK_GLOBAL_MEM_FENCE) != 0)) | (0xffff0000u & -(uint)((flags & CLK_LOCAL_MEM_FENCE) != 0));
    return (pair & ~mask) | (stamp * 0x10001 & mask);
}

// The table of hand-overs has two words for each id, and then three for each group.
#define CLSAN_FENCED 0   // the stamps below which a work-item's accesses have been followed by a fence
#define CLSAN_RELEASED 1 // and then by an atomic
#define CLSAN_GROUP_RELEASED 0 // the same for all of a group, by a barrier and an atomic
#define CLSAN_GROUP_SIGNALLED 1 // the stamp of the last barrier before an atomic
#define CLSAN_GROUP_ACQUIRED 2  // the complement of the first epoch in which an atomic's result was taken
#define CLSAN_OF_ITEM(state, id, word) ((volatile __global uint *)state->handovers)[2 * (ulong)(id) + word]
#define CLSAN_OF_GROUP(state, id, word) \
    ((volatile __global uint *)state->handovers)[2 * (ulong)state->id_count + 3 * (ulong)((id) >> state->item_bits) + word]

CLSAN_INLINE bool clsan_has_acquired(__private clsan_state *state) {
    return state->has_acquired ||
           (state->handovers && ~CLSAN_OF_GROUP(state, state->id, CLSAN_GROUP_ACQUIRED) < CLSAN_EPOCH(state->stamp));
}

CLSAN_INLINE bool clsan_was_handed_over(__private clsan_state *state, uint space, uint other, uint stamp, bool is_in_group) {
    bool is_fenced = stamp < CLSAN_OF_SPACE(CLSAN_OF_ITEM(state, other, CLSAN_FENCED), space);
    if (is_in_group && is_fenced && CLSAN_EPOCH(stamp) < CLSAN_EPOCH(state->stamp))
        return true;
    if (!clsan_has_acquired(state))
        return false;
    return stamp < CLSAN_OF_SPACE(CLSAN_OF_ITEM(state, other, CLSAN_RELEASED), space) ||
           (!is_in_group && (stamp < CLSAN_OF_GROUP(state, other, CLSAN_GROUP_RELEASED) ||
                             (is_fenced && stamp < CLSAN_OF_GROUP(state, other, CLSAN_GROUP_SIGNALLED))));
}

CLSAN_INLINE bool clsan_is_in_group(__private clsan_state *state, uint other) {
    return (other ^ state->id) >> state->item_bits == 0;
}

CLSAN_INLINE bool clsan_is_in_sub_group(__private clsan_state *state, uint other) {
    uint mask = (1u << state->item_bits) - 1;
    return state->sub_group_size && (other & mask) / state->sub_group_size == (state->id & mask) / state->sub_group_size;
}

// Why an earlier access is not ordered before this one, or 0. A read is over by any barrier, whatever that fences.
CLSAN_INLINE uint clsan_disorder(__private clsan_state *state, uint space, ulong earlier, ulong own, bool only_read) {
    uint other = CLSAN_ID(earlier) - state->first_id, stamp = CLSAN_STAMP(earlier);
    if (!CLSAN_BYTES(earlier & own) || other >= state->id_count)
        return 0;
    bool is_in_group = clsan_is_in_group(state, other), is_past_barrier = stamp < (state->stamp & ~CLSAN_LAST_TURN);
    if (is_in_group) {
        if (CLSAN_KIND(earlier) == CLSAN_BY_GROUP)
            return stamp < state->waited || CLSAN_TURN(stamp) == CLSAN_LAST_TURN || CLSAN_EPOCH(state->stamp) == CLSAN_LAST_EPOCH
                       ? 0 : CLSAN_NO_WAIT;
        if ((only_read ? is_past_barrier : stamp < CLSAN_OF_SPACE(state->ordered, space)) ||
            (other == state->id && (CLSAN_KIND(own) != CLSAN_BY_GROUP || !state->item_bits)) ||
            CLSAN_EPOCH(state->stamp) == CLSAN_LAST_EPOCH ||
            (clsan_is_in_sub_group(state, other) && (stamp != state->stamp || CLSAN_TURN(stamp) == CLSAN_LAST_TURN)))
            return 0;
    }
    if (state->handovers && clsan_was_handed_over(state, space, other, stamp, is_in_group))
        return 0;
    return is_in_group && is_past_barrier ? CLSAN_WRONG_FENCE
           : is_in_group                  ? CLSAN_NO_BARRIER
           : clsan_has_acquired(state)    ? CLSAN_NO_RELEASE
                                          : CLSAN_OTHER_GROUP;
}

// The same for a second cell, which may stand for others too. What has ordered those is not known.
CLSAN_INLINE uint clsan_disorder_of_many(__private clsan_state *state, uint space, ulong earlier, ulong own) {
    uint extra = CLSAN_EXTRA(earlier), cause = clsan_disorder(state, space, earlier, own, !(extra & CLSAN_WRITING));
    if (cause || !(extra & (CLSAN_MANY_ITEMS | CLSAN_MANY_GROUPS)) || state->handovers || !CLSAN_BYTES(earlier & own) ||
        CLSAN_ID(earlier) - state->first_id >= state->id_count)
        return cause;
    if (extra & CLSAN_MANY_GROUPS)
        return CLSAN_SOME_GROUP;
    bool is_same_epoch = CLSAN_EPOCH(CLSAN_STAMP(earlier)) == CLSAN_EPOCH(state->stamp);
    return is_same_epoch && CLSAN_EPOCH(state->stamp) != CLSAN_LAST_EPOCH && CLSAN_KIND(earlier) != CLSAN_BY_GROUP &&
                   !state->sub_group_size
               ? CLSAN_SOME_ITEM : 0;
}

// One whose reader may have stored the same value itself is doubtful. The library judges it, by whether the store's line
// has had equal stores.
CLSAN_INLINE void clsan_race(__private clsan_state *state, ulong granule, uint object, uint place, uint cause, ulong earlier,
                             bool earlier_writes, ulong own, bool is_doubtful) {
    uint bytes = CLSAN_BYTES(earlier & own);
    clsan_note(state, is_doubtful ? CLSAN_DOUBTFUL_RACE : CLSAN_RACE, place, object, cause,
               granule * CLSAN_GRANULE + 31 - clz(bytes & -bytes),
               (earlier - state->first_id) << 8 >> 8 | CLSAN_WITH_EXTRA(earlier_writes), CLSAN_KIND(own));
}

CLSAN_INLINE void clsan_note_equal_stores(__private clsan_state *state, uint line) {
    volatile __global uint *flag = &state->report->misses[min(line, CLSAN_LINES - 1u)][CLSAN_DOUBTFUL_RACE].count;
    if (!*flag)
        *flag = 1;
}

CLSAN_RARE void clsan_judge_store(__private clsan_state *state, uint space, ulong granule, uint object, uint place,
                                  ulong own, ulong store, ulong shared) {
    bool has_value = CLSAN_EXTRA(own) != CLSAN_NO_VALUE;
    uint cause = clsan_disorder(state, space, store, own, false);
    if (cause && has_value && CLSAN_EXTRA(store) == CLSAN_EXTRA(own) && CLSAN_BYTES(store) == CLSAN_BYTES(own)) {
        clsan_note_equal_stores(state, CLSAN_CELL_LINE(store));
        clsan_note_equal_stores(state, CLSAN_LINE(place));
    } else if (cause) {
        clsan_race(state, granule, object, place, cause, store, true, own, false);
    }
    if ((cause = clsan_disorder_of_many(state, space, shared, own)))
        clsan_race(state, granule, object, place, cause, shared, CLSAN_EXTRA(shared) & CLSAN_WRITING, own,
                   has_value && CLSAN_EXTRA(shared) & CLSAN_MAY_HAVE_STORED);
}

CLSAN_INLINE bool clsan_is_atomic_store(ulong cell) {
    return CLSAN_KIND(cell) == CLSAN_ATOMIC && CLSAN_EXTRA(cell) & CLSAN_WRITING;
}

CLSAN_INLINE bool clsan_is_plain(ulong cell) {
    return CLSAN_KIND(cell) == CLSAN_PLAIN || CLSAN_KIND(cell) == CLSAN_BY_GROUP;
}

CLSAN_INLINE bool clsan_clash(ulong first, ulong second) {
    return (clsan_is_plain(first) && clsan_is_atomic_store(second)) || (clsan_is_atomic_store(first) && clsan_is_plain(second));
}

// The other of the two accesses that a mixed cell stands for.
CLSAN_INLINE ulong clsan_other_half(ulong cell) {
    return (cell ^ ((ulong)CLSAN_ATOMIC << 39 | CLSAN_WITH_EXTRA(CLSAN_WRITING))) & ~CLSAN_WITH_EXTRA(CLSAN_MANY_ITEMS | CLSAN_MANY_GROUPS) |
           (ulong)CLSAN_NO_LINE << 45;
}

CLSAN_RARE void clsan_judge_share(__private clsan_state *state, uint space, ulong granule, uint object, uint place,
                                  ulong own, ulong store, ulong shared) {
    uint cause;
    if (CLSAN_EXTRA(shared) & CLSAN_MIXED && !clsan_clash(own, shared))
        shared = clsan_other_half(shared);
    if (clsan_clash(own, shared) && (cause = clsan_disorder_of_many(state, space, shared, own)))
        clsan_race(state, granule, object, place, cause, shared, CLSAN_EXTRA(shared) & CLSAN_WRITING, own, false);
    if ((cause = clsan_disorder(state, space, store, own, false)))
        clsan_race(state, granule, object, place, cause, store, true, own,
                   CLSAN_EXTRA(own) & CLSAN_MAY_HAVE_STORED && CLSAN_EXTRA(store) != CLSAN_NO_VALUE);
}

CLSAN_INLINE __private clsan_state *clsan_copy_for_judging(__private clsan_state *state) {
    __private clsan_state *copy = state->spare;
#define CLSAN_COPY(member) copy->member = state->member
    CLSAN_COPY(report), CLSAN_COPY(launch), CLSAN_COPY(id), CLSAN_COPY(first_id), CLSAN_COPY(id_count);
    CLSAN_COPY(item_bits), CLSAN_COPY(handovers), CLSAN_COPY(stamp), CLSAN_COPY(waited), CLSAN_COPY(ordered);
    CLSAN_COPY(sub_group_size), CLSAN_COPY(has_acquired);
#if CLSAN_FRAGILE
    CLSAN_COPY(shape);
#endif
    return copy;
}

CLSAN_INLINE bool clsan_concerns(__private clsan_state *state, uint space, ulong earlier, ulong own) {
    return (space == CLSAN_LOCAL || CLSAN_ID(earlier) - state->first_id < state->id_count) && earlier & own & CLSAN_WITH_BYTES(15);
}

// The usual ways for a cell to need no judging. `many` has those of its flags that count.
CLSAN_INLINE bool clsan_is_settled(__private clsan_state *state, uint space, ulong earlier, ulong own, uint many) {
    uint flags = CLSAN_EXTRA(earlier) & many, other = CLSAN_ID(earlier) - state->first_id;
    if (!clsan_concerns(state, space, earlier, own))
        return true;
    if ((!state->is_plain && CLSAN_KIND(earlier) == CLSAN_BY_GROUP) || flags & CLSAN_MANY_GROUPS || (space != CLSAN_LOCAL && !clsan_is_in_group(state, other)))
        return false;
    return CLSAN_STAMP(earlier) < CLSAN_OF_SPACE(state->ordered, space) || (other == state->id && !flags && CLSAN_KIND(own) != CLSAN_BY_GROUP);
}

CLSAN_INLINE ulong clsan_filter_bit(ulong cells) {
    return 1ul << ((uint)cells * 0x9e3779b9u >> 26);
}

// A CPU would wait for each line of cells, since its groups run one after another.
CLSAN_INLINE void clsan_look_ahead(uint space, ulong cells) {
#if CLSAN_FRAGILE
    if (space == CLSAN_GLOBAL)
        __builtin_prefetch((void *)(cells + 512), 1);
#endif
}

CLSAN_INLINE void clsan_store_granule(__private clsan_state *state, clsan_spot spot, ulong granule, uint place, ulong own) {
    ulong cells = spot.shadow + granule * 16, store = clsan_swap(spot.space, cells, own);
    ulong shared = clsan_peek(spot.space, cells + 8);
    clsan_look_ahead(spot.space, cells);
    state->stored |= CLSAN_EXTRA(own) != CLSAN_NO_VALUE ? clsan_filter_bit(cells) : 0;
    if (__builtin_expect(clsan_is_settled(state, spot.space, store, own, 0) &&
                         clsan_is_settled(state, spot.space, shared, own, CLSAN_MANY_ITEMS | CLSAN_MANY_GROUPS), 1))
        return;
    clsan_judge_store(clsan_copy_for_judging(state), spot.space, granule, spot.object, place, own, store, shared);
}

// What a second cell becomes. The first of those that it stands for stays, since a later one is likelier to come again.
CLSAN_INLINE ulong clsan_joined(__private clsan_state *state, uint space, ulong earlier, ulong own) {
    if (!clsan_concerns(state, space, earlier, own))
        return own;
    ulong common = earlier & (own | ~CLSAN_WITH_BYTES(15));
    if (!state->is_plain && (earlier ^ own) & (3ul << 39 | CLSAN_WITH_EXTRA(CLSAN_WRITING)))
        return !CLSAN_ID(earlier ^ own) && !CLSAN_STAMP(earlier ^ own) && CLSAN_KIND(earlier ^ own) == CLSAN_ATOMIC && clsan_clash(earlier, own) ? common | CLSAN_WITH_EXTRA(CLSAN_MIXED) : own;
    if (space != CLSAN_LOCAL && (CLSAN_EXTRA(earlier) & CLSAN_MANY_GROUPS || !clsan_is_in_group(state, CLSAN_ID(earlier) - state->first_id)))
        return common | CLSAN_WITH_EXTRA(CLSAN_MANY_GROUPS);
    if (CLSAN_EPOCH(CLSAN_STAMP(earlier ^ own)))
        return own;
    return CLSAN_ID(earlier ^ own) ? common | CLSAN_WITH_EXTRA(CLSAN_MANY_ITEMS) : earlier;
}

// Returns what the second cell was.
CLSAN_INLINE ulong clsan_join(__private clsan_state *state, uint space, ulong cell, ulong own) {
    bool swaps = CLSAN_SWAPS && space == CLSAN_GLOBAL && CLSAN_KIND(own) == CLSAN_PLAIN;
    ulong earlier = swaps ? clsan_swap(space, cell, own) : clsan_load_ulong(space, cell);
    ulong joined = clsan_joined(state, space, earlier, own);
    if (joined == (swaps ? own : earlier))
        return earlier;
    clsan_store_ulong(space, cell, joined);
    // Of those that store in lock-step, only one is left.
    ulong left = CLSAN_SWAPS && joined == own ? clsan_load_ulong(space, cell) : own;
    if (left != own)
        clsan_store_ulong(space, cell, clsan_joined(state, space, left, own));
    return earlier;
}

CLSAN_INLINE void clsan_share_granule(__private clsan_state *state, clsan_spot spot, ulong granule, uint place, ulong own) {
    ulong cells = spot.shadow + granule * 16;
    if (CLSAN_KIND(own) == CLSAN_PLAIN && state->stored & clsan_filter_bit(cells))
        own |= CLSAN_WITH_EXTRA(CLSAN_MAY_HAVE_STORED);
    ulong shared = clsan_join(state, spot.space, cells + 8, own);
    ulong store = CLSAN_KIND(own) == CLSAN_PLAIN ? clsan_peek(spot.space, cells) : clsan_load_ulong(spot.space, cells);
    if (__builtin_expect(clsan_is_settled(state, spot.space, store, own, 0) &&
                         (state->is_plain || !(CLSAN_KIND(shared ^ own) | (CLSAN_EXTRA(shared) & CLSAN_MIXED)) || !clsan_concerns(state, spot.space, shared, own)), 1))
        return;
    clsan_judge_share(clsan_copy_for_judging(state), spot.space, granule, spot.object, place, own, store, shared);
}

CLSAN_INLINE ulong clsan_cell(__private clsan_state *state, uint place, uint kind) {
    uint stamp = kind == CLSAN_BY_GROUP ? (state->stamp & ~CLSAN_LAST_TURN) | state->waits : state->stamp;
    return (state->first_id + state->id) | (ulong)stamp << 26 | (ulong)kind << 39 |
           (ulong)min(CLSAN_LINE(place), CLSAN_NO_LINE) << 45;
}

// How far into its first granule it starts.
CLSAN_INLINE int clsan_lead(clsan_spot spot) {
    return spot.is_aligned && spot.size >= CLSAN_GRANULE ? 0 : spot.offset % CLSAN_GRANULE;
}

CLSAN_INLINE int clsan_granules(clsan_spot spot) {
    return ((spot.is_aligned ? 0 : clsan_lead(spot)) + spot.size + CLSAN_GRANULE - 1) / CLSAN_GRANULE;
}

// Those of its granule of that index that lie in the spot.
CLSAN_INLINE ulong clsan_bytes_in(clsan_spot spot, int index) {
    int first = clsan_lead(spot) - index * CLSAN_GRANULE;
    return CLSAN_WITH_BYTES((15u << max(first, 0)) & (15u >> max(CLSAN_GRANULE - first - (int)spot.size, 0)) & 15);
}

// A read or an atomic.
CLSAN_INLINE void clsan_check_share(__private clsan_state *state, clsan_spot spot, uint place, uint kind) {
    if (!spot.is_there)
        return;
    ulong own = clsan_cell(state, place, kind) | CLSAN_WITH_EXTRA(CLSAN_WRITES(place) * CLSAN_WRITING);
    for (int i = 0; i < clsan_granules(spot); i++)
        clsan_share_granule(state, spot, spot.offset / CLSAN_GRANULE + i, place, own | clsan_bytes_in(spot, i));
}

typedef uint __attribute__((may_alias)) clsan_any_word;

CLSAN_INLINE uint clsan_hash_in(clsan_spot spot, int index, __private const uchar *value, uint value_size, uint place) {
    uint word = 0;
    if (value_size != spot.size || spot.size < CLSAN_GRANULE) {
        for (uint i = 0; i < value_size; i++)
            word = word * 256 + value[i] + (word >> 24);
        return (word + (value_size != spot.size) * place) % 251;
    }
    int first = index * CLSAN_GRANULE - clsan_lead(spot);
    if (spot.is_aligned)
        return *(__private const clsan_any_word *)(value + first) % 251;
    for (int i = 0; i < CLSAN_GRANULE; i++)
        word |= (uint)(first + i) < value_size ? (uint)value[first + i] << 8 * i : 0;
    return word % 251;
}

// `value` may be null, or be only some lanes of a vector. `padded` has a bit for each granule of it that has padding.
CLSAN_INLINE void clsan_check_store(__private clsan_state *state, clsan_spot spot, uint place, uint kind,
                                    __private const uchar *value, uint value_size, ulong padded) {
    if (!spot.is_there)
        return;
    ulong own = clsan_cell(state, place, kind);
    for (int i = 0; i < clsan_granules(spot); i++, padded = (long)padded >> 1) {
        uint hash = !value_size ? CLSAN_NO_VALUE : padded & 1 ? 0 : clsan_hash_in(spot, i, value, value_size, place);
        clsan_store_granule(state, spot, spot.offset / CLSAN_GRANULE + i, place, own | CLSAN_WITH_EXTRA(hash) | clsan_bytes_in(spot, i));
    }
}

CLSAN_STEERED(void, any, share, (__private clsan_state *state, CLSAN_SPOT_PARAMETERS, uint place, uint kind), (state, CLSAN_ANY, place, kind))
CLSAN_STEERED(void, word, share, (__private clsan_state *state, CLSAN_SPOT_PARAMETERS, uint place), (state, CLSAN_WORD, place, CLSAN_PLAIN))
CLSAN_STEERED(void, any, store,
              (__private clsan_state *state, CLSAN_SPOT_PARAMETERS, uint place, __private const uchar *value, uint value_size, ulong padded),
              (state, CLSAN_ANY, place, CLSAN_PLAIN, value, value_size, padded))
CLSAN_STEERED(void, word, store, (__private clsan_state *state, CLSAN_SPOT_PARAMETERS, uint place, uint value),
              (state, CLSAN_WORD, place, CLSAN_PLAIN, (__private const uchar *)&value, sizeof value, 0))

// The choices in these are constants.
CLSAN_INLINE void clsan_steer_share(__private clsan_state *state, clsan_spot spot, uint place, uint kind) {
    if (CLSAN_IS_WORD(spot) && kind == CLSAN_PLAIN)
        clsan_word_share(state, CLSAN_SPOT_ARGUMENTS(spot), place);
    else
        clsan_any_share(state, CLSAN_SPOT_ARGUMENTS(spot), place, kind);
}

CLSAN_INLINE void clsan_steer_store(__private clsan_state *state, clsan_spot spot, uint place, uint kind,
                                    __private const uchar *value, uint value_size, ulong padded) {
    if (CLSAN_IS_WORD(spot) && value_size == spot.size && !padded)
        clsan_word_store(state, CLSAN_SPOT_ARGUMENTS(spot), place, *(__private const clsan_any_word *)value);
    else
        clsan_any_store(state, CLSAN_SPOT_ARGUMENTS(spot), place, value, value_size, padded);
}

// The group's work-items share out the elements of one side of an asynchronous copy. The spot is the first.
CLSAN_APART void clsan_copy_side(__private clsan_state *state, clsan_spot spot, ulong count, ulong stride, uint place,
                                 uint rank, uint group_size) {
    ulong first = spot.offset;
    for (ulong i = rank; spot.is_there && i < count; i += group_size) {
        spot.offset = first + i * stride * spot.size;
        if (CLSAN_WRITES(place))
            clsan_check_store(state, spot, place, CLSAN_BY_GROUP, 0, 0, 0);
        else
            clsan_check_share(state, spot, place, CLSAN_BY_GROUP);
    }
}

// At the last epoch or turn, a stamp no longer tells before from after, so all counts as before.
CLSAN_INLINE uint clsan_stamp_after(uint stamp) {
    return stamp + ((CLSAN_TURN(stamp) == CLSAN_LAST_TURN) | (CLSAN_EPOCH(stamp) == CLSAN_LAST_EPOCH)) * (8 - CLSAN_TURN(stamp));
}

#define CLSAN_WITH_SHADOW_FENCE(flags) ((flags) | (((flags) & CLK_LOCAL_MEM_FENCE) != 0) * CLSAN_LOCAL_SHADOW_FENCE)

// This, clsan_sub_group_barrier and clsan_fence stand around the flags of what they are named for.
CLSAN_INLINE uint clsan_barrier(__private clsan_state *state, uint flags) {
    state->stamp = min(CLSAN_EPOCH(state->stamp) + 1, CLSAN_LAST_EPOCH) << 3;
    state->ordered = clsan_with_stamp(state->ordered, flags, clsan_stamp_after(state->stamp));
    state->fenced = clsan_with_stamp(state->fenced, flags, clsan_stamp_after(state->stamp));
    state->stored &= CLSAN_MASK(!(flags & CLK_GLOBAL_MEM_FENCE));
    state->waits = 0;
    return CLSAN_WITH_SHADOW_FENCE(flags);
}

CLSAN_INLINE uint clsan_sub_group_barrier(__private clsan_state *state, uint flags, uint size) {
    state->stamp += CLSAN_TURN(state->stamp) != CLSAN_LAST_TURN;
    state->sub_group_size = size;
    return CLSAN_WITH_SHADOW_FENCE(flags);
}

// Taking the atomic's result makes it land before what follows.
#define CLSAN_PUBLISH(word, value) \
    do { \
        if ((word) < (value)) { \
            volatile uint echo = atomic_max(&(word), value); \
            (void)echo; \
        } \
    } while (0)

CLSAN_APART uint clsan_fence(__private clsan_state *state, uint flags) {
    state->stamp += CLSAN_TURN(state->stamp) != CLSAN_LAST_TURN;
    state->fenced = clsan_with_stamp(state->fenced, flags, clsan_stamp_after(state->stamp));
    if (state->handovers)
        CLSAN_PUBLISH(CLSAN_OF_ITEM(state, state->id, CLSAN_FENCED), state->fenced);
    return CLSAN_WITH_SHADOW_FENCE(flags);
}

// clsan_finish_copies has to follow, so that all of the copy has been noted before any work-item goes on.
CLSAN_INLINE void clsan_waited(__private clsan_state *state) {
    state->waits += state->waits != CLSAN_LAST_TURN;
    state->waited = (state->stamp & ~CLSAN_LAST_TURN) | state->waits;
}

// Before an atomic.
CLSAN_INLINE void clsan_check_hand_over(__private clsan_state *state, bool releases, bool acquires) {
    if (state->handovers && releases) {
        CLSAN_PUBLISH(CLSAN_OF_ITEM(state, state->id, CLSAN_RELEASED), state->fenced);
        CLSAN_PUBLISH(CLSAN_OF_GROUP(state, state->id, CLSAN_GROUP_RELEASED), CLSAN_OF_SPACE(state->ordered, CLSAN_GLOBAL));
        CLSAN_PUBLISH(CLSAN_OF_GROUP(state, state->id, CLSAN_GROUP_SIGNALLED), clsan_stamp_after(state->stamp & ~CLSAN_LAST_TURN));
    }
    if (state->handovers && acquires && !state->has_acquired)
        CLSAN_PUBLISH(CLSAN_OF_GROUP(state, state->id, CLSAN_GROUP_ACQUIRED), ~min(CLSAN_EPOCH(state->stamp), CLSAN_LAST_EPOCH - 1));
    state->has_acquired |= acquires;
}

CLSAN_STEERED(void, steer, hand_over, (__private clsan_state *state, bool releases, bool acquires), (state, releases, acquires))

#endif

