// clsan diff
#include "analysis/divergence.h"
#include "analysis/summary.h"
#include "base/options.h"
#include "commands/commands.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>

// A change smaller than this is timing noise, whatever its share.
enum { NOISE_NS = 100000 };

// Lines move between versions, so they do not count.
static bool is_among(const struct traced_finding *finding, const struct finding_group *groups) {
    for (const struct finding_group *group = groups; group < groups + arrlen(groups); group++) {
        const struct traced_finding *other = group->example;
        if (strcmp(finding->rule, other->rule) == 0 && strcmp(finding->function, other->function) == 0 &&
            strcmp(basename(finding->file), basename(other->file)) == 0 &&
            same_but_for_numbers(finding->message, other->message))
            return true;
    }
    return false;
}

static size_t print_findings_only_in(const char *label, const struct finding_group *groups,
                                     const struct finding_group *others) {
    size_t count = 0;
    for (const struct finding_group *group = groups; group < groups + arrlen(groups); group++) {
        const struct traced_finding *finding = group->example;
        bool is_alone = !is_among(finding, others);
        count += is_alone && finding->severity != SEVERITY_NOTE;
        if (is_alone)
            printf("%s %s[%s]: %s at %s%s\n", label, severity_name(finding->severity), finding->rule, finding->message,
                   finding->location, run_label(group->example_trace).text);
    }
    return count;
}

static const struct activity *find_activity(struct activity *const *activities, const char *name) {
    for (ptrdiff_t i = 0; i < arrlen(activities); i++)
        if (strcmp(activities[i]->name, name) == 0)
            return activities[i];
    return NULL;
}

struct comparison {
    const char *heading;
    bool is_time;
    double threshold;
    size_t over;
};

static void print_row(struct comparison *table, const char *name, const struct activity *old,
                      const struct activity *new) {
    const struct activity *sides[] = {old, new};
    uint64_t amounts[2] = {0};
    if (table->heading)
        printf("\n%-32s %10s %10s %12s %12s %9s\n", table->heading, "old count", "new count", "old total", "new total",
               "change");
    table->heading = NULL;
    printf("%-32s %10lu %10lu", name, old ? old->count : 0, new ? new->count : 0);
    bool is_known = true;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        bool is_untimed = table->is_time && sides[i] && !sides[i]->times.count;
        amounts[i] = !sides[i] ? 0 : table->is_time ? sides[i]->times.total : sides[i]->bytes;
        LOCAL_TEXT(amount, 64);
        text_add(&amount, "%s%s", table->is_time && sides[i] && sides[i]->is_estimated ? "~" : "",
                 (table->is_time ? duration_text(amounts[i]) : bytes_text(amounts[i])).text);
        printf(" %12s", is_untimed ? "-" : amount.data);
        is_known &= !is_untimed;
    }
    double change = amounts[0] ? 100 * ((double)amounts[1] / (double)amounts[0] - 1) : amounts[1] ? INFINITY : 0;
    bool is_over = is_known && change > table->threshold && (!table->is_time || amounts[1] - amounts[0] > NOISE_NS);
    if (!is_known)
        printf(" %9s", "untimed");
    else if (old && new &&isfinite(change))
        printf(" %+8.1f%%", change);
    else
        printf(" %9s", new ? "new" : "gone");
    puts(is_over ? "  over the threshold" : "");
    table->over += is_over;
}

static size_t print_table(struct comparison table, struct activity *const *old, struct activity *const *new) {
    for (ptrdiff_t i = 0; i < arrlen(new); i++)
        print_row(&table, new[i]->name, find_activity(old, new[i]->name), new[i]);
    for (ptrdiff_t i = 0; i < arrlen(old); i++)
        if (!find_activity(new, old[i]->name))
            print_row(&table, old[i]->name, old[i], NULL);
    return table.over;
}

static bool has_only_untimed_kernels(const struct summary *summary) {
    struct activity *const *kernels = summary->tables.kernels.list;
    for (ptrdiff_t i = 0; i < arrlen(kernels); i++)
        if (kernels[i]->times.count)
            return false;
    return arrlen(kernels);
}

static double parse_percentage(char *text) {
    if (*text && text[strlen(text) - 1] == '%')
        text[strlen(text) - 1] = '\0';
    return number_flag("threshold", text);
}

// Processes are paired in the order of their ranks and starts.
static size_t print_divergences(struct trace **old, struct trace **new, struct tolerance tolerance) {
    size_t count = 0;
    for (ptrdiff_t i = 0; i < arrlen(old) && i < arrlen(new); i++) {
        if (!old[i]->header.has_contents && !new[i]->header.has_contents)
            continue;
        if (arrlen(old) > 1 || arrlen(new) > 1)
            printf("\n%s against %s:", process_name(old[i]).text, process_name(new[i]).text);
        if (old[i]->header.has_contents && new[i]->header.has_contents)
            count += print_divergence(old[i], new[i], tolerance);
        else
            printf("\nOutputs are not compared: only one of the runs had inspect=summary.\n");
    }
    return count;
}

int diff_command(int count, char **arguments) {
    static const struct option flags[] = {{"threshold", required_argument, NULL, 't'},
                                          {"tolerance", required_argument, NULL, 'r'},
                                          {"latest", no_argument, NULL, 'l'},
                                          {0}};
    struct tolerance tolerance = {USUAL_TOLERANCE, false};
    double threshold = INFINITY;
    bool latest_only = false;
    for (int flag; (flag = getopt_long(count, arguments, ":", flags, NULL)) != -1;) {
        if (flag == 't')
            threshold = parse_percentage(optarg);
        else if (flag == 'r')
            tolerance = (struct tolerance){number_flag("tolerance", optarg), true};
        else if (flag == 'l')
            latest_only = true;
        else
            fail_on_flag(flag, arguments);
    }
    if (count - optind != 2)
        give_up("diff takes two paths, the old run and the new");
    bool had_trouble = false;
    struct trace **old_traces = open_traces((char *[]){arguments[optind], NULL}, 1, latest_only, &had_trouble);
    struct trace **new_traces = open_traces((char *[]){arguments[optind + 1], NULL}, 1, latest_only, &had_trouble);
    struct summary old = summarise(old_traces), new = summarise(new_traces);
    if (isfinite(threshold) && (has_only_untimed_kernels(&old) || has_only_untimed_kernels(&new)))
        give_up("--threshold needs device times, and one of the runs has none, as under timing=off");
    size_t found = print_findings_only_in("new: ", new.findings, old.findings);
    size_t gone = print_findings_only_in("gone:", old.findings, new.findings);
    printf("%zu new finding%s, %zu gone\n", found, plural(found), gone);
    found += print_divergences(old_traces, new_traces, tolerance);
    size_t over = print_table((struct comparison){"Kernels", true, threshold, 0}, old.tables.kernels.list,
                              new.tables.kernels.list);
    over += print_table((struct comparison){"Transfers", false, threshold, 0}, old.tables.transfers.list,
                        new.tables.transfers.list);
    if (isfinite(threshold))
        printf("\n%zu over the threshold of %g%%\n", over, threshold);
    summary_free(&old);
    summary_free(&new);
    close_traces(old_traces);
    close_traces(new_traces);
    return had_trouble ? STATUS_TROUBLE : found || over ? STATUS_FINDINGS : EXIT_SUCCESS;
}
