// The strings, functions, sites and objects that a trace's calls refer to.
#include "trace/state.h"

#include "api/names.h"

#include <stdlib.h>

enum { MOST_FUNCTIONS = 1 << 16 };

static char *get_printable(struct decoder *in) {
    struct span bytes = get_bytes(in);
    return printable_copy(bytes.data, bytes.size);
}

bool define_string(struct trace_state *state, struct decoder *in) {
    uint64_t id = get_number(in);
    struct span bytes = get_bytes(in);
    if (!in->overrun && hmgeti(state->strings, id) < 0) {
        hmput(state->strings, id, printable_copy(bytes.data, bytes.size));
        hmput(state->raw_strings, id, format_string("%.*s", (int)bytes.size, bytes.data));
    }
    return !in->overrun;
}

static const char *get_string(struct trace_state *state, struct decoder *in, bool raw) {
    uint64_t id = get_number(in);
    const char *string = raw ? hmget(state->raw_strings, id) : hmget(state->strings, id);
    in->overrun |= !string;
    return string ? string : "";
}

bool define_function(struct trace_state *state, struct decoder *in) {
    uint64_t id = get_number(in);
    if (id >= MOST_FUNCTIONS)
        return false;
    while ((size_t)arrlen(state->functions) <= id)
        arrput(state->functions, NULL);
    if (state->functions[id])
        return true;
    struct traced_function *function = state->functions[id] = allocate(sizeof *function);
    function->id = id;
    function->name = get_printable(in);
    function->launches =
        strcmp(function->name, "clEnqueueNDRangeKernel") == 0 || strcmp(function->name, "clEnqueueTask") == 0;
    function->kind = get_number(in);
    for (uint64_t left = get_number(in); left && !in->overrun; left--)
        arrput(function->parameters, get_printable(in));
    return !in->overrun;
}

bool define_site(struct trace_state *state, struct decoder *in) {
    uint64_t id = get_number(in);
    if (hmgeti(state->sites, id) >= 0)
        return true;
    struct traced_site site = {0};
    for (uint64_t left = get_number(in); left && !in->overrun; left--) {
        struct raw_frame frame = {.is_python = get_number(in)};
        frame.path = get_string(state, in, true);
        frame.identity = get_string(state, in, true);
        frame.position = get_number(in);
        arrput(site.frames, frame);
    }
    // Its strings may have been dropped or damaged, and then a later definition is better.
    if (in->overrun)
        arrfree(site.frames);
    else
        hmput(state->sites, id, site);
    return true;
}

static uint64_t object_key(enum object_kind kind, uint64_t serial) {
    return serial * OBJECT_KINDS + kind;
}

bool define_object(struct trace *trace, struct decoder *in, const struct visitor *visitor) {
    struct trace_state *state = trace->state;
    struct traced_object object = {.kind = smaller(get_number(in), OBJECT_KINDS)};
    object.serial = get_number(in);
    object.size = get_number(in);
    uint64_t name_count = get_number(in), key = object_key(object.kind, object.serial);
    if (in->overrun || object.kind == OBJECT_KINDS)
        return false;
    if (name_count && hmgeti(state->objects, key) < 0) {
        for (; name_count && !in->overrun; name_count--)
            arrput(object.names, get_string(state, in, false));
        if (in->overrun)
            arrfree(object.names);
        else
            hmput(state->objects, key, object);
    }
    if (visitor->object)
        visitor->object(visitor->data, trace, &object);
    return true;
}

void free_definitions(struct trace_state *state) {
    for (ptrdiff_t i = 0; i < hmlen(state->strings); i++) {
        free(state->strings[i].value);
        free(state->raw_strings[i].value);
    }
    for (ptrdiff_t i = 0; i < hmlen(state->sites); i++) {
        arrfree(state->sites[i].value.frames);
        free(state->sites[i].value.location);
    }
    for (ptrdiff_t i = 0; i < hmlen(state->objects); i++)
        arrfree(state->objects[i].value.names);
    for (ptrdiff_t i = 0; i < arrlen(state->functions); i++) {
        struct traced_function *function = state->functions[i];
        for (ptrdiff_t j = 0; function && j < arrlen(function->parameters); j++)
            free(function->parameters[j]);
        if (function) {
            arrfree(function->parameters);
            free(function->name);
        }
        free(function);
    }
    hmfree(state->strings);
    hmfree(state->raw_strings);
    hmfree(state->sites);
    hmfree(state->objects);
    arrfree(state->functions);
}

const struct traced_function *trace_function(const struct trace *trace, uint64_t id) {
    return id < (size_t)arrlen(trace->state->functions) ? trace->state->functions[id] : NULL;
}

const struct traced_object *trace_object(struct trace *trace, enum object_kind kind, uint64_t serial) {
    uint64_t key = object_key(kind, serial);
    ptrdiff_t index = hmgeti(trace->state->objects, key);
    return index < 0 ? NULL : &trace->state->objects[index].value;
}

const char *trace_string(struct trace *trace, uint64_t id) {
    const char *string = hmget(trace->state->strings, id);
    return string ? string : "";
}

struct source_frame *site_frames(struct trace *trace, uint32_t site) {
    uint64_t key = site;
    const struct raw_frame *frames = hmget(trace->state->sites, key).frames;
    return frames ? resolve_frames(frames, arrlen(frames)) : NULL;
}

const char *trace_location(struct trace *trace, uint32_t site_id) {
    uint64_t key = site_id;
    ptrdiff_t index = hmgeti(trace->state->sites, key);
    if (index < 0)
        return "?";
    struct traced_site *site = &trace->state->sites[index].value;
    if (!site->location) {
        struct source_frame *frames = site_frames(trace, site_id);
        const char *location = frames ? user_frame(frames)->location : "?";
        site->location = printable_copy(location, strlen(location));
        free_frames(frames);
    }
    return site->location;
}

struct decoder traced_argument(const struct traced_call *call, const char *name) {
    struct decoder in = call->arguments;
    for (ptrdiff_t i = 0; i < arrlen(call->function->parameters); i++) {
        if (strcmp(call->function->parameters[i], name) == 0)
            return in;
        struct value value = get_value(&in);
        skip_items(&in, &value);
    }
    return decoder_over(in.end, 0);
}

void add_traced_call(struct text *text, const struct traced_call *call) {
    const struct traced_function *function = call->function;
    struct call_names names = {
        function->name, (const char *const *)function->parameters, arrlen(function->parameters), NULL, NULL, 0};
    if (call->kernel) {
        names.kernel = call->kernel[0];
        names.kernel_parameters = call->kernel + 1;
        names.kernel_parameter_count = arrlen(call->kernel) - 1;
    }
    add_call(text, &names, call->arguments);
}

void add_traced_result(struct text *text, const struct traced_call *call) {
    const char *separator = " = ";
    if (call->status) {
        text_add(text, " = %s", status_name(call->status).text);
        separator = ", ";
    }
    for (struct decoder results = call->results; results.at < results.end && !results.overrun; separator = ", ") {
        text_add(text, "%s", separator);
        add_value(text, &results);
    }
}
