#pragma once

#include "base/text.h"

// As a literal of C, which takes at most four times the bytes and the quotes. Two question marks could be a trigraph.
static inline void add_c_string(struct text *text, const char *string) {
    text_add(text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++)
        text_add(text, *at < ' ' || *at > '~' || strchr("\"\\?", *at) ? "\\%03o" : "%c", *at);
    text_add(text, "\"");
}
