#include "commands/selection.h"

#include "api/names.h"
#include "trace/traces.h"

#include <stdlib.h>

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

void take_selection_flag(struct selection *selection, int flag, char **arguments) {
    struct filter *filter = &selection->filter;
    if (flag == 'F' || flag == 'K')
        *(flag == 'F' ? &filter->function : &filter->kernel) = optarg;
    else if (flag == 'O')
        filter->object = parse_object(filter->object_name = optarg);
    else if (flag == 'T' || flag == 'N')
        *(flag == 'T' ? &filter->thread : &filter->last) =
            (uint64_t)number_flag(flag == 'T' ? "thread" : "last", optarg);
    else if (flag == 'S' || flag == 'U')
        *(flag == 'S' ? &filter->since_ns : &filter->until_ns) =
            (uint64_t)(number_flag(flag == 'S' ? "since" : "until", optarg) * 1e9);
    else if (flag == 'X' || flag == 'L')
        *(flag == 'X' ? &filter->failed : &selection->latest_only) = true;
    else
        fail_on_flag(flag, arguments);
}

struct trace **open_selection(struct selection *selection, int count, char **arguments) {
    struct trace **traces =
        open_traces(arguments + optind, count - optind, selection->latest_only, &selection->had_trouble);
    for (ptrdiff_t i = 0; i < arrlen(traces); i++)
        trace_set_filter(traces[i], &selection->filter);
    return traces;
}
