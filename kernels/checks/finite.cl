// NaNs and infinities in a program that was built with the promise that it has none.
#if CLSAN_FULL

// Only a work-item's first counts, since the rest may follow from that.
CLSAN_INLINE void clsan_check_finite(__private clsan_state *state, bool is_infinite, bool is_nan, uint subject, uint place) {
    if (__builtin_expect(!(is_infinite | is_nan) || state->has_met_infinity, 1))
        return;
    state->has_met_infinity = true;
    clsan_note(state, CLSAN_NOT_FINITE, place, subject, is_nan, 0, 0, 0);
}

CLSAN_STEERED(void, steer, finite, (__private clsan_state *state, bool is_infinite, bool is_nan, uint subject, uint place),
              (state, is_infinite, is_nan, subject, place))

#endif
