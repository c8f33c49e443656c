// What every part of the command needs.
#pragma once

#include "base/text.h"

#include <stb/stb_ds.h>
#include <stdarg.h>
#include <stdio.h>

enum { STATUS_TROUBLE = 2 };

// One line on standard error, with the user's text made printable.
void complain(const char *format, ...) PRINTF_LIKE(1);
void give_up(const char *format, ...) PRINTF_LIKE(1) __attribute__((noreturn));

// None of these returns NULL.
void *allocate(size_t size) __attribute__((returns_nonnull));
char *format_string(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
char *format_list(const char *format, va_list arguments) __attribute__((returns_nonnull));
// Text up to a zero byte or the end. A stream that is NULL counts as empty.
char *read_until_zero(FILE *stream) __attribute__((returns_nonnull));
char *read_and_close(FILE *stream) __attribute__((returns_nonnull));
char *printable_copy(const char *bytes, size_t size) __attribute__((returns_nonnull));
// Keeps the line breaks.
char *printable_lines(const char *bytes, size_t size) __attribute__((returns_nonnull));

// Text for XML or HTML, in an element or a quoted attribute.
void write_markup(const char *text, FILE *out);

// "1.50 ms" and "4.0 MiB", to be used in place.
struct quantity {
    char text[24];
};
struct quantity duration_text(uint64_t ns);
struct quantity bytes_text(uint64_t bytes);

// For qsort, on uint64_t or on structures that start with one.
int compare_numbers(const void *left, const void *right);

// A flag's value as a number that is not negative. Fails if it is anything else.
double number_flag(const char *flag, const char *value);
// For getopt_long's '?' and ':'.
void fail_on_flag(int problem, char **arguments) __attribute__((noreturn));

// For a process that the library has started, with every signal blocked.
void limit_helper_time(unsigned seconds);
