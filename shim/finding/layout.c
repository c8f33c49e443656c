// A finding as text.
#include "finding/draft.h"

#include "base/process.h"

enum { LABEL_WIDTH = 8 };

void add_label(struct text *text, const char *label) {
    int length = (int)strlen(label) + 1;
    text_add(text, "  %s%c%*s", label, *label ? ':' : ' ', length < LABEL_WIDTH ? LABEL_WIDTH - length : 1, "");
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

static void add_headline(struct text *text, const struct finding *finding, bool coloured) {
    const struct rule_row *rule = &rule_rows[finding->rule];
    bool is_error = rule->severity == SEVERITY_ERROR && !finding->is_preview;
    text_add(text, "%sclsan: ", !coloured ? "" : is_error ? "\033[1;31m" : "\033[1;33m");
    if (finding->is_preview)
        text_add(text, "fault:");
    else
        text_add(text, "%s[%s]:", severity_name(rule->severity), rule->id);
    text_add(text, "%s ", coloured ? "\033[0;1m" : "");
    site_fill_in_locations(text, finding->message);
    text_add(text, "%s\n", coloured ? "\033[0m" : "");
}

void lay_out(struct text *text, const struct finding *finding, unsigned style) {
    const struct site_text *where = &finding->site->text;
    add_headline(text, finding, style & LAYOUT_COLOURED);
    text_add(text, "  --> %s%s%s%s\n", finding->in_kernel, where->location, *where->function ? " in " : "",
             where->function);
    if (*where->source)
        text_add(text, "  %3s | %s\n", where->line, where->source);
    if (process.rank != NO_RANK)
        text_add(text, "  process: rank %d on %s, pid %d\n", process.rank, process.host, process.pid);
    if (style & LAYOUT_BRIEF)
        return text_add(text, "  The program did not recover. The stack is above.\n");
    site_fill_in_locations(text, finding->notes.data);
    add_stack(text, where->stack);
    if (*finding->outcome)
        text_add(text, "  %s\n", finding->outcome);
}
