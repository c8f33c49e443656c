#include "finding/finding.h"

#include "base/arena.h"
#include "base/lock.h"
#include "base/options.h"
#include "base/output.h"
#include "base/process.h"
#include "finding/suppressed.h"
#include "record/ledger.h"
#include "record/records.h"

#include <signal.h>
#include <stdlib.h>

#define TEXT_LIMIT (256 * KIB)
#define LINE_LIMIT (4 * KIB)

enum { LABEL_WIDTH = 8 };

struct occurrence {
    struct table_entry entry;
    uint64_t finding_id, count; // an id of 0 if it is suppressed
};

struct finding {
    enum rule rule;
    const struct site_text *where;
    struct occurrence *occurrence;
    uint64_t stack_key;
    struct suppression_subject subject;
    struct text notes;
    char message[LINE_LIMIT], outcome[256], in_kernel[LINE_LIMIT], scratch[LINE_LIMIT];
    char notes_storage[TEXT_LIMIT];
};

static struct table occurrences;
static bool had_failure, aborting;

static void add_formatted(struct finding *finding, struct text *text, const char *format, va_list arguments) {
    struct text raw = text_over(finding->scratch, sizeof finding->scratch);
    text_add_list(&raw, format, arguments);
    text_add_printable(text, raw.data, raw.length);
}

struct finding *finding_open_list(enum rule rule, struct site *site, uint64_t subject, const char *format,
                                  va_list arguments) {
    const struct site_text *where = site_text(site);
    uint64_t key = hash_string(hash_string(hash_mix(hash_mix(0, rule), subject), where->location), where->file);
    // A suppression can depend on any frame, so it holds for that very stack only.
    uint64_t stack_key = hash_mix(key, site->id);
    struct occurrence *occurrence = (struct occurrence *)table_find(&occurrences, key);
    if (occurrence)
        record_repeat(occurrence->finding_id, ++occurrence->count, false);
    if (occurrence || table_find(&occurrences, stack_key))
        return NULL;
    occurrence = arena_allocate(sizeof *occurrence);
    occurrence->entry.key = key;
    occurrence->count = 1;
    table_insert(&occurrences, &occurrence->entry);

    struct finding *finding = arena_allocate(sizeof *finding);
    finding->rule = rule;
    finding->where = where;
    finding->stack_key = stack_key;
    finding->subject = (struct suppression_subject){.rule = rule_rows[rule].id, .stack = where->stack};
    finding->occurrence = occurrence;
    finding->notes = text_over(finding->notes_storage, sizeof finding->notes_storage);
    struct text message = text_over(finding->message, sizeof finding->message);
    add_formatted(finding, &message, format, arguments);
    return finding;
}

struct finding *finding_open(enum rule rule, struct site *site, uint64_t subject, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding = finding_open_list(rule, site, subject, format, arguments);
    va_end(arguments);
    return finding;
}

void finding_involves(struct finding *finding, const char *function, const char *kernel) {
    if (finding && !finding->subject.call)
        finding->subject.call = function;
    if (finding && !finding->subject.kernel)
        finding->subject.kernel = kernel;
}

static void add_label(struct text *text, const char *label) {
    int length = (int)strlen(label) + 1;
    text_add(text, "  %s%c%*s", label, *label ? ':' : ' ', length < LABEL_WIDTH ? LABEL_WIDTH - length : 1, "");
}

void finding_note(struct finding *finding, const char *label, const char *format, ...) {
    if (!finding)
        return;
    add_label(&finding->notes, label);
    va_list arguments;
    va_start(arguments, format);
    add_formatted(finding, &finding->notes, format, arguments);
    va_end(arguments);
    text_add(&finding->notes, "\n");
}

void finding_quote(struct finding *finding, const char *lines) {
    for (size_t length; finding && *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        // Leave room for the notes that follow.
        if (finding->notes.length + 4 * length + 4 * LINE_LIMIT > TEXT_LIMIT)
            return text_add(&finding->notes, "    (%zu more bytes are not shown)\n", strlen(lines));
        text_add(&finding->notes, "    ");
        text_add_printable(&finding->notes, lines, length - (length && lines[length - 1] == '\r'));
        text_add(&finding->notes, "\n");
    }
}

void finding_point_into_kernel(struct finding *finding, const char *place, const char *line, const char *source) {
    if (!finding)
        return;
    struct text text = text_over(finding->in_kernel, sizeof finding->in_kernel);
    text_add_printable(&text, place, strlen(place));
    text_add(&text, "\n  %3s | ", line);
    text_add_printable(&text, source, strlen(source));
    text_add(&text, "\n  enqueued at ");
}

void finding_outcome(struct finding *finding, const char *format, ...) {
    if (!finding)
        return;
    struct text outcome = text_over(finding->outcome, sizeof finding->outcome);
    va_list arguments;
    va_start(arguments, format);
    add_formatted(finding, &outcome, format, arguments);
    va_end(arguments);
}

static void add_stack(struct text *text, const char *stack) {
    for (int depth = 0; *stack; depth++) {
        const char *function_end = strchrnul(stack, '\t'), *location = function_end + !!*function_end;
        int function_length = (int)(function_end - stack);
        add_label(text, depth ? "" : "stack");
        text_add(text, "#%d %.*s%s%.*s\n", depth, function_length, stack, function_length ? "  " : "",
                 (int)strcspn(location, "\t\n"), location);
        stack = next_line(location);
    }
}

static void lay_out(struct text *text, const struct finding *finding, bool coloured) {
    const struct rule_row *rule = &rule_rows[finding->rule];
    const struct site_text *where = finding->where;
    const char *colour = !coloured ? "" : rule->severity == SEVERITY_ERROR ? "\033[1;31m" : "\033[1;33m";
    text_add(text, "%sclsan: %s[%s]:%s %s%s\n", colour, severity_name(rule->severity), rule->id,
             coloured ? "\033[0;1m" : "", finding->message, coloured ? "\033[0m" : "");
    text_add(text, "  --> %s%s%s%s\n", finding->in_kernel, where->location, *where->function ? " in " : "",
             where->function);
    if (*where->source)
        text_add(text, "  %3s | %s\n", where->line, where->source);
    if (process.rank != NO_RANK)
        text_add(text, "  process: rank %d on %s, pid %d\n", process.rank, process.host, process.pid);
    text_append(text, finding->notes.data, finding->notes.length);
    add_stack(text, where->stack);
    if (*finding->outcome)
        text_add(text, "  %s\n", finding->outcome);
}

static bool write_to_log(const struct text *text) {
    LOCAL_TEXT(pattern, PATH_MAX);
    LOCAL_TEXT(path, PATH_MAX);
    process_add_path(&pattern, options.log_file);
    const char *mark = strstr(pattern.data, "%p");
    if (mark)
        text_add(&path, "%.*s%d%s", (int)(mark - pattern.data), pattern.data, process.pid, mark + 2);
    return output_append(mark ? path.data : pattern.data, text->data, text->length);
}

static void issue(const struct finding *finding) {
    const struct rule_row *rule = &rule_rows[finding->rule];
    struct text text = text_over(arena_allocate(2 * TEXT_LIMIT), 2 * TEXT_LIMIT);
    lay_out(&text, finding, false);
    finding->occurrence->finding_id =
        record_finding(&(struct finding_record){rule->severity, rule->id, finding->message, text.data, finding->where});
    ledger_add(rule->severity == SEVERITY_ERROR ? LEDGER_ERROR : LEDGER_WARNING, "");
    if (!*options.log_file || !write_to_log(&text)) {
        if (output_is_coloured()) {
            text.length = 0;
            lay_out(&text, finding, true);
        }
        output_write(text.data, text.length);
    }
    arena_free(text.data);
}

void finding_close(struct finding *finding) {
    if (!finding)
        return;
    enum rule rule = finding->rule;
    bool suppressed = is_suppressed(&finding->subject), is_error = rule_rows[rule].severity == SEVERITY_ERROR;
    if (suppressed) {
        table_remove(&occurrences, &finding->occurrence->entry);
        finding->occurrence->entry.key = finding->stack_key;
        table_insert(&occurrences, &finding->occurrence->entry);
    } else {
        issue(finding);
    }
    arena_free(finding);
    had_failure |= !suppressed && (is_error || options.fail_on == FAIL_ON_WARNING);
    if (!suppressed && is_error && rule != RULE_CRASH && options.on_error == ON_ERROR_ABORT) {
        aborting = true;
        trace_end(ENDING_SIGNAL, SIGABRT);
        lock_suspend();
        abort();
    }
}

bool findings_fail_the_run(void) {
    return had_failure;
}

void findings_keep_counts(void) {
    for (const struct table_entry *entry = NULL;
         trace_drops_old_records() && (entry = table_next(&occurrences, entry));) {
        const struct occurrence *occurrence = (const struct occurrence *)entry;
        if (occurrence->count > 1)
            record_repeat(occurrence->finding_id, occurrence->count, true);
    }
}

bool findings_caused_abort(void) {
    return aborting;
}

void findings_forget(void) {
    occurrences = (struct table){0};
    had_failure = false;
}
