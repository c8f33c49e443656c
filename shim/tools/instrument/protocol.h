// What the library, the rewriter and a checked kernel tell one another.
//
// The rewriter's input is strings, each ended by a zero byte: a request, the cache folder (or nothing), and then
//
//     rewrite    the build options, all the answers that probes have given on this device, and the source
//     keep       a binary's key, and the reply that goes with that binary; there is no output
//     recall     a binary's key
//
// Its output starts with one of these lines:
//
//     probe      then a line of options, and the source of a kernel that writes more answers
//     declined   then the reason
//     checked    then a line of options, a line with the bytes of a report, a table, an empty line, and the source
//
// A row of the table is a letter and fields, with tabs between:
//
//     K name parameters reason    a kernel; each parameter is p for a pointer or v; with a reason, it is not checked
//     L number file text          a line with checks; the file is empty for the program's own source
//     B line                      a barrier whose arrivals are tallied, by the index of its L row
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

// Makes checks among barriers fit for a driver with the quirk `is_fragile_near_barriers`, on a CPU.
#define FRAGILE_OPTION " -DCLSAN_FRAGILE=1"

enum action { ACTION_READS, ACTION_WRITES, ACTION_DIVERGES, ACTION_CODES = 4 };
enum { LAUNCHES_PER_REPORT = 256, REPORT_SLOTS = 64, REPORT_ALIGNMENT = 128 };

// As in kernels/checks.cl. A report has one of these for each L row; then for each slot a tally for each B row; then a
// spare record for each slot, and two sinks.
struct miss {
    uint32_t count; // may have wrapped, or not have been kept
    uint32_t is_set : 1, action : 2, launch : 8, object : 21;
    uint64_t offset, size, item; // the last in the order of global ids, from the launch's offset
};

static inline size_t tallies_start(size_t lines) {
    return round_up(larger(lines, 1) * sizeof(struct miss), REPORT_ALIGNMENT);
}

static inline size_t tallies_per_slot(size_t barriers) {
    return round_up(barriers, CACHE_LINE / sizeof(uint32_t));
}

// The part that the host reads.
static inline size_t report_findings_size(size_t lines, size_t barriers) {
    return tallies_start(lines) + REPORT_SLOTS * tallies_per_slot(barriers) * sizeof(uint32_t);
}
