// The figures of inspect=summary for an array; shim/record/contents.h says what they are. They do not depend on how
// the work is shared out, but for rounding. The library defines:
//
//     STORED, RAW       the type of a number, and an unsigned one of its size
//     VALUE, BITS, TEST the same with at least 32 bits, and the type of their comparisons
//     REAL              the type of sums
//     IS_HALF, IS_FLOATING, LEAST, MOST, UNSET
//     PERIOD, FILLED    the numbers in an element, and as bits those that are no padding
//     LANES, GROUP      the numbers that a work-item takes at once, and the size of its group
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define MANY(name) JOIN(name, LANES)
#define CONVERT(type) JOIN(convert_, MANY(type))

#if IS_HALF
#define VALUES_AT(index, space, numbers) MANY(vload_half)(index, (const space half *)(numbers))
#else
#define VALUES_AT(index, space, numbers) CONVERT(VALUE)(JOIN(as_, MANY(STORED))(MANY(vload)(index, numbers)))
#endif

// struct part in shim/tools/inspect/summaries.c
typedef struct {
    ulong first_nan;
    uint hash, nans, infinities, unset;
    VALUE range[16 / sizeof(VALUE)];
    REAL sums[40 / sizeof(REAL)]; // the fifth is that of squares
} part;

typedef struct {
    MANY(uint) hash;
    MANY(VALUE) least, most;
    MANY(REAL) sums, squares;
    ulong first_nan;
    uint nans, infinities, unset;
} running;

constant uint lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

void count_odd_ones(running *so_far, MANY(VALUE) values, MANY(BITS) bits, MANY(TEST) is_odd, ulong first) {
    for (int i = 0; i < LANES; i++) {
        if (!((TEST *)&is_odd)[i])
            continue;
        VALUE value = ((VALUE *)&values)[i];
        if (((BITS *)&bits)[i] == UNSET)
            so_far->unset++;
        else if (value == value)
            so_far->infinities++;
        else if (!so_far->nans++)
            so_far->first_nan = first + i;
    }
}

__attribute__((always_inline)) void take(running *so_far, MANY(VALUE) values, MANY(BITS) bits, ulong first, uint count) {
    MANY(uint) lanes = MANY(vload)(0, lane_numbers), salt = ((uint)first + lanes) * 0x9e3779b1u;
    MANY(int) is_there = lanes < count;
#if PERIOD > 1
    is_there &= CONVERT(int)(((MANY(ulong))FILLED >> CONVERT(ulong)(((uint)(first % PERIOD) + lanes) % PERIOD) & 1) != 0);
#endif
    salt = (salt ^ salt >> 15) * 0x85ebca6bu;
    MANY(uint) mixed = (CONVERT(uint)(bits) ^ salt) * 0xc2b2ae35u;
    if (sizeof(BITS) > sizeof(uint))
        mixed += CONVERT(uint)(bits >> 16 >> 16);
    mixed = (mixed ^ mixed >> 15) * 0x27d4eb2fu;
    so_far->hash += (mixed ^ mixed >> 16) & JOIN(as_, MANY(uint))(is_there);

    MANY(TEST) counts = CONVERT(TEST)(is_there);
#if IS_FLOATING
    MANY(TEST) is_odd = counts & ~isfinite(values);
#else
    MANY(TEST) is_odd = counts & (bits == UNSET);
#endif
    if (any(is_odd)) {
        running counted = {.first_nan = so_far->first_nan, .nans = so_far->nans};
        count_odd_ones(&counted, values, bits, is_odd, first);
        so_far->first_nan = counted.first_nan;
        so_far->nans = counted.nans;
        so_far->infinities += counted.infinities;
        so_far->unset += counted.unset;
    }
    counts &= ~is_odd;
    so_far->least = select(so_far->least, values, counts & (values < so_far->least));
    so_far->most = select(so_far->most, values, counts & (values > so_far->most));
    MANY(REAL) terms = CONVERT(REAL)(select((MANY(VALUE))0, values, counts));
    so_far->sums += terms * CONVERT(REAL)(JOIN(as_, MANY(int))(salt) >> 31 | 1);
    so_far->squares += terms * terms;
}

part part_of(running all) {
    part whole = {all.first_nan, 0, all.nans, all.infinities, all.unset, {MOST, LEAST}, {0}};
    for (int i = 0; i < LANES; i++) {
        whole.hash += ((uint *)&all.hash)[i];
        whole.range[0] = min(whole.range[0], ((VALUE *)&all.least)[i]);
        whole.range[1] = max(whole.range[1], ((VALUE *)&all.most)[i]);
        whole.sums[i % 4] += ((REAL *)&all.sums)[i];
        whole.sums[4] += ((REAL *)&all.squares)[i];
    }
    return whole;
}

part joined(part a, part b) {
    part whole = {min(a.first_nan, b.first_nan), a.hash + b.hash, a.nans + b.nans, a.infinities + b.infinities, a.unset + b.unset,
                  {min(a.range[0], b.range[0]), max(a.range[1], b.range[1])}, {0}};
    for (int i = 0; i < 5; i++)
        whole.sums[i] = a.sums[i] + b.sums[i];
    return whole;
}

// A CPU's work-items take a run each, and a GPU's take turns.
kernel void clsan_summary(global const RAW *numbers, ulong count, global part *parts) {
    running so_far = {(MANY(uint))0, (MANY(VALUE))MOST, (MANY(VALUE))LEAST, (MANY(REAL))0, (MANY(REAL))0, ULONG_MAX, 0, 0, 0};
    ulong vectors = count / LANES, item = get_global_id(0), items = get_global_size(0);
    ulong end = GROUP > 1 ? vectors : vectors * (item + 1) / items;
    for (ulong i = GROUP > 1 ? item : vectors * item / items; i < end; i += GROUP > 1 ? items : 1)
        take(&so_far, VALUES_AT(i, global, numbers), CONVERT(BITS)(MANY(vload)(i, numbers)), i * LANES, LANES);
    if (item == items - 1) {
        RAW rest[LANES] = {0};
        for (uint i = 0; i < count % LANES; i++)
            rest[i] = numbers[vectors * LANES + i];
        take(&so_far, VALUES_AT(0, private, rest), CONVERT(BITS)(MANY(vload)(0, rest)), vectors * LANES, count % LANES);
    }
#if GROUP > 1
    local part all[GROUP];
    uint own = get_local_id(0);
    all[own] = part_of(so_far);
    for (uint step = GROUP / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < step)
            all[own] = joined(all[own], all[own + step]);
    }
    if (!own)
        parts[get_group_id(0)] = all[0];
#else
    parts[item] = part_of(so_far);
#endif
}
