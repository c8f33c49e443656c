// What every part of the rewriter needs. It is a short-lived process, and frees nothing.
#pragma once

#include "../support.h"
#include "base/fields.h"
#include "base/rewriter_protocol.h"

// Over an stb array, which may not grow meanwhile.
#define EACH(item, array) \
    for (__typeof__(*(array)) *item##_at = (array), *item##_end = item##_at + arrlen(item##_at); \
         item##_at < item##_end; item##_at++) \
        for (__typeof__(**item##_at) *item = *item##_at, *item##_once = item; item##_once; item##_once = NULL)

// Ends the rewriter with a reply that says why it has no answer.
void decline(const char *format, ...) PRINTF_LIKE(1) __attribute__((noreturn));

// Adds to an stb array of characters, which is kept terminated.
void append(char **text, const char *format, ...) PRINTF_LIKE(2);

static inline const char *or_empty(const char *text) {
    return text ? text : "";
}

// `words` are separated by spaces.
bool is_one_of(const char *word, const char *words);
