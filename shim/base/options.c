#include "base/options.h"

#include <stdlib.h>
#include <string.h>

// A hard separator always ends a value. A soft one may also be a part of a path.
#define HARD_SEPARATORS ":\r\n"
#define SOFT_SEPARATORS " \t,"
#define SEPARATORS HARD_SEPARATORS SOFT_SEPARATORS
#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

struct options options = {.exitcode = NO_STATUS};

const struct option_row option_rows[] = {
#define OPTION(key, type, values, help) {#key, values, help, OPTION_##type, offsetof(struct options, key)},
#include "base/options.def"
#undef OPTION
};
const size_t option_count = COUNT_OF(option_rows);

static bool set_choice(const struct option_row *row, int64_t *field, const char *value, struct text *problem) {
    const char *nearest = row->values;
    unsigned least = UINT_MAX;
    int64_t index = 0;
    for (const char *choice = row->values; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(value) && memcmp(choice, value, length) == 0) {
            *field = index;
            return true;
        }
        unsigned distance = edit_distance(value, strlen(value), choice, length);
        if (distance < least) {
            least = distance;
            nearest = choice;
        }
        choice += length + (choice[length] == '|');
    }
    text_add(problem, "it takes %s; did you mean '%.*s'?", row->values, (int)strcspn(nearest, "|"), nearest);
    return false;
}

static bool set_status(int64_t *field, const char *value, struct text *problem) {
    char *end;
    long status = strtol(value, &end, 10);
    if (!*value || *end || status < 0 || status > 255) {
        text_add(problem, "it takes a number from 0 to 255");
        return false;
    }
    *field = status;
    return true;
}

// Not strtod, which would follow the program's locale.
static bool set_seconds(int64_t *field, const char *value, struct text *problem) {
    char *end;
    int64_t milliseconds = (int64_t)smaller(strtoul(value, &end, 10), INT_MAX) * 1000;
    if (*end == '.')
        for (int64_t unit = 100; *++end >= '0' && *end <= '9'; unit /= 10)
            milliseconds += unit * (*end - '0');
    if (*end || *value == '-' || !milliseconds) {
        text_add(problem, "it takes a number of seconds, such as 30 or 0.5");
        return false;
    }
    *field = milliseconds;
    return true;
}

static bool set_size(int64_t *field, const char *value, struct text *problem) {
    static const char units[] = "kmg";
    char *end;
    uint64_t size = strtoul(value, &end, 10);
    const char *unit = *end ? strchr(units, *end | ' ') : NULL;
    if (unit) {
        size = saturating_multiply(size, KIB << 10 * (unit - units));
        end += 1 + (strcmp(end + 1, "iB") == 0 ? 2 : end[1] == 'B');
    }
    if (*end || size < 256 * KIB || size > MIB * MIB) {
        text_add(problem, "it takes a size from 256K to 1024G, such as 64M");
        return false;
    }
    *field = (int64_t)size;
    return true;
}

static bool set_path(char *field, const char *value, struct text *problem) {
    size_t length = strlen(value);
    if (!length || length >= PATH_MAX) {
        text_add(problem, "it takes a path of 1 to %d bytes", PATH_MAX - 1);
        return false;
    }
    memcpy(field, value, length + 1);
    return true;
}

// Takes "@N" if it is there. Returns what follows, or NULL if N is no number from 1 up.
static const char *take_ordinal(const char *at, uint64_t *number) {
    char *end;
    if (*at != '@')
        return at;
    *number = strtoul(at + 1, &end, 10);
    return at[1] >= '0' && at[1] <= '9' && *number ? end : NULL;
}

static bool set_launches(option_LAUNCHES *field, const char *value, struct text *problem) {
    option_LAUNCHES launches = {0};
    size_t length = strcspn(value, "@");
    const char *rest = take_ordinal(value + length, &launches.number);
    if (!length || !rest || *rest || strlen(value) >= sizeof launches.text) {
        text_add(problem,
                 "it takes a kernel's name or a pattern, of under %zu bytes, and perhaps a launch from 1 up, such as "
                 "blur*@3",
                 sizeof launches.text);
        return false;
    }
    memcpy(launches.text, value, strlen(value));
    memcpy(launches.pattern, value, length);
    *field = launches;
    return true;
}

static const struct failing_function {
    const char *name, *errors;
} failing_functions[] = {
#define ERRORS(name, errors) {#name, " " errors " "},
#include "base/allowed_errors.def"
#undef ERRORS
};

bool function_can_fail(const char *name) {
    return strcmp(NEAREST_ROW(name, failing_functions, name, COUNT_OF(failing_functions))->name, name) == 0;
}

static bool can_give(const struct failing_function *function, const char *error) {
    LOCAL_TEXT(word, 128);
    if (starts_with(error, "CL_") && !strchr(error, ' '))
        text_add(&word, " %s ", error + strlen("CL_"));
    return word.length && strstr(function->errors, word.data);
}

static bool set_failure(option_FAILURE *field, const char *value, struct text *problem) {
    static const char *const usual_errors[] = {"CL_MEM_OBJECT_ALLOCATION_FAILURE", "CL_OUT_OF_RESOURCES",
                                               "CL_OUT_OF_HOST_MEMORY"};
    option_FAILURE failure = {0};
    LOCAL_TEXT(name, 128);
    text_append(&name, value, strcspn(value, "@="));
    const struct failing_function *function =
        NEAREST_ROW(name.data, failing_functions, name, COUNT_OF(failing_functions));
    const char *rest = take_ordinal(value + name.length, &failure.number);
    for (size_t i = 0; rest && i < COUNT_OF(usual_errors) && !*failure.error; i++) {
        const char *error = *rest == '=' ? rest + 1 : usual_errors[i];
        if (can_give(function, error))
            memcpy(failure.error, error, strnlen(error, sizeof failure.error - 1));
    }
    bool is_each = strcmp(value, "each") == 0;
    if (!is_each && strcmp(function->name, name.data) != 0) {
        text_add(problem, "that is no function that can fail; did you mean '%s'?", function->name);
    } else if (!is_each &&
               (!rest || !failure.number || (*rest && *rest != '=') || strlen(value) >= sizeof failure.text)) {
        text_add(problem, "it takes a function and a call from 1 up, such as %s@1, or each", function->name);
    } else if (!is_each && !*failure.error) {
        text_add(problem, "the specification allows %s only CL_ and one of:%s", function->name, function->errors);
    } else {
        failure.function = is_each ? NULL : function->name;
        memcpy(failure.text, value, strlen(value));
        *field = failure;
    }
    return *failure.text;
}

static bool set_field(const struct option_row *row, void *field, const char *value, struct text *problem) {
    switch (row->type) {
    case OPTION_PATH:
        return set_path(field, value, problem);
    case OPTION_CHOICE:
        return set_choice(row, field, value, problem);
    case OPTION_SECONDS:
        return set_seconds(field, value, problem);
    case OPTION_SIZE:
        return set_size(field, value, problem);
    case OPTION_STATUS:
        return set_status(field, value, problem);
    case OPTION_LAUNCHES:
        return set_launches(field, value, problem);
    case OPTION_FAILURE:
        return set_failure(field, value, problem);
    }
    return false;
}

bool options_set(struct options *into, const char *key, const char *value, struct text *problems) {
    const struct option_row *row = NEAREST_ROW(key, option_rows, key, option_count);
    LOCAL_TEXT(problem, 1024);
    LOCAL_TEXT(reason, 800);
    if (strcmp(row->key, key) != 0)
        text_add(&problem, "unknown option '%.64s'; did you mean '%s'?", key, row->key);
    else if (!set_field(row, (char *)into + row->offset, value, &reason))
        text_add(&problem, "bad value '%.64s' for %s: %s", value, key, reason.data);
    else
        return true;
    text_separate(problems, "\n");
    text_add_printable(problems, problem.data, problem.length);
    return false;
}

// Reads up to one of `stops`. Quotes protect separators, as in trace_dir='a:b'. Returns NULL if one is left open.
static const char *read_word(const char *at, const char *stops, struct text *word) {
    while (*at && !strchr(stops, *at)) {
        if (*at != '\'' && *at != '"') {
            text_append(word, at++, 1);
            continue;
        }
        const char *close = strchr(at + 1, *at);
        if (!close)
            return NULL;
        text_append(word, at + 1, close - at - 1);
        at = close + 1;
    }
    return at;
}

static bool starts_setting(const char *text) {
    size_t length = strspn(text, KEY_CHARACTERS);
    return length && text[length + strspn(text + length, " \t")] == '=';
}

// Blanks and commas end a value only before another setting or the end, so `trace_dir=my traces` needs no quotes.
static const char *read_value(const char *at, struct text *value) {
    const char *first = at + strspn(at, " \t");
    at = starts_setting(first) ? at : first;
    while ((at = read_word(at, SEPARATORS, value))) {
        const char *next = at + strspn(at, SOFT_SEPARATORS);
        if (!*next || strchr(HARD_SEPARATORS, *next) || starts_setting(next))
            break;
        text_append(value, at, next - at);
        at = next;
    }
    return at;
}

bool options_parse(struct options *into, const char *settings, struct text *problems) {
    bool valid = true;
    for (const char *at = settings + byte_order_mark_length(settings); *(at += strspn(at, SEPARATORS));) {
        LOCAL_TEXT(key, 128);
        LOCAL_TEXT(value, PATH_MAX + 1);
        at = read_word(at, "=" SEPARATORS, &key);
        const char *sign = at ? at + strspn(at, " \t") : "";
        if (*sign == '=')
            at = read_value(sign + 1, &value);
        if (!at) {
            text_separate(problems, "\n");
            text_add(problems, "a quote is never closed");
            return false;
        }
        valid &= options_set(into, key.data, value.data, problems);
    }
    return valid;
}

static void write_quoted(struct text *settings, const char *value) {
    for (; *value; value++)
        text_add(settings, strchr(SEPARATORS "\"", *value) ? "'%c'" : *value == '\'' ? "\"%c\"" : "%c", *value);
}

static void write_value(const struct option_row *row, const void *field, const char *folder, struct text *value) {
    const char *choice = row->values;
    int64_t number = *(const int64_t *)field;
    if (row->type == OPTION_PATH && *(const char *)field) {
        write_quoted(value, *(const char *)field == '/' ? "" : folder);
        text_separate(value, "/");
        write_quoted(value, field);
    } else if (row->type == OPTION_LAUNCHES || row->type == OPTION_FAILURE) {
        write_quoted(value, field);
    } else if (row->type == OPTION_CHOICE && number) {
        while (number--)
            choice += strcspn(choice, "|") + 1;
        text_append(value, choice, strcspn(choice, "|"));
    } else if (row->type == OPTION_SECONDS && number) {
        text_add(value, "%ld.%03ld", number / 1000, number % 1000);
    } else if (row->type == OPTION_STATUS ? number != NO_STATUS : row->type == OPTION_SIZE && number) {
        text_add(value, "%ld", number);
    }
}

void options_write(const struct options *from, const char *folder, struct text *settings) {
    for (const struct option_row *row = option_rows; row < option_rows + option_count; row++) {
        LOCAL_TEXT(value, 4 * KIB + 3 * (size_t)PATH_MAX);
        write_value(row, (const char *)from + row->offset, folder, &value);
        if (value.length) {
            text_separate(settings, ":");
            text_add(settings, "%s=%s", row->key, value.data);
        }
    }
}
