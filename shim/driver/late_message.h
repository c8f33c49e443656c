// NVIDIA tells a context's callback of a failed call from another thread, and possibly after the call has returned.
#pragma once

#include "base/clock.h"

// On an H200 it came within 0.1 ms. The rest is for a thread that is kept from running.
#define LATEST_MESSAGE_NS 200000000

struct late_message {
    uint64_t until_ns;
};

static inline void late_message_expect(struct late_message *message) {
    message->until_ns = now_ns() + LATEST_MESSAGE_NS;
}

// Whether a message that comes now is likely to be about the failure.
static inline bool late_message_is_expected(const struct late_message *message) {
    return now_ns() < message->until_ns;
}
