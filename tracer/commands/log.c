// clsan log
#include "analysis/inspections.h"
#include "api/names.h"
#include "commands/commands.h"
#include "commands/selection.h"
#include "trace/traces.h"

#include <stdlib.h>
#include <unistd.h>

static void log_call(void *data, struct trace *trace, const struct traced_call *call) {
    const bool *follows = data;
    LOCAL_TEXT(line, 32 * KIB);
    text_add(&line, "%11.6f %u ", (double)call->start_ns / 1e9, call->thread);
    add_traced_call(&line, call);
    add_traced_result(&line, call);
    if (call->returned)
        text_add(&line, " <%s>", duration_text(call->end_ns - call->start_ns).text);
    else
        text_add(&line, " <unfinished>");
    if (call->outcome == COMMAND_TIMED)
        text_add(&line, " [device %s]", duration_text(call->device_end_ns - call->device_start_ns).text);
    else if (call->outcome == COMMAND_ESTIMATED)
        text_add(&line, " [device ~%s]", duration_text(call->estimate_ns).text);
    else if (call->outcome < 0)
        text_add(&line, " [failed on the device: %s]", status_name(call->outcome).text);
    else if (call->outcome == OUTCOME_UNKNOWN && call->returned && call_is_command(call) && !*follows)
        text_add(&line, " [not seen to finish]");
    text_add(&line, " at %s", trace_location(trace, call->site));
    puts(line.data);
    struct decoder in = call->contents;
    for (struct argument_contents contents; get_contents(&in, &contents);) {
        printf("%12s%s, %s: %s", "", parameter_name(call->kernel, contents.index).text,
               contents_type_text(&contents).text, figures_text(&contents, BEFORE).text);
        printf(contents.flags & CONTENTS_ARE_WRITTEN ? " -> %s\n" : "\n", figures_text(&contents, AFTER).text);
    }
    if (call->dump)
        printf("%12sdumped in %s\n", "", call->dump);
}

static void log_finding(void *data, struct trace *trace, const struct traced_finding *finding) {
    (void)data, (void)trace;
    printf("%11.6f %u *** %s[%s]: %s at %s\n", (double)finding->time_ns / 1e9, finding->thread,
           severity_name(finding->severity), finding->rule, finding->message, finding->location);
}

int log_command(int count, char **arguments) {
    static const struct option flags[] = {SELECTION_OPTIONS, {"follow", no_argument, NULL, 'w'}, {0}};
    struct selection selection = {.filter = NO_FILTER};
    bool follows = false;
    for (int flag; (flag = getopt_long(count, arguments, ":", flags, NULL)) != -1;) {
        if (flag == 'w')
            follows = true;
        else
            take_selection_flag(&selection, flag, arguments);
    }
    bool has_last = selection.filter.last != UINT64_MAX;
    trace_shows_progress = has_last || !isatty(STDOUT_FILENO);
    struct trace **traces = open_selection(&selection, count, arguments);
    if (follows && (arrlen(traces) > 1 || traces[0]->header.limit || has_last))
        give_up("--follow takes one trace, written without trace_limit, and cannot be combined with --last");
    for (ptrdiff_t i = 0; i < arrlen(traces); i++) {
        if (arrlen(traces) > 1)
            printf("%s==> %s <==\n", i ? "\n" : "", process_name(traces[i]).text);
        trace_read(traces[i],
                   &(struct visitor){.data = &follows, .call = log_call, .finding = log_finding, .follows = follows});
    }
    close_traces(traces);
    return selection.had_trouble ? STATUS_TROUBLE : EXIT_SUCCESS;
}
