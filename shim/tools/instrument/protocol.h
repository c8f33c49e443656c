// What the library, the rewriter and a checked kernel tell one another.
//
// The rewriter's input is four strings, each ended by a zero byte: the cache folder (or nothing), the build options,
// all the answers that probes have given on this device, and the source. Its output starts with one of these lines:
//
//     probe      then a line of options, and the source of a kernel that writes more answers
//     declined   then the reason
//     checked    then a line of options, a line with the bytes of a report, a table, an empty line, and the source
//
// A row of the table is a letter and fields, with tabs between:
//
//     K name parameters reason    a kernel; each parameter is p for a pointer or v; with a reason, it is not checked
//     L number file text          a line with checks; the file is empty for the program's own source
//     O argument element kind name    what a pointer can point into; the argument is -1 for a variable
//
// A checked kernel's own parameters are followed by the report, a number for the launch, and for each pointer how far
// it is into its object and that object's size.
#pragma once

#include "base/common.h"

#define REWRITER "clsan-rewrite"
#define PROBE_KERNEL "clsan_probe"
#define PROBE_CAPACITY (256 * KIB)
#define UNKNOWN_SIZE UINT64_MAX

enum action { ACTION_READS, ACTION_WRITES, ACTION_DIVERGES, ACTION_CODES = 4 };

// As in kernels/checks.cl. For a barrier, `offset` and `size` are how often two work-items reach it.
struct miss {
    uint32_t count, launch, action, object;
    uint64_t offset, size, item[3];
};

struct report_contents {
    uint64_t has_misses;
    struct miss misses[]; // one for each L row, and then the sinks
};
