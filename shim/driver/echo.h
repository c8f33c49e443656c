// NVIDIA tells a context's callback of a failed call from another thread, and possibly after the call has returned.
#pragma once

#include "base/clock.h"

// On an H200 it came within 0.1 ms. The rest is for a thread that is kept from running.
#define ECHO_NS 200000000

struct echo {
    uint64_t until_ns;
};

static inline void echo_expect(struct echo *echo) {
    echo->until_ns = now_ns() + ECHO_NS;
}

// Whether a message that comes now is likely to be about the failure.
static inline bool echo_is_expected(const struct echo *echo) {
    return now_ns() < echo->until_ns;
}
