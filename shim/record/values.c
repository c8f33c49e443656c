#include "record/values.h"

#include "api/names.h"

struct value get_value(struct decoder *in) {
    uint64_t tag = get_number(in);
    struct value value = {.tag = tag};
    switch (tag) {
    case VALUE_OMITTED:
    case VALUE_NULL:
    case VALUE_UNSET:
        break;
    case VALUE_SIGNED:
        value.number = get_signed(in);
        break;
    case VALUE_NAMED:
        value.detail = get_number(in);
        value.number = get_number(in);
        break;
    case VALUE_LIST:
        value.number = get_number(in);
        value.detail = smaller(value.number, VALUE_LIST_LIMIT);
        break;
    case VALUE_BYTES:
        value.number = get_number(in);
        value.bytes = get_bytes(in);
        break;
    case VALUE_STRING:
        value.bytes = get_bytes(in);
        break;
    default:
        value.number = get_number(in);
        if (tag >= VALUE_OBJECT && tag < VALUE_OBJECT + OBJECT_KINDS) {
            value.tag = VALUE_OBJECT;
            value.detail = tag - VALUE_OBJECT;
        } else if (tag > VALUE_UNSET) {
            in->overrun = true;
        }
    }
    return in->overrun ? (struct value){.tag = VALUE_OMITTED} : value;
}

void skip_items(struct decoder *in, const struct value *list) {
    for (uint64_t left = list->tag == VALUE_LIST ? list->detail : 0; left && !in->overrun; left--) {
        struct value item = get_value(in);
        left += item.tag == VALUE_LIST ? item.detail : 0;
    }
}

static void add_scalar(struct text *text, const struct value *value) {
    union {
        uint64_t bits;
        float single;
        double real;
    } number = {value->number};
    switch (value->tag) {
    case VALUE_NULL:
        return text_add(text, "NULL");
    case VALUE_UNSET:
        return text_add(text, "(not set)");
    case VALUE_NUMBER:
        return text_add(text, "%lu", value->number);
    case VALUE_SIGNED:
        return text_add(text, "%ld", (int64_t)value->number);
    case VALUE_ADDRESS:
        return text_add(text, "%#lx", value->number);
    case VALUE_BLOCKING:
        return text_add(text, value->number ? "blocking" : "non-blocking");
    case VALUE_FLOAT:
        return text_add(text, "%.9g", number.single);
    case VALUE_DOUBLE:
        return text_add(text, "%.17g", number.real);
    case VALUE_LOCAL:
        return text_add(text, "local[%lu bytes]", value->number);
    case VALUE_OBJECT:
        return text_add(text, "%s#%lu", object_kind_name(value->detail), value->number);
    case VALUE_NAMED:
        if (value->detail >= NAME_GROUPS)
            return text_add(text, "%#lx", value->number);
        return text_add(text, "%s", value_name(value->detail, value->number).text);
    case VALUE_STRING:
        text_add(text, "\"");
        text_add_printable(text, value->bytes.data, value->bytes.size);
        return text_add(text, "\"");
    case VALUE_BYTES:
        text_add(text, "<%lu bytes%s", value->number, value->bytes.size ? " " : "");
        for (size_t i = 0; i < value->bytes.size; i++)
            text_add(text, "%02x", (uint8_t)value->bytes.data[i]);
        return text_add(text, ">");
    default:
        return;
    }
}

static void add_nested(struct text *text, struct decoder *in, const struct value *value, int depth) {
    if (value->tag != VALUE_LIST)
        return add_scalar(text, value);
    if (depth == VALUE_DEPTH_LIMIT)
        return skip_items(in, value);
    text_add(text, "[");
    for (uint64_t i = 0; i < value->detail && !in->overrun; i++) {
        struct value item = get_value(in);
        text_add(text, "%s", i ? ", " : "");
        add_nested(text, in, &item, depth + 1);
    }
    if (value->number > value->detail)
        text_add(text, ", and %lu more", value->number - value->detail);
    text_add(text, "]");
}

void add_value(struct text *text, struct decoder *in) {
    struct value value = get_value(in);
    add_nested(text, in, &value, 0);
}

void add_kernel_call(struct text *text, const struct call_names *names, struct decoder *kernel_arguments) {
    struct value list = get_value(kernel_arguments);
    text_add(text, "%s(", names->kernel ? names->kernel : "kernel");
    for (uint64_t i = 0; list.tag == VALUE_LIST && i < list.detail && !kernel_arguments->overrun; i++) {
        const char *name = i < names->kernel_parameter_count ? names->kernel_parameters[i] : "";
        text_add(text, "%s%s%s", i ? ", " : "", name, *name ? "=" : "");
        add_value(text, kernel_arguments);
    }
    text_add(text, ")");
}

void add_call(struct text *text, const struct call_names *names, struct decoder arguments) {
    const char *separator = "";
    text_add(text, "%s(", names->function);
    for (size_t i = 0; i < names->parameter_count; i++) {
        struct value value = get_value(&arguments);
        if (value.tag == VALUE_OMITTED)
            continue;
        bool explains_itself = value.tag == VALUE_OBJECT || value.tag == VALUE_BLOCKING;
        text_add(text, "%s%s%s", separator, explains_itself ? "" : names->parameters[i], explains_itself ? "" : "=");
        add_nested(text, &arguments, &value, 0);
        separator = ", ";
    }
    text_add(text, ")");
    if (arguments.at < arguments.end && !arguments.overrun) {
        text_add(text, " ");
        add_kernel_call(text, names, &arguments);
    }
}
