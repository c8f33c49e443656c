#include "analysis/inspections.h"

#include "base/file_names.h"

#include <libgen.h>

struct collector {
    struct inspected_launch *launches;
    bool (*test)(const struct inspected_launch *launch, size_t kept);
    struct {
        char *key;
        uint64_t value;
    } * counts;
};

static char *values_of(struct decoder in, size_t parameters) {
    LOCAL_TEXT(text, 32 * KIB);
    struct value value;
    for (size_t i = 0; i < parameters; i++)
        value = get_value(&in), skip_items(&in, &value);
    for (uint64_t left = get_value(&in).detail; left && !in.overrun; left--) {
        struct decoder item = in;
        value = get_value(&in);
        if (value.tag != VALUE_OBJECT && value.tag != VALUE_ADDRESS && value.tag != VALUE_LOCAL &&
            value.tag != VALUE_BYTES)
            add_value(&text, &item);
        text_add(&text, "\n");
    }
    return format_string("%s", text.data);
}

static void free_launch(struct inspected_launch *launch) {
    free(launch->values);
    free(launch->dump);
    arrfree(launch->arguments);
}

static void on_call(void *data, struct trace *trace, const struct traced_call *call) {
    struct collector *collector = data;
    if (!call->kernel || !call_is_command(call))
        return;
    uint64_t number = shget(collector->counts, call->kernel[0]) + 1;
    shput(collector->counts, call->kernel[0], number);
    struct decoder sizes = traced_argument(call, "global_size"), end = sizes, in = call->contents;
    for (int i = 0; i < 2; i++) {
        struct value value = get_value(&end);
        skip_items(&end, &value);
    }
    struct inspected_launch launch = {trace,
                                      call->kernel,
                                      number,
                                      call->site,
                                      hash_bytes(0, sizes.at, end.at - sizes.at),
                                      values_of(call->arguments, arrlen(call->function->parameters)),
                                      call->dump ? format_string("%s", call->dump) : NULL,
                                      NULL};
    for (struct argument_contents contents; get_contents(&in, &contents);)
        arrput(launch.arguments, contents);
    if (!collector->test || collector->test(&launch, arrlen(collector->launches)))
        arrput(collector->launches, launch);
    else
        free_launch(&launch);
}

struct inspected_launch *inspected_launches(struct trace *trace,
                                            bool (*test)(const struct inspected_launch *launch, size_t kept)) {
    struct collector collector = {.test = test};
    if (trace->header.has_contents)
        trace_read(trace, &(struct visitor){.data = &collector, .call = on_call});
    shfree(collector.counts);
    return collector.launches;
}

void inspected_launches_free(struct inspected_launch *launches) {
    for (ptrdiff_t i = 0; i < arrlen(launches); i++)
        free_launch(&launches[i]);
    arrfree(launches);
}

struct contents_text parameter_name(const char *const *kernel, uint64_t index) {
    struct contents_text name;
    struct text text = text_over(name.text, sizeof name.text);
    add_file_name(&text, kernel && index < (uint64_t)arrlen(kernel) - 1 ? kernel[1 + index] : "");
    text_add(&text, text.length ? "" : "argument%lu", index);
    return name;
}

struct contents_text contents_type_text(const struct argument_contents *contents) {
    struct contents_text type;
    if (contents->scalar == SCALAR_NONE)
        snprintf(type.text, sizeof type.text, "%lu bytes", contents->count * contents->width);
    else
        snprintf(type.text, sizeof type.text, "%s%.0lu x %lu", scalar_name(contents->scalar, contents->width),
                 contents->lanes > 1 ? contents->lanes : 0, contents->count / contents->lanes);
    return type;
}

struct contents_text figures_text(const struct argument_contents *contents, int side) {
    const struct figures *figures = &contents->figures[side];
    struct contents_text result;
    struct text text = text_over(result.text, sizeof result.text);
    int digits = contents->scalar == SCALAR_FLOATING ? 7 : 17;
    if (!(contents->flags & CONTENTS_HAS_BEFORE << side))
        return text_add(&text, "%s",
                        side == AFTER && !(contents->flags & CONTENTS_ARE_WRITTEN) ? "the same" : "not known"),
               result;
    text_add(&text, "hash %08lx", figures->hash);
    if (contents->scalar != SCALAR_NONE && figures->least <= figures->most)
        text_add(&text, ", from %.*g to %.*g", digits, figures->least, digits, figures->most);
    text_add(&text, figures->nans ? ", %lu NaN" : "", figures->nans);
    text_add(&text, figures->infinities ? ", %lu infinite" : "", figures->infinities);
    text_add(&text, figures->unset ? ", %lu unset" : "", figures->unset);
    return result;
}

bool open_dump(struct array *array, const struct inspected_launch *launch, uint64_t index, int side) {
    if (!launch->dump)
        return false;
    char *folder = format_string("%s", launch->trace->path);
    char *path = format_string("%s/%s/%s.%s.npy", dirname(folder), launch->dump,
                               parameter_name(launch->kernel, index).text, side == AFTER ? "after" : "before");
    const char *problem = array_open(array, path);
    if (problem)
        complain("%s: %s", path, problem);
    free(folder);
    free(path);
    return !problem;
}
