// Tallies of arrivals at barriers.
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
