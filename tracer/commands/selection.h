// The flags that choose among traces and calls, which several commands share.
#pragma once

#include "trace/filter.h"

#include <getopt.h>

struct selection {
    struct filter filter;
    bool latest_only, had_trouble;
};

// For a list of getopt_long's.
// clang-format off
#define SELECTION_OPTIONS \
    {"function", required_argument, NULL, 'F'}, {"kernel", required_argument, NULL, 'K'}, \
    {"object", required_argument, NULL, 'O'}, {"thread", required_argument, NULL, 'T'}, \
    {"since", required_argument, NULL, 'S'}, {"until", required_argument, NULL, 'U'}, \
    {"last", required_argument, NULL, 'N'}, {"failed", no_argument, NULL, 'X'}, {"latest", no_argument, NULL, 'L'}
// clang-format on

// Fails on a flag that is none of those.
void take_selection_flag(struct selection *selection, int flag, char **arguments);
// Those that the arguments from optind on name. An stb array.
struct trace **open_selection(struct selection *selection, int count, char **arguments);
