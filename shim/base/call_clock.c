// Where the kernel keeps time by the processor's counter, a reading of the clock is carried forward by that counter.
// It is carried for so short a time that a wrong rate or a jump of the counter cannot do much.
#include "base/call_clock.h"

#include "base/clock.h"
#include "base/kernel_setting.h"

#include <string.h>

enum { CARRIED_TICKS = 1 << 18, RATE_TICKS = 1 << 23, MOST_READING_TICKS = 1 << 10, RATE_BITS = 24 };

struct reading {
    uint64_t ticks, ns;
};

static bool counter_is_steady;
static struct reading latest, rate_start;
static uint64_t ns_per_tick; // with RATE_BITS of fraction; 0 until it has been measured
static uint64_t last_given_ns;

void call_clock_start(void) {
    counter_is_steady =
        strcmp(kernel_setting("/sys/devices/system/clocksource/clocksource0/current_clocksource").text, "tsc\n") == 0;
}

static OUT_OF_LINE uint64_t read_clock(void) {
    if (!counter_is_steady)
        return now_ns();
    uint64_t before = processor_ticks(), ns = now_ns(), after = processor_ticks();
    // The thread was interrupted, so the two readings do not belong together.
    if (after - before > MOST_READING_TICKS)
        return ns;
    latest = (struct reading){after, ns};
    if (after - rate_start.ticks >= RATE_TICKS) {
        if (rate_start.ns)
            ns_per_tick = ((unsigned __int128)(ns - rate_start.ns) << RATE_BITS) / (after - rate_start.ticks);
        rate_start = latest;
    }
    return ns;
}

uint64_t call_clock_ns(void) {
    uint64_t elapsed = ns_per_tick ? processor_ticks() - latest.ticks : CARRIED_TICKS;
    uint64_t ns = elapsed < CARRIED_TICKS ? latest.ns + (elapsed * ns_per_tick >> RATE_BITS) : read_clock();
    return last_given_ns = larger(ns, last_given_ns);
}
