#include "rewrite/emit/bounds.h"

#include "rewrite/emit/shadows.h"
#include "rewrite/emit/tables.h"

const struct companion bounds_companion = {"bounds", "clsan_bounds", "clsan_unknown()", has_origin};

// The variables that hold the bounds of a variable's value, or of a node's.
static struct {
    const void *key;
    const char *value;
} * holders;

const char *or_unknown(const char *bounds) {
    return bounds ? bounds : bounds_companion.blank;
}

static const char *hold(const void *key, const char *bounds) {
    hmput(holders, key, bounds);
    return bounds;
}

static const char *held_for(const void *key) {
    return hmget(holders, key);
}

struct saved_pointer save_pointer(const struct node *pointer) {
    const struct node *written = pointer;
    while (is_implicit_conversion(written) && is_pointer(written->children[0]->type))
        written = written->children[0];
    // An array's own type says where it is; so does the pointer that it first decays to.
    enum space space = pointee_space(written->type);
    bool is_number = is_implicit_conversion(written) && !is_pointer(written->children[0]->type);
    const char *text = is_number ? format_string("(%s)0", clang_getCString(clang_getTypeSpelling(written->type)))
                                 : unevaluated_text(pointer);
    const char *bytes = format_string("__%s char *", space_name(space));
    const char *variable = temporary(bytes);
    // Without cl_khr_fp16, a half may not even be read inside sizeof.
    bool is_half = pointee_of(written->type).kind == CXType_Half;
    return (struct saved_pointer){variable, format_string("%s = (%s)(", variable, bytes),
                                  format_string("__typeof__(&*(%s))", text),
                                  is_half ? "2" : format_string("sizeof(*(%s))", text), space};
}

void after_evaluating(const struct node *pointer, struct saved_pointer saved, const char *effect) {
    wrap(pointer, LAYER_VALUE, format_string("(%s", saved.saving),
         format_string("), %s, (%s)%s)", effect, saved.type, saved.variable));
}

static const char *look_up(const struct node *pointer) {
    enum space space = pointee_space(pointer->type);
    if (space != SPACE_GLOBAL && space != SPACE_GENERIC)
        return NULL;
    struct saved_pointer saved = save_pointer(pointer);
    const char *bounds = note_about(pointer, bounds_companion.type, bounds_companion.blank);
    after_evaluating(pointer, saved,
                     format_string("%s = clsan_find(clsan, clsan_address_%s(%s), %zu)", bounds, space_name(saved.space),
                                   saved.variable, shared_allocation_number()));
    return hold(pointer, bounds);
}

static const char *choose(const struct node *choice) {
    const char *first = bounds_of(choice->children[1]), *second = bounds_of(choice->children[2]);
    if (!first && !second)
        return NULL;
    const char *taken = outcome_of(choice->children[0]);
    return hold(choice, format_string("clsan_either(%s, %s, %s)", taken, or_unknown(first), or_unknown(second)));
}

static const char *constant_sampler(struct node *value) {
    enum { NORMALISED_OR_ADDRESSED = 0xf }; // in clang's header
    long long bits;
    return value && evaluate(bare(value), &bits) && !(bits & NORMALISED_OR_ADDRESSED) ? "clsan_sampler(true)" : NULL;
}

static const char *variable_bounds(const struct variable *variable) {
    if (variable->node->type.kind == CXType_OCLSampler && variable->parameter < 0)
        return constant_sampler(initialiser_of(variable->node));
    return held_for(variable);
}

// By the name's own type: another unit may know an array without its size.
static const char *object_bounds(struct origin origin) {
    if (!size_of(origin.node->type) || (origin.variable->parameter >= 0 && is_array(origin.node->type)))
        return NULL;
    return with_shadows(origin.variable, format_string("clsan_object(clsan_address_%1$s(&%2$s), sizeof(%2$s), %3$zu)",
                                                       space_name(origin.variable->space), origin.variable->name,
                                                       variable_number(origin.variable)));
}

const char *bounds_from(struct origin origin) {
    switch (origin.kind) {
    case ORIGIN_OBJECT:
        return object_bounds(origin);
    case ORIGIN_VARIABLE:
        return variable_bounds(origin.variable);
    case ORIGIN_CHOICE:
        return held_for(origin.node) ? held_for(origin.node) : choose(origin.node);
    case ORIGIN_CALL:
        return passed_companion(&bounds_companion, origin.node, RESULT);
    case ORIGIN_LOST:
        return held_for(origin.node)           ? held_for(origin.node)
               : is_pointer(origin.node->type) ? look_up(origin.node)
                                               : NULL;
    default:
        return origin.node->type.kind == CXType_OCLSampler ? constant_sampler(origin.node) : NULL;
    }
}

const char *bounds_of(struct node *pointer) {
    return bounds_from(origin_of(pointer));
}

static void hand_on(struct node *value, const struct node *around, const char *destination) {
    const char *bounds = bounds_of(value);
    if (!bounds)
        return;
    const char *effect = format_string("%s = %s", destination, bounds);
    if (is_pointer(value->type)) {
        struct saved_pointer saved = save_pointer(value);
        after_evaluating(value, saved, effect);
    } else {
        // An image or a sampler can be no operand, and evaluating it has no effect.
        wrap(around, LAYER_PLACE, format_string("(%s, ", effect), ")");
    }
}

static void carry(struct node *node) {
    const struct function *callee = node->kind == CXCursor_CallExpr ? function_of(node) : NULL;
    for (int i = 0; callee && i < argument_count(node) && i < arrlen(callee->parameters); i++)
        if (has_origin(callee->parameters[i]->node->type))
            hand_on(argument_of(node, i), node, passed_companion(&bounds_companion, node, i));

    struct node *value = is_binary(node, "=") ? node->children[1] : initialiser_of(node);
    const struct variable *variable =
        value ? variable_of(is_binary(node, "=") ? without_parentheses(node->children[0]) : node) : NULL;
    const char *holder = variable ? held_for(variable) : NULL, *bounds = holder ? or_unknown(bounds_of(value)) : NULL;
    if (holder && node->kind == CXCursor_VarDecl)
        after_declarator(node, format_string("%s = %s", holder, bounds));
    else if (holder && bounds != holder)
        wrap(node, LAYER_PLACE, "(", format_string(", %s = %s, %s)", holder, bounds, variable->name));
    else if (node->kind == CXCursor_ReturnStmt && node->children && returns_pointer(current))
        hand_on(node->children[0], node, own_companion(&bounds_companion, RESULT));

    if (node->kind != CXCursor_UnaryExpr && (node->kind != CXCursor_VarDecl || space_of(node->type) == SPACE_PRIVATE))
        EACH (child, node->children)
            carry(child);
}

void carry_bounds(void) {
    EACH (variable, current->variables) {
        CXType type = variable->node->type;
        if (!is_in_register(variable) || (variable->parameter < 0 ? !is_pointer(type) : !has_origin(type)))
            continue;
        at_entry("%s = %s;", hold(variable, temporary("clsan_bounds")),
                 or_unknown(variable->parameter < 0 ? NULL : own_companion(&bounds_companion, variable->parameter)));
    }
    carry(current->body);
}
