#include "finding/suppressions.h"

#include "finding/rules.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#define BLANKS " \t\r"

static char *trimmed(char *text) {
    text += strspn(text, BLANKS);
    for (char *end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    return text;
}

static void split_off_prefix(struct suppression *entry) {
    static const char *const prefixes[] = {
        [FIELD_FUNCTION] = "fun:", [FIELD_FILE] = "src:", [FIELD_LIBRARY] = "lib:", [FIELD_KERNEL] = "kernel:"};
    entry->pattern = entry->text;
    for (entry->field = 0; entry->field < FIELD_ANY; entry->field++) {
        const char *prefix = prefixes[entry->field];
        if (!prefix || !starts_with(entry->text, prefix))
            continue;
        const char *rest = entry->text + strlen(prefix);
        // As in lib::helper, it may be a C++ namespace.
        if (*rest != ':') {
            entry->pattern = rest + strspn(rest, BLANKS);
            return;
        }
    }
}

// Every name has two ends and every location a colon, so these alone would match anything.
static bool is_empty_pattern(const char *pattern) {
    return !pattern[strspn(pattern, "^$:" BLANKS)];
}

static void parse_line(struct suppressions *into, char *line, unsigned number, struct text *problem) {
    const char *rule = trimmed(strsep(&line, ":")), *nearest = NEAREST_ROW(rule, rule_rows, id, RULES)->id;
    struct suppression entry = {.rule = rule, .text = line ? trimmed(line) : "", .line = number};
    split_off_prefix(&entry);
    if (strcmp(rule, "*") != 0 && strcmp(rule, nearest) != 0)
        text_add(problem, "unknown rule '%.64s'; did you mean '%s'?", rule, nearest);
    else if (is_empty_pattern(entry.pattern))
        text_add(problem, "%s; %s:* would suppress the whole rule",
                 line ? "the pattern is empty" : "a line is rule:pattern", rule);
    else if (into->count == MOST_SUPPRESSIONS)
        text_add(problem, "the limit is %d suppressions", MOST_SUPPRESSIONS);
    else
        into->entries[into->count++] = entry;
}

static void add_problem(struct text *problems, const char *path, unsigned line, const char *problem) {
    LOCAL_TEXT(text, 1024);
    text_add(&text, "%.512s%s%.0u: %s", path, line ? ":" : "", line, problem);
    text_separate(problems, "\n");
    text_add_printable(problems, text.data, text.length);
}

void suppressions_parse(struct suppressions *into, size_t size, const char *path, struct text *problems) {
    char *rest = into->text;
    rest[size] = '\0';
    into->count = 0;
    if (strlen(rest) < size)
        return add_problem(problems, path, 0, "this is not UTF-8 text");
    rest += byte_order_mark_length(rest);
    for (unsigned number = 1; rest && problems->length + 1 < problems->capacity; number++) {
        char *line = rest;
        rest = strpbrk(rest, "\r\n");
        if (rest) {
            bool is_pair = rest[0] == '\r' && rest[1] == '\n';
            *rest = '\0';
            rest += 1 + is_pair;
        }
        char *comment = strchr(line, '#');
        while (comment && comment > line && !strchr(BLANKS, comment[-1]))
            comment = strchr(comment + 1, '#');
        if (comment)
            *comment = '\0';
        LOCAL_TEXT(problem, 256);
        if (*(line = trimmed(line)))
            parse_line(into, line, number, &problem);
        if (problem.length)
            add_problem(problems, path, number, problem.data);
    }
}

void suppressions_read(struct suppressions *into, const char *path, struct text *problems) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = -1;
    size_t size = 0;
    while (file >= 0 && (got = read(file, into->text + size, SUPPRESSIONS_SIZE_LIMIT + 1 - size)) > 0)
        size += got;
    if (got < 0)
        add_problem(problems, path, 0, strerrordesc_np(errno));
    else if (size > SUPPRESSIONS_SIZE_LIMIT)
        add_problem(problems, path, 0, "a suppressions file may have at most 256 KiB");
    else
        suppressions_parse(into, size, path, problems);
    if (file >= 0)
        close(file);
}

// As in the compilers' sanitizers: any part of the text may match, * is anything, and ^ and $ are its ends.
static bool matches(const char *pattern, const char *text, size_t length) {
    const char *end = text + length;
    bool is_anchored = *pattern == '^';
    for (pattern += is_anchored; *pattern; is_anchored = false) {
        size_t size = strcspn(pattern, "*");
        if (!pattern[size] && pattern[size - 1] == '$') {
            size--;
            return (size_t)(end - text) >= size && memcmp(end - size, pattern, size) == 0 &&
                   (!is_anchored || end - size == text);
        }
        const char *found = memmem(text, end - text, pattern, size);
        if (!found || (is_anchored && found != text))
            return false;
        text = found + size;
        pattern += size + !!pattern[size];
    }
    return true;
}

static bool name_matches(const char *pattern, const char *name) {
    return name && matches(pattern, name, strlen(name));
}

static bool frames_match(const char *pattern, enum suppression_field wanted, const char *stack) {
    for (enum suppression_field field = 0; *stack; stack += !!*stack) {
        size_t length = strcspn(stack, "\t\n");
        bool counts = wanted == FIELD_ANY || wanted == field || (wanted == FIELD_FILE && field == FIELD_LOCATION);
        const char *slash = field == FIELD_FUNCTION ? NULL : memrchr(stack, '/', length);
        // A path can be matched whole, or by its last part.
        if (counts && length &&
            (matches(pattern, stack, length) || (slash && matches(pattern, slash + 1, stack + length - slash - 1))))
            return true;
        stack += length;
        field = *stack == '\t' ? field + 1 : 0;
    }
    return false;
}

static bool applies(const struct suppression *entry, const struct suppression_subject *subject) {
    const char *pattern = entry->pattern;
    enum suppression_field wanted = entry->field;
    return (*entry->rule == '*' || strcmp(entry->rule, subject->rule) == 0) &&
           (frames_match(pattern, wanted, subject->stack) ||
            ((wanted == FIELD_ANY || wanted == FIELD_KERNEL) && name_matches(pattern, subject->kernel)) ||
            ((wanted == FIELD_ANY || wanted == FIELD_FUNCTION) && name_matches(pattern, subject->call)));
}

struct suppression *suppression_for(struct suppressions *suppressions, const struct suppression_subject *subject) {
    for (size_t i = 0; i < suppressions->count; i++)
        if (applies(&suppressions->entries[i], subject))
            return &suppressions->entries[i];
    return NULL;
}
