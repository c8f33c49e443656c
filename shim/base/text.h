// Builds text in a buffer of fixed size, without malloc. What does not fit is dropped.
#pragma once

#include "base/common.h"

#include <stdarg.h>
#include <string.h>

struct text {
    char *data;
    size_t capacity, length;
};

#define LOCAL_TEXT(name, size) \
    char name##_storage[size]; \
    struct text name = text_over(name##_storage, size)

static inline struct text text_over(char *storage, size_t capacity) {
    storage[0] = '\0';
    return (struct text){storage, capacity, 0};
}

void text_append(struct text *text, const char *bytes, size_t size);
void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_add_list(struct text *text, const char *format, va_list arguments);
// Adds the separator unless the text is still empty.
void text_separate(struct text *text, const char *separator);
// Adds foreign bytes as one line of valid UTF-8: stray bytes, and characters that control a terminal, break a
// line or change its direction, become \xNN.
void text_add_printable(struct text *text, const char *bytes, size_t size);

// How many edits turn one word into the other, ignoring case.
unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length);

// The index of the table's row whose name is fewest edits from the word; the first, if several are.
size_t nearest_name(const char *word, const char *const *first_name, size_t row_size, size_t count);
#define NEAREST_ROW(word, rows, member, count) (&(rows)[nearest_name(word, &(rows)->member, sizeof *(rows), count)])

static inline bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

// The end of the text, if this is its last line.
static inline const char *next_line(const char *line) {
    line = strchrnul(line, '\n');
    return line + !!*line;
}

static inline size_t byte_order_mark_length(const char *text) {
    return starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
}
