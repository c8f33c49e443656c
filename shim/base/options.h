// CLSAN_OPTIONS. options.def feeds the parser, the flags of `clsan run`, --help and the manual.
#pragma once

#include "base/text.h"

#include <limits.h>

enum option_type {
    OPTION_PATH,
    OPTION_CHOICE,
    OPTION_STATUS,
    OPTION_SECONDS,
    OPTION_SIZE,
    OPTION_LAUNCHES,
    OPTION_FAILURE
};

typedef char option_PATH[PATH_MAX];
typedef int64_t option_CHOICE;  // the index of the chosen value
typedef int64_t option_STATUS;  // NO_STATUS if not set
typedef int64_t option_SECONDS; // in milliseconds; 0 if not set
typedef int64_t option_SIZE;    // 0 if not set

// These two keep their text first.
typedef struct {
    char text[256], pattern[256];
    uint64_t number; // 0 for every launch
} option_LAUNCHES;

typedef struct {
    char text[256];
    const char *function; // NULL if not set, and for `each`
    uint64_t number;
    char error[64];
} option_FAILURE;

enum { NO_STATUS = -1, STATUS_FINDINGS = 66, STATUS_TIMED_OUT = 124 };
enum { FAIL_ON_ERROR, FAIL_ON_WARNING };
enum { CALLS_DEFAULT, CALLS_ALL };
enum { TIMING_ALL, TIMING_SAMPLED, TIMING_OFF };
enum { KERNELS_DEFAULT, KERNELS_EXACT, KERNELS_FULL, KERNELS_OFF };
enum { UNCHECKED_ALLOW, UNCHECKED_FAIL };
enum { INSPECT_OFF, INSPECT_SUMMARY };
enum { LEAKS_DEFAULT, LEAKS_ALL };
enum { ON_ERROR_CONTINUE, ON_ERROR_ABORT };

struct options {
#define OPTION(key, type, values, help) option_##type key;
#include "base/options.def"
#undef OPTION
};

struct option_row {
    const char *key, *values, *help;
    enum option_type type;
    size_t offset;
};

extern struct options options;
extern const struct option_row option_rows[];
extern const size_t option_count;

// Each returns whether all was valid, and otherwise adds a line to `problems` for each mistake.
bool options_set(struct options *into, const char *key, const char *value, struct text *problems);
bool options_parse(struct options *into, const char *settings, struct text *problems);

// The options that are not at their defaults, as settings. Relative paths are put inside `folder`.
void options_write(const struct options *from, const char *folder, struct text *settings);

static inline bool options_check_inside_kernels(void) {
    return options.kernels == KERNELS_EXACT || options.kernels == KERNELS_FULL;
}

static inline bool options_inspect(void) {
    return options.inspect || *options.dump.text;
}

static inline bool options_capture_errors(void) {
    return strcmp(options.capture.text, "errors") == 0;
}

// Whether `inject` can name the function.
bool function_can_fail(const char *name);
