// What the library and clsan-rewrite, its reader of OpenCL C, tell one another.
//
// The input is fields (base/fields.h): a request, the cache folder, the device, the probes' answers, the present
// build's time, and a recipe.
//
// The device is a line "VERSION BITS IMAGES LITTLE_ENDIAN EXTENSIONS", and a line that tells it from others.
//
// A recipe is how a program was built, as fields. A time is in nanoseconds since 1970, or 0 if no file was read.
//
//     unit OPTIONS FOLDER TIME SOURCE     something that was compiled
//     header NAME TEXT                    an embedded header of the last unit
//     link OPTIONS
//
// The output is fields too. The first is one of:
//
//     declined REASON
//     probe OPTIONS SOURCE                a kernel that writes more answers
//     expanded                            to the request `expand`, which keeps the units' headers for a later link
//     files CALLS (NAME TEXT)...          to `files`: a capture's sources, and the calls in its main.c that build them
//     facts TABLE                         to `facts`
//     checked TABLE LINK_OPTIONS (OPTIONS SOURCE)...   to `exact` or `full`; without link options there is one source,
//     to build
//
// `nans` is as `full`, and also finds NaNs where the options have promised nothing.
//
// A row of a table is a letter and columns, with tabs between. Those of facts are:
//
//     E line file name             a pragma that enables an extension
//     W slip line file function detail text    an enum slip, and the name or the message that goes with it
//     K name count may_ask asks bound   a kernel; as bits, the dimensions that it may ask about and those that it
//     names;
//                                  and 1 more than the index of the parameter that it holds its id below, or 0
//     P uses reads writes first_reads size type functions    each of its parameters: enum parameter_use, thrice enum
//                                  touch, the size and type (base/type_format.h) of the value or pointee, and the
//                                  built-ins that an image is given to
//
// Those of a checked program are:
//
//     R bytes traits               the size of a report, and enum program_trait
//     K name passings traits local paddings    a kernel: enum passing for each parameter, enum kernel_trait, the
//                                  room of its local variables, and for each parameter a comma,
//                                  after a 0 or 1 for each byte of a pointee that has padding
//     L number file text           a line with checks; the file is empty for the program's own source
//     B line                       a barrier whose arrivals are tallied, by the index of its L row
//     O argument strides kind name    what a finding names, with the bytes of each index; the argument may be -1
//     V text                       an expression whose value is checked
//
// A checked kernel's own parameters are followed by the report, a number for the launch, the list of shared
// allocations, and for each pointer or sampler how far it is into its object and that object's size. Under
// `full` come the launch's first id, their count and the table of hand-overs; with local memory, its shadow and room;
// and for each other pointer its root's cells and marks, and the object's offset there.
#pragma once

#include "base/cache.h"

#include <string.h>

#define REWRITER "clsan-rewrite"
#define PROBE_KERNEL "clsan_probe"
#define PROBE_CAPACITY (256 * KIB)

// The rewriter keeps there a reply that depends on nothing else, and the library looks before it asks.
static inline bool reply_entry(struct cache_entry *entry, const char *folder, const char *rewriter, const char *request,
                               const char *device, const char *answers, const char *recipe) {
    *entry = (struct cache_entry){folder, strcmp(request, "facts") == 0 ? "facts" : "checked", {{0}}};
    const char *parts[] = {request, device, answers, recipe};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        cache_key_add_string(&entry->key, parts[i]);
    return cache_key_add_program(&entry->key, rewriter);
}

// In increasing order of knowledge. A work-item's id is get_global_id(0), or get_local_id(0) for local memory.
enum touch {
    TOUCH_NOT_SHOWN,  // not at all, or only under some condition
    TOUCH_SOMEWHERE,  // at an index that is not understood, or in a loop
    TOUCH_FIRST_ITEM, // at its id, below some bound
    TOUCH_EVERY_ITEM, // at its id, by every work-item
};

enum parameter_use {
    USE_MAY_READ = 1 << 0,
    USE_MAY_WRITE = 1 << 1,
    USE_MAY_OVERWRITE = 1 << 2, // without having read
    USE_ALWAYS_READS = 1 << 3,  // under no condition and in no loop, at whatever index
    USE_ALWAYS_WRITES = 1 << 4,
    USE_HOLDS_POINTERS = 1 << 5,
    USE_COMPUTES = 1 << 6,       // with its values, or what it stores there
    USE_TAKES_FOR_BITS = 1 << 7, // likewise
    USE_RECASTS = 1 << 8,        // the pointer, to another kind of number
};

enum slip { SLIP_UNSET, SLIP_FORMAT, SLIP_NEEDLESS_TEST };

static inline bool promises_finite_math(const char *options) {
    return strstr(options, "-cl-finite-math-only") || strstr(options, "-cl-fast-relaxed-math");
}

enum passing {
    PASSING_VALUE = 'v',
    PASSING_SAMPLER = 's', // its size is 0 if coordinates outside the image are undefined
    PASSING_LOCAL = 'l',
    PASSING_READ = 'r',    // a pointer
    PASSING_WRITTEN = 'w', // a pointer that the kernel may write through
    PASSING_IMAGE = 'i',   // one that it may write to
};

static inline bool has_bounds(enum passing passing) {
    return passing == PASSING_SAMPLER || passing == PASSING_LOCAL || passing == PASSING_READ ||
           passing == PASSING_WRITTEN;
}

// Each local variable or argument takes a multiple of this in the shadow's layout.
enum { LOCAL_ROOM = 16 };

// A program with variables of its own must have all its launches in one copy, so that has plain kernels too.
#define PLAIN_PREFIX "clsan_plain_"
enum program_trait { PROGRAM_HAS_VARIABLES = 1 << 0, PROGRAM_ROUNDS_FREELY = 1 << 1, PROGRAM_SEEKS_NANS = 1 << 2 };

enum kernel_trait {
    KERNEL_HAS_BARRIERS = 1 << 0,
    KERNEL_FINDS_POINTERS = 1 << 1, // in memory, and so wants the list of shared allocations
    KERNEL_PRINTS = 1 << 2,
    KERNEL_DEPENDS_ON_ORDER = 1 << 3, // of its work-items, by what atomics give it
    KERNEL_ROUNDS = 1 << 4,           // it computes in floating point
    KERNEL_HANDS_OVER = 1 << 5,       // perhaps, by fences and atomics
    KERNEL_COPIES = 1 << 6,           // values into buffers, and so perhaps unset ones
    KERNEL_MARKS_PRIVATE = 1 << 7,    // arrays, and so needs twice the stack
};
