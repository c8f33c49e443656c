// The functions by which a program redirects standard error on purpose. Findings follow it there.
#include "base/linker.h"
#include "base/output.h"
#include "base/process.h"

#include <stdio.h>
#include <unistd.h>

static void note_redirection(void) {
    // A child of vfork shares this memory, but has descriptors of its own.
    if (getpid() == process.pid)
        output_adopt_standard_error();
}

static int after_duplication(int result) {
    if (result == STDERR_FILENO)
        note_redirection();
    return result;
}

EXPORTED int dup2(int from, int to) {
    return after_duplication(NEXT(dup2)(from, to));
}

EXPORTED int dup3(int from, int to, int flags) {
    return after_duplication(NEXT(dup3)(from, to, flags));
}

#define REOPENER(name) \
    EXPORTED FILE *name(const char *path, const char *mode, FILE *stream) { \
        FILE *result = NEXT(name)(path, mode, stream); \
        if (result && result == stderr && fileno(result) == STDERR_FILENO) \
            note_redirection(); \
        return result; \
    }

REOPENER(freopen)
REOPENER(freopen64)
