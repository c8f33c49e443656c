#include "rewrite/emit/accesses.h"

#include "rewrite/emit/bounds.h"

struct requests {
    struct saved_pointer pointer; // for an lvalue, that of its address
    struct copy *copy;
    char *before;       // expressions, each followed by a comma
    char *after;        // likewise, each after one
    const char *result; // a variable for the node's value
};

static struct requests *requests_for(const struct operation *operation) {
    static struct {
        const struct operation *key;
        struct requests *value;
    } * all;
    if (hmgeti(all, operation) < 0)
        hmput(all, operation, allocate(sizeof(struct requests)));
    return hmget(all, operation);
}

static struct saved_pointer save_address(const struct operation *access) {
    const char *bytes = format_string("__%s char *", space_name(access->space)), *variable = temporary(bytes);
    return (struct saved_pointer){.variable = variable,
                                  .saving = format_string("%s = (%s)&(", variable, bytes),
                                  .type = format_string("__typeof__(&(%s))", unevaluated_text(access->place))};
}

const char *access_address(struct operation *access) {
    struct saved_pointer *pointer = &requests_for(access)->pointer;
    if (!pointer->variable)
        *pointer = access->place_is_pointer ? save_pointer(access->place) : save_address(access);
    return pointer->variable;
}

const char *access_bounds(const struct operation *access) {
    return bounds_from(origin_of_access(access));
}

void before_access(struct operation *operation, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(&requests_for(operation)->before, "%s, ", format_list(format, arguments));
    va_end(arguments);
}

void after_access(struct operation *operation, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(&requests_for(operation)->after, ", %s", format_list(format, arguments));
    va_end(arguments);
}

static const char *result_of(const struct operation *operation) {
    struct requests *requests = requests_for(operation);
    const char *type = temporary_type(operation->node->type);
    return requests->result = requests->result || !type ? requests->result : temporary(type);
}

const char *stored_value(struct operation *store) {
    if (store->lvalue)
        return result_of(store);
    const char *type = store->value && store->type.kind != CXType_Half ? temporary_type(store->value->type) : NULL;
    const char *value = type ? temporary(type) : NULL;
    if (value)
        wrap(store->value, LAYER_ARGUMENT, format_string("(%s = (", value), "))");
    return value;
}

// A value that no variable can hold is read back.
static void finish_after(const struct operation *operation, const struct requests *requests) {
    const struct node *node = operation->node;
    bool has_value = !is_discarded(node) && node->type.kind != CXType_Void;
    const char *result = has_value ? result_of(operation) : requests->result, *value = result;
    if (has_value && !result && operation->lvalue != operation->place)
        decline("line %u takes the value of a store to a packed member; split it", line_at(node->start)->number);
    if (has_value && !result)
        value = format_string("*(%s)%s%s", requests->pointer.type, requests->pointer.variable,
                              is_unary(node, "++ --") && node->start == node->children[0]->start
                                  ? *node->symbol == '+' ? " - 1" : " + 1"
                                  : "");
    wrap(node, LAYER_PLACE, result ? format_string("(%s = (", result) : "((",
         format_string(")%s%s%s)", requests->after, has_value ? ", " : "", has_value ? value : ""));
}

static const char *save_number(const struct node *number) {
    const char *variable = temporary("clsan_size");
    wrap(number, LAYER_ARGUMENT, format_string("%s = (", variable), ")");
    return variable;
}

static struct copy_side save_side(struct copy *copy, struct node *pointer) {
    const char *bounds = or_unknown(bounds_of(pointer));
    struct saved_pointer saved = save_pointer(pointer);
    wrap(pointer, LAYER_ARGUMENT, saved.saving, ")");
    copy->element_size = saved.pointee_size;
    return (struct copy_side){saved.variable, bounds, saved.space == SPACE_GLOBAL && copy->stride ? copy->stride : "1",
                              saved.type, saved.space};
}

const struct copy *copy_parts(struct operation *operation) {
    struct requests *requests = requests_for(operation);
    const struct node *call = operation->node;
    if (requests->copy)
        return requests->copy;
    struct copy *copy = requests->copy = allocate(sizeof *copy);
    copy->count = save_number(argument_of(call, 2));
    copy->stride = argument_count(call) > 4 ? save_number(argument_of(call, 3)) : NULL;
    copy->to = save_side(copy, argument_of(call, 0));
    copy->from = save_side(copy, argument_of(call, 1));
    return copy;
}

// Without its name the call is a list of expressions that save the operands, and the last of them is the real call.
static void finish_copy(const struct node *call, const struct copy *copy, const char *before) {
    wrap(arrlast(call->children), LAYER_ARGUMENT,
         format_string("%s%s((%s)%s, (%s)%s, (size_t)%s, %s", before, builtin_called(call), copy->to.type,
                       copy->to.address, copy->from.type, copy->from.address, copy->count,
                       copy->stride ? format_string("(size_t)%s, ", copy->stride) : ""),
         ")");
    replace(call->children[0], "");
}

// vload4(index, pointer) becomes vload4(0, (saved index, saved pointer, code, address)).
static void finish_vector_transfer(const struct operation *access, const struct saved_pointer *pointer,
                                   const char *before) {
    const char *index = save_number(access->index);
    wrap(access->index, LAYER_ARGUMENT, "0, (", "");
    wrap(access->place, LAYER_ARGUMENT, pointer->saving,
         format_string("), %1$s += %2$s * %3$zu, %4$s(%5$s)%1$s)", pointer->variable, index, access->stride, before,
                       pointer->type));
}

void finish_operation(struct operation *operation) {
    const struct requests *requests = requests_for(operation);
    const struct saved_pointer *pointer = &requests->pointer;
    const char *before = or_empty(requests->before);
    if (requests->after)
        finish_after(operation, requests);
    if (requests->copy)
        finish_copy(operation->node, requests->copy, before);
    else if (!pointer->variable)
        return;
    else if (operation->index)
        finish_vector_transfer(operation, pointer, before);
    else
        wrap(operation->place, operation->place_is_pointer ? LAYER_ARGUMENT : LAYER_PLACE,
             format_string("(%s(%s)(%s", operation->place_is_pointer ? "" : "*", pointer->type, pointer->saving),
             format_string("), %s%s))", before, pointer->variable));
}
