#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

void text_append(struct text *text, const char *bytes, size_t size) {
    size = smaller(size, text->capacity - 1 - text->length);
    memcpy(text->data + text->length, bytes, size);
    text->length += size;
    text->data[text->length] = '\0';
}

void text_add_list(struct text *text, const char *format, va_list arguments) {
    int size = vsnprintf(text->data + text->length, text->capacity - text->length, format, arguments);
    if (size > 0)
        text->length = smaller(text->length + size, text->capacity - 1);
}

void text_add(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add_list(text, format, arguments);
    va_end(arguments);
}

void text_separate(struct text *text, const char *separator) {
    if (text->length)
        text_append(text, separator, strlen(separator));
}

// Line and paragraph separators, and Unicode's Bidi_Control characters, which reorder the text around them.
static bool changes_layout(uint32_t code) {
    return code == 0x61c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

// The length of the printable UTF-8 character at `bytes`, or 0. mbrtowc would depend on the program's locale.
static size_t printable_length(const uint8_t *bytes, size_t size) {
    static const uint32_t lowest[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (bytes[0] < 0x80)
        return (bytes[0] >= ' ' && bytes[0] != 0x7f) || bytes[0] == '\t';
    size_t length = bytes[0] >= 0xf8 ? 0 : bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : bytes[0] >= 0xc0 ? 2 : 0;
    if (!length || length > size)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_character = code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) && code != 0xfffe && code != 0xffff;
    return code >= lowest[length] && is_character && !changes_layout(code) ? length : 0;
}

void text_add_printable(struct text *text, const char *bytes, size_t size) {
    const size_t widest = sizeof "\\xNN";
    for (size_t at = 0; at < size && text->length + widest <= text->capacity;) {
        size_t length = printable_length((const uint8_t *)bytes + at, size - at);
        if (length)
            text_append(text, bytes + at, length);
        else
            text_add(text, "\\x%02x", (uint8_t)bytes[at]);
        at += larger(length, 1);
    }
}

unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    enum { LONGEST = 128 };
    unsigned row[LONGEST + 1];
    a_length = smaller(a_length, LONGEST);
    b_length = smaller(b_length, LONGEST);
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        unsigned diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            unsigned replaced = diagonal + (tolower((uint8_t)a[i]) != tolower((uint8_t)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = smaller(replaced, smaller(row[j], row[j + 1]) + 1);
        }
    }
    return row[b_length];
}

size_t nearest_name(const char *word, const char *const *first_name, size_t row_size, size_t count) {
    size_t nearest = 0;
    unsigned least = UINT_MAX;
    for (size_t i = 0; i < count; i++) {
        const char *name = *(const char *const *)((const char *)first_name + i * row_size);
        unsigned distance = edit_distance(word, strlen(word), name, strlen(name));
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}
