// clsan log
#include "api/names.h"
#include "commands/commands.h"
#include "trace/traces.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

struct filter {
    const char *function, *kernel;
    const char *object_name;
    struct value object;
    uint64_t thread, since_ns, until_ns, last;
    bool failed, follow, latest_only;
    // The last lines, if only those are wanted.
    char **kept;
    uint64_t lines;
};

static struct value parse_object(const char *name) {
    const char *hash = strchr(name, '#');
    char *end = NULL;
    struct value object = {.tag = VALUE_OBJECT, .number = hash ? strtoull(hash + 1, &end, 10) : 0};
    for (; object.number && !*end && object.detail < OBJECT_KINDS; object.detail++)
        if (strncmp(name, object_kind_name(object.detail), hash - name) == 0 &&
            !object_kind_name(object.detail)[hash - name])
            return object;
    give_up("--object takes a name such as buffer#3, kernel#1 or event#12, and got '%s'", name);
}

static bool mentions(struct trace *trace, struct decoder values, const struct filter *filter, bool of_kernel) {
    while (values.at < values.end && !values.overrun) {
        struct value value = get_value(&values);
        if (value.tag != VALUE_OBJECT)
            continue;
        const struct traced_object *kernel =
            of_kernel && value.detail == OBJECT_KERNEL ? trace_object(trace, OBJECT_KERNEL, value.number) : NULL;
        if (of_kernel ? kernel && fnmatch(filter->kernel, kernel->names[0], 0) == 0
                      : value.detail == filter->object.detail && value.number == filter->object.number)
            return true;
    }
    return false;
}

static bool is_in_scope(const struct filter *filter, uint32_t thread, uint64_t ns) {
    return (!filter->thread || thread == filter->thread) && ns >= filter->since_ns && ns <= filter->until_ns;
}

static bool passes_filter(const struct filter *filter, struct trace *trace, const struct traced_call *call) {
    return is_in_scope(filter, call->thread, call->start_ns) &&
           (!filter->failed || call->status || call->outcome < 0) &&
           (!filter->function || fnmatch(filter->function, call->function->name, 0) == 0) &&
           (!filter->kernel || mentions(trace, call->arguments, filter, true) ||
            mentions(trace, call->results, filter, true)) &&
           (!filter->object_name || mentions(trace, call->arguments, filter, false) ||
            mentions(trace, call->results, filter, false));
}

static void put_line(struct filter *filter, const char *line) {
    if (filter->last == UINT64_MAX) {
        puts(line);
    } else if (filter->lines < filter->last) {
        arrput(filter->kept, format_string("%s", line));
    } else if (filter->last) {
        free(filter->kept[filter->lines % filter->last]);
        filter->kept[filter->lines % filter->last] = format_string("%s", line);
    }
    filter->lines++;
}

static void print_kept(struct filter *filter) {
    size_t count = arrlen(filter->kept);
    for (size_t i = 0; i < count; i++) {
        char *line = filter->kept[(filter->lines + i) % count];
        puts(line);
        free(line);
    }
    arrfree(filter->kept);
    filter->lines = 0;
}

static void log_call(void *data, struct trace *trace, const struct traced_call *call) {
    struct filter *filter = data;
    if (!passes_filter(filter, trace, call))
        return;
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
    else if (call->outcome < 0)
        text_add(&line, " [failed on the device: %s]", status_name(call->outcome).text);
    else if (call->outcome == OUTCOME_UNKNOWN && call->returned && call_is_command(call) && !filter->follow)
        text_add(&line, " [not seen to finish]");
    text_add(&line, " at %s", trace_location(trace, call->site));
    put_line(filter, line.data);
}

static bool names_object(const char *text, const char *name) {
    for (const char *at = text; (at = strstr(at, name)); at++)
        if (!strchr("0123456789", at[strlen(name)]) || !at[strlen(name)])
            return true;
    return false;
}

static void log_finding(void *data, struct trace *trace, const struct traced_finding *finding) {
    (void)trace;
    struct filter *filter = data;
    if (filter->function || filter->kernel || !is_in_scope(filter, finding->thread, finding->time_ns) ||
        (filter->object_name && !names_object(finding->text, filter->object_name)))
        return;
    char *line = format_string("%11.6f %u *** %s[%s]: %s at %s", (double)finding->time_ns / 1e9, finding->thread,
                               severity_name(finding->severity), finding->rule, finding->message, finding->location);
    put_line(filter, line);
    free(line);
}

static void parse_flags(int count, char **arguments, struct filter *filter) {
    static const struct option flags[] = {{"function", required_argument, NULL, 'f'},
                                          {"kernel", required_argument, NULL, 'k'},
                                          {"object", required_argument, NULL, 'o'},
                                          {"thread", required_argument, NULL, 't'},
                                          {"since", required_argument, NULL, 's'},
                                          {"until", required_argument, NULL, 'u'},
                                          {"last", required_argument, NULL, 'n'},
                                          {"failed", no_argument, NULL, 'x'},
                                          {"follow", no_argument, NULL, 'w'},
                                          {"latest", no_argument, NULL, 'l'},
                                          {0}};
    for (int flag, index = 0; (flag = getopt_long(count, arguments, ":", flags, &index)) != -1;) {
        if (flag == 'f' || flag == 'k')
            *(flag == 'f' ? &filter->function : &filter->kernel) = optarg;
        else if (flag == 'o')
            filter->object = parse_object(filter->object_name = optarg);
        else if (flag == 't' || flag == 'n')
            *(flag == 't' ? &filter->thread : &filter->last) = (uint64_t)number_flag(flags[index].name, optarg);
        else if (flag == 's' || flag == 'u')
            *(flag == 's' ? &filter->since_ns : &filter->until_ns) =
                (uint64_t)(number_flag(flags[index].name, optarg) * 1e9);
        else if (flag == 'x' || flag == 'w')
            *(flag == 'x' ? &filter->failed : &filter->follow) = true;
        else if (flag == 'l')
            filter->latest_only = true;
        else
            fail_on_flag(flag, arguments);
    }
}

int log_command(int count, char **arguments) {
    struct filter filter = {.until_ns = UINT64_MAX, .last = UINT64_MAX};
    parse_flags(count, arguments, &filter);
    bool had_trouble = false;
    struct trace **traces = open_traces(arguments + optind, count - optind, filter.latest_only, &had_trouble);
    if (filter.follow && (arrlen(traces) > 1 || traces[0]->header.limit || filter.last != UINT64_MAX))
        give_up("--follow takes one trace, written without trace_limit, and cannot be combined with --last");
    trace_shows_progress = filter.last != UINT64_MAX || !isatty(STDOUT_FILENO);
    for (ptrdiff_t i = 0; i < arrlen(traces); i++) {
        if (arrlen(traces) > 1)
            printf("%s==> %s <==\n", i ? "\n" : "", process_name(traces[i]).text);
        trace_read(traces[i], &(struct visitor){
                                  .data = &filter, .call = log_call, .finding = log_finding, .follows = filter.follow});
        print_kept(&filter);
    }
    close_traces(traces);
    return had_trouble ? STATUS_TROUBLE : EXIT_SUCCESS;
}
