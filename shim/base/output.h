// Writing to standard error from any context: no stdio, no signal, no cancellation.
#pragma once

#include "base/common.h"

#include <pthread.h>

void output_write(const char *bytes, size_t size);
// Complains if it cannot.
bool output_append(const char *path, const char *bytes, size_t size);
// Takes what descriptor 2 now is for standard error. Nothing is written while it is any other file.
void output_adopt_standard_error(void);
// One line about clsan itself, as opposed to a finding about the program.
void output_notice(const char *format, ...) PRINTF_LIKE(1) COLD;
bool output_is_coloured(void);

// A thread cancelled in one of clsan's system calls would take the lock with it.
static inline int cancellation_block(void) {
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

static inline void cancellation_restore(const int *state) {
    pthread_setcancelstate(*state, NULL);
}

#define UNCANCELLABLE_SCOPE \
    __attribute__((cleanup(cancellation_restore), unused)) int cancel_state = cancellation_block()
