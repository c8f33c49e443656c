// Composing a finding.
#include "finding/draft.h"

#include "base/arena.h"

static void add_formatted(struct finding *finding, struct text *text, const char *format, va_list arguments) {
    struct text raw = text_over(finding->scratch, sizeof finding->scratch);
    text_add_list(&raw, format, arguments);
    text_add_printable(text, raw.data, raw.length);
}

struct finding *finding_open_list(enum rule rule, struct site *site, uint64_t subject, const char *format,
                                  va_list arguments) {
    ASSERT_LOCKED();
    uint64_t key = hash_pair(rule, subject);
    bool is_note = rule_rows[rule].severity == SEVERITY_NOTE;
    struct sighting *sighting = is_note ? NULL : sighting_unless_repeat(key, site);
    if (is_note ? !note_is_wanted(rule, key) : !sighting)
        return NULL;
    struct finding *finding = arena_allocate(sizeof *finding);
    finding->rule = rule;
    finding->site = site;
    finding->key = key;
    finding->sighting = sighting;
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

bool finding_is_shown(const struct finding *finding) {
    return finding && rule_rows[finding->rule].severity != SEVERITY_NOTE;
}

void finding_involves(struct finding *finding, const char *function, const char *kernel) {
    if (finding && !finding->call)
        finding->call = function;
    if (finding && !finding->kernel)
        finding->kernel = kernel;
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

void finding_point_into_kernel(struct finding *finding, const char *place, const char *verb, struct kernel_line line) {
    if (!finding)
        return;
    finding->kernel_line = (struct kernel_line){intern(line.kernel)->text, intern(line.file)->text,
                                                intern(line.number)->text, intern(line.text)->text};
    struct text text = text_over(finding->in_kernel, sizeof finding->in_kernel);
    text_add_printable(&text, place, strlen(place));
    text_add(&text, "\n  %3s | ", line.number);
    text_add_printable(&text, line.text, strlen(line.text));
    text_add(&text, "\n  %s at ", verb);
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
