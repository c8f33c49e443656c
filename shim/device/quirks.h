// Where drivers differ in ways that no query tells. One that has no row is taken to do only what is specified.
#pragma once

#include "model/object.h"

struct quirks {
    const char *platform_name;
    bool works_in_place;            // on CPU devices; where this is false, traits.h tries it
    bool withholds_times;           // on a queue without profiling; likewise
    bool answers_inside_kernels;    // about a running command's event; rusticl holds its lock meanwhile
    bool has_unsafe_callbacks;      // with several threads, events' callbacks can deadlock it or corrupt its heap
    bool release_waits;             // that of a buffer, for kernels that have nothing to do with it
    bool is_fragile_near_barriers;  // it gives wrong results for a kernel that has had branches added there
    bool takes_info_option;         // -cl-kernel-arg-info never makes a build fail, and a binary's kernels need it too
    bool logs_links_by_callback;    // a link that fails gives no program, but calls back with one at once
    bool has_short_fills;           // it cuts a fill's offset to 32 bits, and one of 10 GiB does not end
    bool switches_profiling;        // cheaply, with clSetCommandQueueProperty, and events cost much less without
    unsigned profiled_event_ns;     // what one adds to an enqueue, where that is much
    const char *full_checks_option; // for the build of a program that has them
};

// Those of an object's platform. Accepts NULL.
const struct quirks *quirks_of(const struct object *object);

static inline bool can_fill_up_to(const struct object *object, size_t end) {
    return end <= INT32_MAX || !quirks_of(object)->has_short_fills;
}
