// Arguments as JSON.
#include "export/exporters.h"

#include <math.h>

static int write_piece(const char *piece, size_t size, void *out) {
    return fwrite_unlocked(piece, 1, size, out) == size ? 0 : -1;
}

void write_json(json_t *value, FILE *out) {
    json_dump_callback(value, write_piece, out, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(value);
}

// Numbers and lists keep their types. All else is the text that a log shows.
static json_t *get_json(struct decoder *in, int depth) {
    struct decoder before = *in;
    struct value value = get_value(in);
    if (value.tag == VALUE_OMITTED)
        return NULL;
    if (value.tag == VALUE_NULL)
        return json_null();
    if (value.tag == VALUE_BLOCKING)
        return json_boolean(value.number);
    if (value.tag == VALUE_SIGNED || (value.tag == VALUE_NUMBER && value.number <= INT64_MAX))
        return json_integer((json_int_t)value.number);
    if (value.tag == VALUE_LIST && depth < VALUE_DEPTH_LIMIT) {
        json_t *items = json_array();
        for (uint64_t i = 0; i < value.detail && !in->overrun; i++)
            json_array_append_new(items, get_json(in, depth + 1));
        return items;
    }
    LOCAL_TEXT(text, 8 * KIB);
    *in = before;
    if (value.tag == VALUE_STRING) {
        get_value(in);
        text_add_printable(&text, value.bytes.data, value.bytes.size);
    } else {
        add_value(&text, in);
    }
    bool is_real = (value.tag == VALUE_FLOAT || value.tag == VALUE_DOUBLE) && isfinite(strtod(text.data, NULL));
    return is_real ? json_real(strtod(text.data, NULL)) : json_string(text.data);
}

void add_json_arguments(json_t *object, const struct traced_call *call) {
    struct decoder in = call->arguments;
    json_t *arguments = json_object();
    for (ptrdiff_t i = 0; i < arrlen(call->function->parameters); i++)
        json_object_set_new(arguments, call->function->parameters[i], get_json(&in, 0));
    json_object_set_new(object, "args", arguments);
    struct value list = get_value(&in);
    if (list.tag == VALUE_LIST) {
        json_t *kernel_arguments = json_array();
        for (uint64_t i = 0; i < list.detail && !in.overrun; i++) {
            const char *name = call->kernel && (ptrdiff_t)i + 1 < arrlen(call->kernel) ? call->kernel[i + 1] : "";
            json_array_append_new(kernel_arguments,
                                  json_pack("{ss? so?}", "name", *name ? name : NULL, "value", get_json(&in, 0)));
        }
        json_object_set_new(object, "kernel_args", kernel_arguments);
    }
    json_t *results = json_array();
    for (in = call->results; in.at < in.end && !in.overrun;)
        json_array_append_new(results, get_json(&in, 0));
    if (json_array_size(results))
        json_object_set(object, "results", results);
    json_decref(results);
}
