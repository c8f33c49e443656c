#include "finding/suppressed.h"

#include "base/options.h"
#include "base/output.h"
#include "base/process.h"
#include "record/ledger.h"

#include <string.h>

static struct suppressions in_force;

void suppressions_load(void) {
    if (!*options.suppressions)
        return;
    LOCAL_TEXT(path, PATH_MAX);
    LOCAL_TEXT(problems, 4096);
    process_add_path(&path, options.suppressions);
    suppressions_read(&in_force, path.data, &problems);
    for (char *rest = problems.data, *problem; (problem = strsep(&rest, "\n")) && *problem;)
        output_notice("%s", problem);
}

bool is_suppressed(const struct suppression_subject *subject) {
    struct suppression *entry = suppression_for(&in_force, subject);
    if (entry && !entry->is_used) {
        ledger_note_suppression_used(entry - in_force.entries);
        entry->is_used = true;
    }
    return entry;
}

void suppressions_list_unused(void) {
    for (struct suppression *entry = in_force.entries; !*process.ledger && entry < in_force.entries + in_force.count;
         entry++) {
        if (!entry->is_used)
            output_notice(UNUSED_SUPPRESSION, options.suppressions, entry->line, entry->rule, entry->text);
        entry->is_used = true;
    }
}
