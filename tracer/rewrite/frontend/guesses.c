#include "rewrite/frontend/guesses.h"

#include "rewrite/frontend/device_macros.h"
#include "rewrite/frontend/preprocess.h"
#include "rewrite/support.h"

enum { MOST_DOUBTFUL = 2 };
enum { DEVICE_VERSION, DEVICE_BITS, DEVICE_HAS_IMAGES, DEVICE_IS_LITTLE_ENDIAN };

// These mark a header that is shared with the host, or with another language.
#define NEVER_DEFINED \
    "__cplusplus __CUDACC__ __CUDA_ARCH__ __CUDACC_RTC__ __HIPCC__ __HIP_DEVICE_COMPILE__ __METAL_VERSION__ _MSC_VER " \
    "_OPENMP __OPENCL_CPP_VERSION__ __SYCL_DEVICE_ONLY__"

static long device_number(const char *device, int index) {
    char *rest = (char *)device;
    long number = 0;
    while (index-- >= 0)
        number = strtol(rest, &rest, 10);
    return number;
}

static bool assumes_defined(struct guesses *guesses, const char *name) {
    ptrdiff_t index = 0;
    while (index < arrlen(guesses->doubtful) && strcmp(guesses->doubtful[index], name) != 0)
        index++;
    if (index == MOST_DOUBTFUL)
        decline("the source depends on too many macros that a driver may define");
    if (index == arrlen(guesses->doubtful))
        arrput(guesses->doubtful, name);
    return guesses->assumptions >> index & 1;
}

// Without the option it should be 1.2, but PoCL takes its device's.
static const char *language_version(struct guesses *guesses, const struct unit *unit) {
    const char *option = strstr(unit->options.driver, "-cl-std=CL");
    if (option)
        return format_string("%.0f", 100 * strtod(option + strlen("-cl-std=CL"), NULL));
    bool may_be_newer =
        sources_mention(unit, "__OPENCL_C_VERSION__") && assumes_defined(guesses, "__OPENCL_C_VERSION__");
    return may_be_newer ? format_string("%ld", device_number(guesses->device, DEVICE_VERSION)) : "120";
}

static bool is_in_clangs_header(const char *name) {
    static const char *header;
    header = header ? header : read_and_close(fopen(CLANG_HEADERS "opencl-c-base.h", "re"));
    return strstr(header, format_string("#define %s ", name));
}

// A reserved name that the source defines is its own, such as a header's guard.
static bool may_be_drivers(const struct unit *unit, const char *name) {
    if (is_one_of(name, NEVER_DEFINED) || sources_mention(unit, format_string("define %s", name)))
        return false;
    return *name == '_' || starts_with(name, "FP_") || starts_with(name, "POCL") || starts_with(name, "CL_") ||
           is_in_clangs_header(name);
}

static bool is_quoted(const struct unit *unit, const char *name) {
    bool found = false;
    EACH (quoted, unit->options.quoted_names)
        found |= strcmp(quoted, name) == 0;
    return found;
}

void guess_macro(struct guesses *guesses, const struct unit *unit, const char *name) {
    const char *device = guesses->device, *value = NULL;
    char major, minor;
    bool is_defined = false;
    if (strcmp(name, "__OPENCL_C_VERSION__") == 0)
        value = language_version(guesses, unit);
    else if (strcmp(name, "__OPENCL_VERSION__") == 0)
        value = format_string("%ld", device_number(device, DEVICE_VERSION));
    else if (sscanf(name, "CL_VERSION_%c_%c", &major, &minor) == 2)
        value = format_string("%c%c0", major, minor);
    else if (strcmp(name, "__IMAGE_SUPPORT__") == 0)
        is_defined = device_number(device, DEVICE_HAS_IMAGES);
    else if (strcmp(name, "__ENDIAN_LITTLE__") == 0)
        is_defined = device_number(device, DEVICE_IS_LITTLE_ENDIAN);
    else if (strcmp(name, "__FAST_RELAXED_MATH__") == 0)
        is_defined = strstr(unit->options.driver, "-cl-fast-relaxed-math");
    else if (starts_with(name, "cl_"))
        is_defined = strstr(device, format_string(" %s ", name));
    else if (strcmp(name, "__opencl_c_generic_address_space") == 0 && !sources_mention(unit, name))
        is_defined = true;
    else if (is_quoted(unit, name))
        return device_macros_answer(name, "\"\"", true);
    else if (may_be_drivers(unit, name))
        return device_macros_answer(name, assumes_defined(guesses, name) ? name : NULL, true);
    device_macros_answer(name, is_defined ? "1" : value, false);
}
