#include "analysis/tracks.h"

#include <stdlib.h>

// Clocks are aligned to a few microseconds, so an overlap that small is none.
enum { MOST_LANES = 32, TOLERANCE_NS = 2000 };

static size_t add_track(struct tracks *tracks, uint64_t key, struct track track) {
    hmput(tracks->indices, key, arrlen(tracks->list));
    arrput(tracks->list, track);
    return arrlen(tracks->list) - 1;
}

size_t thread_track(struct tracks *tracks, uint32_t thread) {
    uint64_t key = thread;
    ptrdiff_t found = hmgeti(tracks->indices, key);
    return found >= 0 ? tracks->indices[found].value
                      : add_track(tracks, key, (struct track){.name = format_string("thread %u", thread)});
}

static size_t lane_track(struct tracks *tracks, struct trace *trace, uint64_t serial, unsigned lane) {
    uint64_t key = (serial * MOST_LANES + lane + 1) << 32;
    ptrdiff_t found = hmgeti(tracks->indices, key);
    if (found >= 0)
        return tracks->indices[found].value;
    const struct traced_object *queue = trace_object(trace, OBJECT_QUEUE, serial);
    char *name = format_string("queue#%lu%s%.0u%s%s", serial, lane ? "/" : "", lane ? lane + 1 : 0, queue ? " on " : "",
                               queue ? queue->names[0] : "");
    return add_track(tracks, key, (struct track){.name = name, .is_queue = true});
}

struct placed_command place_command(struct tracks *tracks, struct trace *trace, const struct traced_call *call) {
    for (unsigned lane = 0;; lane++) {
        size_t index = lane_track(tracks, trace, call->queue, lane);
        struct track *track = &tracks->list[index];
        if (track->busy_until <= call->device_start_ns + TOLERANCE_NS || lane + 1 == MOST_LANES) {
            uint64_t start =
                lane + 1 == MOST_LANES ? call->device_start_ns : larger(call->device_start_ns, track->busy_until);
            track->busy_until = start + (call->device_end_ns - call->device_start_ns);
            return (struct placed_command){index, start, track->busy_until};
        }
    }
}

void tracks_free(struct tracks *tracks) {
    for (ptrdiff_t i = 0; i < arrlen(tracks->list); i++)
        free(tracks->list[i].name);
    arrfree(tracks->list);
    hmfree(tracks->indices);
}
