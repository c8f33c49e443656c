// Lays a process's calls and commands out on tracks: one for each thread, and for each queue as many as it takes
// to keep its commands from overlapping.
#pragma once

#include "trace/traces.h"

struct track {
    char *name;
    uint64_t busy_until;
    bool is_queue;
};

struct tracks {
    struct track *list; // an stb array
    struct {
        uint64_t key;
        size_t value;
    } * indices;
};

struct placed_command {
    size_t track;
    uint64_t start_ns, end_ns;
};

// A track is an index into the list, which may have just grown.
size_t thread_track(struct tracks *tracks, uint32_t thread);
struct placed_command place_command(struct tracks *tracks, struct trace *trace, const struct traced_call *call);
void tracks_free(struct tracks *tracks);
