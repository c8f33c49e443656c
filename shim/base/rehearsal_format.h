// A launch as the library gives it to clsan-rehearse: steps, each followed by `stored` bytes. Texts end with a zero.
// The reply is one of the words below, or nothing if the launch could not be set up.
#pragma once

#include "base/common.h"

#define REHEARSER "clsan-rehearse"
#define REHEARSAL_ENDED "ended"
#define REHEARSAL_CRASHED "crashed"
#define REHEARSAL_WENT_ON "went on"
#define REHEARSAL_STILL_COMPILING "still compiling"

enum { REHEARSAL_LIMIT_S = 10, REHEARSAL_COMPILING_LIMIT_S = 120 };

enum step_kind {
    STEP_VARIABLE, // NAME=VALUE, of the environment
    STEP_DRIVER,   // the library's path
    STEP_DEVICE,   // its name
    STEP_OPTIONS,
    STEP_SOURCE, // with a `number` of 1 it is only compiled
    STEP_LINK,   // the options
    STEP_KERNEL, // its name
    // The arguments, in order. The number is a size in bytes.
    STEP_VALUE,  // without bytes, local memory or a null buffer
    STEP_BUFFER, // without bytes, of zeros
    STEP_IMAGE,  // a cl_image_format and a cl_image_desc
    STEP_SAMPLER,
    STEP_LAUNCH, // the number of dimensions, and three each of offsets, global sizes and local sizes
};

struct step {
    uint64_t kind, number, stored;
};
