#pragma once

#include "base/text.h"

// A name from the program, as letters, digits and underscores.
static inline void add_file_name(struct text *text, const char *name) {
    enum { LONGEST_NAME = 100 };
    for (size_t i = 0; name[i] && i < LONGEST_NAME; i++)
        text_add(text,
                 strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", name[i]) ? "%c"
                 : i < LONGEST_NAME / 2                                                             ? "_%02x"
                                                                                                    : "",
                 (unsigned char)name[i]);
}
