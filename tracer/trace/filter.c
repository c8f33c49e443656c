#include "trace/filter.h"

#include <fnmatch.h>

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

bool filter_passes_call(const struct filter *filter, struct trace *trace, const struct traced_call *call) {
    return is_in_scope(filter, call->thread, call->start_ns) &&
           (!filter->failed || call->status || call->outcome < 0) &&
           (!filter->function || fnmatch(filter->function, call->function->name, 0) == 0) &&
           (!filter->kernel || mentions(trace, call->arguments, filter, true) ||
            mentions(trace, call->results, filter, true)) &&
           (!filter->object_name || mentions(trace, call->arguments, filter, false) ||
            mentions(trace, call->results, filter, false));
}

static bool names_object(const char *text, const char *name) {
    for (const char *at = text; (at = strstr(at, name)); at++)
        if (!strchr("0123456789", at[strlen(name)]) || !at[strlen(name)])
            return true;
    return false;
}

bool filter_passes_finding(const struct filter *filter, const struct traced_finding *finding) {
    return !filter->function && !filter->kernel && is_in_scope(filter, finding->thread, finding->time_ns) &&
           (!filter->object_name || names_object(finding->text, filter->object_name));
}

static void count_call(void *count, struct trace *trace, const struct traced_call *call) {
    (void)trace, (void)call;
    ++*(uint64_t *)count;
}

static void count_finding(void *count, struct trace *trace, const struct traced_finding *finding) {
    (void)trace, (void)finding;
    ++*(uint64_t *)count;
}

void trace_set_filter(struct trace *trace, const struct filter *filter) {
    uint64_t count = 0;
    trace->filter = filter;
    if (filter->last != UINT64_MAX)
        trace_read(trace, &(struct visitor){.data = &count, .call = count_call, .finding = count_finding});
    trace->skipped = count - smaller(count, filter->last);
}
