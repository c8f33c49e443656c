#include "tools/inspect/nans.h"

#include "base/arena.h"
#include "base/options.h"
#include "describe/notes.h"
#include "model/kernels.h"

struct nan_line {
    struct table_entry entry; // by the kernel's name
    const char *what, *place;
    struct kernel_line line;
};

static struct {
    struct command *launch; // pinned
    struct argument_contents output;
    struct table lines;
} first;

static void write_note(void) {
    const struct command *launch = first.launch;
    const struct argument_contents *output = &first.output;
    const struct figures *after = &output->figures[AFTER];
    const struct nan_line *line = (struct nan_line *)table_find(&first.lines, launch->signature->name->id);
    const char *name = launch->signature->parameters[output->index].name->text;
    struct finding *finding = finding_open(
        RULE_FIRST_NAN, launch->site, 0, "kernel %s is the first to make a NaN from inputs without one: %s[%lu]",
        launch->signature->name->text, *name ? name : "its output", after->first_nan / output->lanes);
    finding_note(finding, "output", "%s has %lu NaN and %lu infinite among %lu numbers",
                 argument_name(launch->signature, output->index).text, after->nans, after->infinities, output->count);
    finding_note_command(finding, "launch", launch);
    if (line) {
        finding_note(finding, "from", "%s", line->what);
        finding_point_into_kernel(finding, line->place, "enqueued", line->line);
    } else if (options.kernels != KERNELS_FULL) {
        finding_note(finding, "more", "the option kernels=full gives the kernel's line");
    }
    finding_close(finding);
}

void nans_consider(struct command *launch, const struct argument_contents *arguments, size_t count) {
    const struct argument_contents *output = NULL;
    for (const struct argument_contents *argument = arguments; argument < arguments + count; argument++) {
        if (argument->flags & CONTENTS_ARE_READ && argument->figures[BEFORE].nans)
            return;
        if (!output && argument->figures[AFTER].nans > (argument->writer ? argument->figures[BEFORE].nans : 0))
            output = argument;
    }
    if (!output || first.launch)
        return;
    first.launch = command_pin(launch);
    first.output = *output;
    if (options.kernels != KERNELS_FULL)
        write_note();
}

void nans_take_line(const struct command *launch, const char *what, const char *place, struct kernel_line line) {
    struct nan_line known = {
        {launch->signature->name->id, NULL},
        intern(what)->text,
        intern(place)->text,
        {line.kernel, intern(line.file)->text, intern(line.number)->text, intern(line.text)->text}};
    if (!table_find(&first.lines, known.entry.key))
        table_insert(&first.lines, arena_copy(&known, sizeof known));
}

void nans_at_exit(void) {
    if (first.launch)
        write_note();
}

void nans_after_fork(void) {
    first.launch = NULL;
}
