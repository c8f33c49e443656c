// This thread's Python frames. They cannot change while it is inside a C call, so the GIL is not needed.
#pragma once

#include "base/intern.h"

struct python_frame {
    const char *code;
    int offset;         // in the bytecode
    const char *record; // the interpreter's, which its variables and operands follow
};

struct python_position {
    struct interned *file, *function;
    int line;
};

// Looks for an interpreter. Uses the dynamic linker, so the lock must not be held.
void python_find(void);
bool python_is_present(void);
bool python_is_interpreter(uintptr_t instruction);

// Innermost first.
size_t python_frames(struct python_frame *frames, size_t capacity);
// Goes by the frame's names, since the address of a code object is soon reused.
uint64_t python_hash(uint64_t hash, const struct python_frame *frame);
struct python_position python_position(const struct python_frame *frame);
// A parameter of the frame's function, in arena memory. NULL unless it is a str or bytes.
char *python_parameter_text(const struct python_frame *frame, int index);
