// A note goes to the trace alone. Its locations are left for the reader to find, so that it costs the program nothing.
#include "finding/draft.h"

#include "base/arena.h"
#include "record/ledger.h"

enum { MOST_OF_ONE_RULE = 10 };

static struct {
    struct table subjects;
    uint8_t counts[RULES];
} noted;

bool note_is_wanted(enum rule rule, uint64_t key) {
    return noted.counts[rule] < MOST_OF_ONE_RULE && table_add_key(&noted.subjects, key) && ++noted.counts[rule];
}

static const char *as_traced(struct site *site) {
    LOCAL_TEXT(text, 32);
    text_add(&text, TRACED_SITE "%u>", record_site(site));
    return intern(text.data)->text;
}

void note_record(struct finding *note) {
    const char *rule = rule_rows[note->rule].id;
    struct site_text where = {as_traced(note->site), "", "", "", "", ""};
    struct text text = text_over(arena_allocate(TEXT_LIMIT), TEXT_LIMIT);
    LOCAL_TEXT(message, LINE_LIMIT);
    site_replace_placeholders(&message, note->message, as_traced);
    text_add(&text, "clsan: note[%s]: %s\n  --> %s%s\n", rule, message.data, note->in_kernel, where.location);
    site_replace_placeholders(&text, note->notes.data, as_traced);
    record_finding(&(struct finding_record){SEVERITY_NOTE, rule, message.data, text.data, &where, note->kernel_line});
    ledger_add(LEDGER_NOTE, "");
    arena_free(text.data);
    arena_free(note);
}

void notes_after_fork(void) {
    memset(&noted, 0, sizeof noted);
}
