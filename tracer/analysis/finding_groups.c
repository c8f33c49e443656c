#include "analysis/finding_groups.h"

#include <ctype.h>
#include <stdlib.h>
#include <time.h>

static const char *past_number(const char *text) {
    if (isdigit((unsigned char)*text))
        text += strspn(text, text[0] == '0' && text[1] == 'x' ? "0123456789abcdefx" : "0123456789.");
    return text;
}

bool same_but_for_numbers(const char *a, const char *b) {
    // A digit inside a word is part of a name.
    for (bool in_word = false;; a++, b++) {
        a = in_word ? a : past_number(a);
        b = in_word ? b : past_number(b);
        if (*a != *b || !*a)
            return *a == *b;
        in_word = isalnum((unsigned char)*a) || *a == '_';
    }
}

static bool belongs_in(const struct finding_group *group, const struct trace *trace,
                       const struct traced_finding *finding) {
    return arrlast(group->traces) != trace && strcmp(group->example->rule, finding->rule) == 0 &&
           strcmp(group->example->location, finding->location) == 0 &&
           same_but_for_numbers(group->example->message, finding->message);
}

static void add_to_groups(struct finding_group **groups, struct trace *trace, const struct traced_finding *finding) {
    ptrdiff_t index = 0;
    while (index < arrlen(*groups) && !belongs_in(&(*groups)[index], trace, finding))
        index++;
    if (index == arrlen(*groups))
        arrput(*groups, ((struct finding_group){.example = finding, .example_trace = trace}));
    struct finding_group *group = &(*groups)[index];
    if (trace->run.number > group->example_trace->run.number) {
        group->example = finding;
        group->example_trace = trace;
    }
    arrput(group->traces, trace);
    group->count += finding->count;
}

struct finding_group *group_findings(struct trace **traces) {
    struct finding_group *groups = NULL;
    static const enum severity order[] = {SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE};
    for (const enum severity *severity = order; severity < order + COUNT_OF(order); severity++)
        for (ptrdiff_t i = 0; i < arrlen(traces); i++)
            for (ptrdiff_t j = 0; j < arrlen(traces[i]->findings); j++)
                if (traces[i]->findings[j].severity == *severity)
                    add_to_groups(&groups, traces[i], &traces[i]->findings[j]);
    return groups;
}

void free_finding_groups(struct finding_group *groups) {
    for (ptrdiff_t i = 0; i < arrlen(groups); i++)
        arrfree(groups[i].traces);
    arrfree(groups);
}

static bool is_in_run(const struct trace *trace, unsigned run) {
    return run == EVERY_RUN || trace->run.number == run;
}

struct finding_counts count_findings(struct trace **traces, const struct finding_group *groups, unsigned run) {
    struct finding_counts counts = {0};
    for (const struct finding_group *group = groups; group < groups + arrlen(groups); group++) {
        bool occurs = false;
        for (ptrdiff_t i = 0; i < arrlen(group->traces) && !occurs; i++)
            occurs = is_in_run(group->traces[i], run);
        enum severity severity = group->example->severity;
        *(severity == SEVERITY_ERROR     ? &counts.errors
          : severity == SEVERITY_WARNING ? &counts.warnings
                                         : &counts.notes) += occurs;
    }
    for (ptrdiff_t i = 0; i < arrlen(traces); i++) {
        if (is_in_run(traces[i], run)) {
            counts.errors += traces[i]->header.missed_errors;
            counts.warnings += traces[i]->header.missed_warnings;
        }
    }
    return counts;
}

struct counts_text counts_text(struct finding_counts counts) {
    struct counts_text result;
    struct text text = text_over(result.text, sizeof result.text);
    text_add(&text, "%zu error%s, %zu warning%s", counts.errors, plural(counts.errors), counts.warnings,
             plural(counts.warnings));
    if (counts.notes)
        text_add(&text, ", %zu note%s", counts.notes, plural(counts.notes));
    return result;
}

// Takes traces of one run that have ranks, in order.
static void add_ranks(struct text *text, struct trace **traces, ptrdiff_t count) {
    text_add(text, traces[count - 1]->header.rank > traces[0]->header.rank ? "ranks " : "rank ");
    for (ptrdiff_t first = 0, last; first < count; first = last + 1) {
        for (last = first; last + 1 < count && traces[last + 1]->header.rank - traces[last]->header.rank <= 1;)
            last++;
        text_add(text, "%s%d", first ? ", " : "", traces[first]->header.rank);
        if (traces[last]->header.rank > traces[first]->header.rank)
            text_add(text, "-%d", traces[last]->header.rank);
    }
    text_add(text, "%s", run_label(traces[0]).text);
}

char *group_processes_text(const struct finding_group *group) {
    LOCAL_TEXT(text, 1024);
    struct trace **traces = group->traces;
    for (ptrdiff_t first = 0, end; first < arrlen(traces); first = end) {
        text_separate(&text, ", ");
        end = first + 1;
        if (traces[first]->header.rank < 0) {
            text_add(&text, "%s", process_name(traces[first]).text);
            continue;
        }
        while (end < arrlen(traces) && traces[end]->run.number == traces[first]->run.number)
            end++;
        add_ranks(&text, traces + first, end - first);
    }
    // A list that was too long may end inside a character.
    char *list = printable_copy(text.data, text.length);
    char *whole = format_string("%s%s%s", list, text.length + 1 == text.capacity ? "..." : "",
                                is_of_latest_run(group->example_trace) ? "" : ", and not in the latest run");
    free(list);
    return whole;
}

char *runs_text(struct trace **traces, const struct finding_group *groups) {
    enum { LONGEST_LINE = 256 };
    size_t capacity = LONGEST_LINE * traces[0]->run.count;
    struct text text = text_over(allocate(capacity), capacity);
    for (ptrdiff_t i = 0; i < arrlen(traces) && traces[0]->run.count > 1; i++) {
        const struct traced_run *run = &traces[i]->run;
        if (i && run->number == traces[i - 1]->run.number)
            continue;
        char start[64];
        strftime(start, sizeof start, "%F %T %z", localtime(&(time_t){(time_t)(run->start_unix_ns / 1000000000)}));
        text_add(&text, "run %u of %u, begun %s: %s%s\n", run->number, run->count, start,
                 counts_text(count_findings(traces, groups, run->number)).text,
                 is_of_latest_run(traces[i]) ? "; --latest shows this run alone" : "");
    }
    return text.data;
}
