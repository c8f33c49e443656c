// From addresses to functions and lines, and to the one frame that is the user's.
#pragma once

#include "support.h"

struct raw_frame {
    const char *path;     // of the module, or of the Python file
    const char *identity; // the module's build id, or the Python function's name
    uint64_t position;    // the address in the module's file, or the line
    bool is_python;
};

// The strings are never NULL, and are not yet printable.
struct source_frame {
    char *function, *file, *module;
    char *location; // "main.c:12", or "libpocl.so.2+0x1f00"
    unsigned line;
};

// Inlined functions get frames of their own, and what lies beyond main is left out. The result is an stb array.
struct source_frame *resolve_frames(const struct raw_frame *frames, size_t count);
void free_frames(struct source_frame *frames);
// Whether it is a binding's, a driver's or the system's. Any of the three may be empty.
bool is_foreign_code(const char *module, const char *file, const char *function);
// The innermost that is not foreign. NULL only if there are none.
const struct source_frame *user_frame(const struct source_frame *frames);
