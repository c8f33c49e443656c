// What clang has seen in a source that builds.
#include "checks/subjects.h"

#include "base/arena.h"
#include "base/rewriter_protocol.h"
#include "base/tables.h"

enum { SLIP, LINE, FILE_NAME, FUNCTION_NAME, DETAIL, TEXT };

static struct finding *open_slip(const struct row *row, const struct object *program, struct site *site) {
    const char *function = row->columns[FUNCTION_NAME], *detail = row->columns[DETAIL];
    uint64_t subject = hash_string(hash_string(0, function), detail);
    struct finding *finding;
    switch (row_number(row, SLIP)) {
    case SLIP_UNSET:
        finding = finding_open(RULE_UNSET_VARIABLE, site, subject, "%s uses its variable %s, which is uninitialised",
                               function, detail);
        finding_note(finding, "help", "a private variable starts undefined; give it a first value");
        return finding;
    case SLIP_FORMAT:
        finding = finding_open(RULE_PRINTF_FORMAT, site, subject, "in a printf of %s, %s", function, detail);
        finding_note(finding, "help",
                     "drivers differ in what they then print; cast the argument, or change the format");
        return finding;
    default:
        finding = finding_open(RULE_NEEDLESS_TEST, site, subject,
                               "%s calls %s, but is built with the promise that there is no NaN or infinity", function,
                               detail);
        finding_note(finding, "options", "%s",
                     program->program.options ? program->program.options : "(those of an earlier step)");
        finding_note(finding, "help",
                     "the compiler may drop the test; build without -cl-finite-math-only and -cl-fast-relaxed-math");
        return finding;
    }
}

void check_slips(char **rest, const struct object *program, struct site *site) {
    struct rows rows = take_rows(rest, 'W', TEXT + 1);
    for (const struct row *row = rows.rows; row < rows.rows + rows.count; row++) {
        const char *function = intern(row->columns[FUNCTION_NAME])->text, *file = row->columns[FILE_NAME];
        struct finding *finding = open_slip(row, program, site);
        LOCAL_TEXT(place, 1024);
        text_add(&place, "%s%s, line %s", *file ? file : function, *file ? "" : " source", row->columns[LINE]);
        finding_involves(finding, NULL, function);
        finding_point_into_kernel(finding, place.data, "built",
                                  (struct kernel_line){function, file, row->columns[LINE], row->columns[TEXT]});
        finding_close(finding);
    }
    arena_free(rows.rows);
}
