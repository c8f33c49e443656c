// Printing and recording closed findings. Their lines come from the helper, so that waits until the lock can be let go.
#include "finding/draft.h"

#include "base/arena.h"
#include "base/options.h"
#include "base/output.h"
#include "base/process.h"
#include "base/stacks.h"
#include "finding/suppressed.h"
#include "record/ledger.h"
#include "record/records.h"

#include <signal.h>
#include <stdlib.h>

static struct list closed;
static const struct site *last_previewed;
static bool had_failure, aborting;

static bool write_to_log(const struct text *text) {
    LOCAL_TEXT(pattern, PATH_MAX);
    LOCAL_TEXT(path, PATH_MAX);
    process_add_path(&pattern, options.log_file);
    const char *mark = strstr(pattern.data, "%p");
    if (mark)
        text_add(&path, "%.*s%d%s", (int)(mark - pattern.data), pattern.data, process.pid, mark + 2);
    return output_append(mark ? path.data : pattern.data, text->data, text->length);
}

static void print(const struct finding *finding, struct text *text) {
    bool was_previewed = finding->rule == RULE_CRASH && !finding->is_preview && finding->site == last_previewed;
    unsigned style = was_previewed ? LAYOUT_BRIEF : 0;
    text->length = 0;
    lay_out(text, finding, style);
    if (*options.log_file && write_to_log(text))
        return;
    if (output_is_coloured()) {
        text->length = 0;
        lay_out(text, finding, style | LAYOUT_COLOURED);
    }
    output_write(text->data, text->length);
}

static void record(const struct finding *finding, struct text *text) {
    const struct rule_row *rule = &rule_rows[finding->rule];
    LOCAL_TEXT(message, LINE_LIMIT);
    site_fill_in_locations(&message, finding->message);
    lay_out(text, finding, 0);
    uint64_t id = record_finding(&(struct finding_record){rule->severity, rule->id, message.data, text->data,
                                                          &finding->site->text, finding->kernel_line});
    sighting_issued(finding->sighting, finding->key, finding->site, id);
    ledger_add(rule->severity == SEVERITY_ERROR ? LEDGER_ERROR : LEDGER_WARNING, "");
    had_failure |= rule->severity == SEVERITY_ERROR || options.fail_on == FAIL_ON_WARNING;
}

static void abort_for_error(void) {
    aborting = true;
    trace_end(ENDING_SIGNAL, SIGABRT);
    lock_suspend();
    abort();
}

static void issue(const struct finding *finding) {
    const struct rule_row *rule = &rule_rows[finding->rule];
    if (finding->is_preview)
        sighting_forget(finding->sighting);
    else if (sighting_repeats_line(finding->sighting, finding->key, finding->site))
        return;
    if (is_suppressed(
            &(struct suppression_subject){rule->id, finding->site->text.stack, finding->call, finding->kernel}))
        return;
    struct text text = text_over(arena_allocate(2 * TEXT_LIMIT), 2 * TEXT_LIMIT);
    if (finding->is_preview)
        last_previewed = finding->site;
    else
        record(finding, &text);
    print(finding, &text);
    arena_free(text.data);
    if (rule->severity == SEVERITY_ERROR && finding->rule != RULE_CRASH && options.on_error == ON_ERROR_ABORT)
        abort_for_error();
}

static struct site *unknown_site_of(const struct finding *finding) {
    struct site *site = finding->site->text.location ? site_unknown_in(finding->message) : finding->site;
    return site ? site : site_unknown_in(finding->notes.data);
}

// A finding stays listed while the helper runs, so that a thread that ends the process meanwhile issues it itself.
static void issue_closed(void *unused) {
    (void)unused;
    for (struct finding *finding; (finding = (struct finding *)closed.first);) {
        struct site *unknown = unknown_site_of(finding);
        if (unknown) {
            site_text(unknown);
            continue;
        }
        list_remove(&closed, &finding->link);
        issue(finding);
        arena_free(finding);
    }
}

void findings_issue(void) {
    lock_defer(NULL);
    if (closed.first)
        with_ample_stack(issue_closed, NULL);
}

void finding_close(struct finding *finding) {
    if (finding && finding_is_shown(finding)) {
        list_append(&closed, &finding->link);
        lock_defer(findings_issue);
    } else if (finding) {
        note_record(finding);
    }
}

void finding_preview(struct finding *finding) {
    if (finding)
        finding->is_preview = true;
    finding_close(finding);
}

bool findings_fail_the_run(void) {
    return had_failure;
}

void findings_fail_for_missing_check(void) {
    had_failure = true;
}

bool findings_caused_abort(void) {
    return aborting;
}

void findings_after_fork(void) {
    repeats_after_fork();
    notes_after_fork();
    closed = (struct list){0};
    had_failure = false;
}
