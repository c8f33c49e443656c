// Findings about a call.
#pragma once

#include "describe/notes.h"

// Opens a finding at the call's site, with the decoded call. NULL for a repeat.
struct finding *call_finding(struct call *call, enum rule rule, const char *format, ...) PRINTF_LIKE(3) COLD;
// For a call that may have several findings of one rule, such as one for each kernel argument.
struct finding *call_finding_about(struct call *call, enum rule rule, uint64_t subject, const char *format, ...)
    PRINTF_LIKE(4) COLD;

// Each of these closes the finding, if there is one.

// For a call that would crash or corrupt memory.
void refuse(struct finding *finding, struct call *call, cl_int status) COLD;
// For an invalid call that does no harm. If the driver rejects it, that needs no further explanation.
void pass_on(struct finding *finding, struct call *call) COLD;
// For a call that the driver has rejected.
void conclude_rejection(struct finding *finding, struct call *call);

// In a function that explains a rejection into `why`, and returns whether it could.
#define BECAUSE(condition, ...) \
    do { \
        if (condition) { \
            text_add(why, __VA_ARGS__); \
            return true; \
        } \
    } while (0)
