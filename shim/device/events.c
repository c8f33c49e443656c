#include "device/events.h"

#include "base/clock.h"
#include "device/quirks.h"

// A sleep takes longer than most reads do.
enum { YIELDING_NS = 200000, LONGEST_SLEEP_NS = 1000000, LONGEST_ENQUEUE_NS = 1000000000 };

cl_int event_poll(const struct object *context, cl_event event, struct patience patience) {
    for (uint64_t start = now_ns();;) {
        cl_int status,
            outcome = DRIVER(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
        if (outcome != CL_SUCCESS)
            return outcome;
        uint64_t now = now_ns();
        if (status <= CL_COMPLETE ||
            now >= (platform_may_be_busy(context) ? patience.while_busy_ns : patience.while_idle_ns))
            return status;
        lock_sleep(now - start < YIELDING_NS ? 0 : smaller((now - start) / 8, LONGEST_SLEEP_NS));
    }
}

bool call_back_when_done(const struct object *queue, cl_event event, event_callback callback, void *data) {
    return !quirks_of(queue)->has_unsafe_callbacks &&
           succeeded(DRIVER(clSetEventCallback, event, CL_COMPLETE, callback, data));
}

void wait_for_own_enqueues(const unsigned *count) {
    // The limit is for a callback that is running inside such an enqueue.
    for (uint64_t start = now_ns(); *count && now_ns() - start < LONGEST_ENQUEUE_NS;)
        lock_sleep(0);
}
