#define STB_DS_IMPLEMENTATION
#include "support.h"

#include <getopt.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

char *format_list(const char *format, va_list arguments) {
    char *string;
    if (vasprintf(&string, format, arguments) < 0)
        abort();
    return string;
}

static void complain_list(const char *format, va_list arguments) {
    char *message = format_list(format, arguments), *printable = printable_copy(message, strlen(message));
    fflush(stdout);
    fprintf(stderr, "clsan: %s\n", printable);
    free(printable);
    free(message);
}

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain_list(format, arguments);
    va_end(arguments);
}

void give_up(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain_list(format, arguments);
    va_end(arguments);
    exit(STATUS_TROUBLE);
}

void *allocate(size_t size) {
    void *block = calloc(1, larger(size, 1));
    if (!block)
        give_up("out of memory");
    return block;
}

char *format_string(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = format_list(format, arguments);
    va_end(arguments);
    return string;
}

static struct text room_for_escapes(size_t size) {
    size_t capacity = 4 * size + 8;
    return text_over(allocate(capacity), capacity);
}

char *printable_copy(const char *bytes, size_t size) {
    struct text text = room_for_escapes(size);
    text_add_printable(&text, bytes, size);
    return text.data;
}

char *printable_lines(const char *bytes, size_t size) {
    struct text text = room_for_escapes(size);
    for (const char *end = bytes + size, *line_end; bytes < end; bytes = line_end + 1) {
        line_end = memchr(bytes, '\n', end - bytes);
        line_end = line_end ? line_end : end;
        text_add_printable(&text, bytes, line_end - bytes);
        text_add(&text, "\n");
    }
    return text.data;
}

static struct quantity scaled(uint64_t amount, double step, const char *const *units, size_t unit_count) {
    struct quantity quantity;
    double value = (double)amount;
    size_t unit = 0;
    for (; value >= step && unit + 1 < unit_count; unit++)
        value /= step;
    snprintf(quantity.text, sizeof quantity.text, "%.*f %s",
             !unit || value >= 100 ? 0
             : value >= 10         ? 1
                                   : 2,
             value, units[unit]);
    return quantity;
}

struct quantity duration_text(uint64_t ns) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return scaled(ns, 1000, units, COUNT_OF(units));
}

struct quantity bytes_text(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    return scaled(bytes, 1024, units, COUNT_OF(units));
}

int compare_numbers(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

double number_flag(const char *flag, const char *value) {
    char *end;
    double number = strtod(value, &end);
    if (end == value || *end || !isfinite(number) || number < 0 || number > 1e10)
        give_up("--%s takes a number that is not negative, and got '%s'", flag, value);
    return number;
}

void fail_on_flag(int problem, char **arguments) {
    give_up(problem == ':' ? "%s needs a value; see clsan %s --help" : "unknown flag %s; see clsan %s --help",
            arguments[optind - 1], arguments[0]);
}

char *read_until_zero(FILE *stream) {
    char *text = NULL;
    size_t capacity = 0;
    if (stream && getdelim(&text, &capacity, '\0', stream) > 0)
        return text;
    free(text);
    return allocate(1);
}

char *read_and_close(FILE *stream) {
    char *text = read_until_zero(stream);
    if (stream)
        fclose(stream);
    return text;
}

void limit_helper_time(unsigned seconds) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    alarm(seconds);
}

void write_markup(const char *text, FILE *out) {
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}
