#include "device/quirks.h"

static const struct quirks known[] = {
    {"Portable Computing Language", .works_in_place = true, .withholds_times = true, .answers_inside_kernels = true,
     .is_fragile_near_barriers = true, .takes_info_option = true, .logs_links_by_callback = true},
    {"Intel(R) OpenCL", .answers_inside_kernels = true},
    {"rusticl", .full_checks_option = "-DCLSAN_NEEDS_STACK"},
    {"NVIDIA CUDA", .withholds_times = true, .has_unsafe_callbacks = true, .release_waits = true,
     .has_short_fills = true, .switches_profiling = true, .profiled_event_ns = 8000,
     // As few registers as the largest group allows.
     .full_checks_option = "-cl-nv-maxrregcount=64"},
};

const struct quirks *quirks_of(const struct object *object) {
    static const struct quirks none;
    for (size_t i = 0; object && object->platform && i < COUNT_OF(known); i++)
        if (strcmp(known[i].platform_name, object->platform->as_platform.name) == 0)
            return &known[i];
    return &none;
}
