#include "rewrite/frontend/origins.h"

bool has_origin(CXType type) {
    return is_pointer(type) || is_image(type) || type.kind == CXType_OCLSampler;
}

static struct origin origin_of_address(struct node *lvalue) {
    for (struct node *whole; (whole = enclosing_object(lvalue));)
        lvalue = whole;
    struct variable *variable = variable_of(lvalue);
    if (variable)
        return (struct origin){ORIGIN_OBJECT, lvalue, variable};
    return pointer_to(lvalue) ? origin_of(pointer_to(lvalue)) : (struct origin){ORIGIN_NONE, lvalue, NULL};
}

// `node` gives the lvalue's value.
static struct origin origin_of_content(struct node *node, struct node *lvalue) {
    struct variable *variable = variable_of(without_parentheses(lvalue));
    bool is_followed = variable && (!is_pointer(node->type) || is_in_register(variable));
    return (struct origin){is_followed ? ORIGIN_VARIABLE : ORIGIN_LOST, node, variable};
}

static struct origin origin_of_conversion(struct node *node) {
    struct node *operand = arrlast(node->children);
    long long value;
    if (has_origin(operand->type))
        return origin_of(operand);
    bool is_literal = !is_pointer(node->type) || (evaluate(operand, &value) && !value);
    return (struct origin){is_literal ? ORIGIN_NONE : ORIGIN_LOST, node, NULL};
}

struct origin origin_of(struct node *node) {
    node = without_parentheses(node);
    if (is_true_array(node))
        return origin_of_address(node);
    if (is_lvalue_form(node))
        return origin_of_content(node, node);
    if (!node->children || node->kind == CXCursor_CompoundLiteralExpr)
        return (struct origin){ORIGIN_NONE, node, NULL};
    if (is_unary(node, "&"))
        return origin_of_address(node->children[0]);
    if (stores_to(node)) {
        struct origin origin = origin_of_content(node, stores_to(node));
        return origin.kind == ORIGIN_LOST && is_binary(node, "=") ? origin_of(node->children[1]) : origin;
    }
    if (is_binary(node, "+ - ,"))
        return origin_of(node->children[has_origin(node->children[1]->type)]);
    if (node->kind == CXCursor_CStyleCastExpr || is_implicit_conversion(node))
        return origin_of_conversion(node);
    if (node->kind == CXCursor_InitListExpr && node->type.kind == CXType_Pointer)
        return origin_of(node->children[0]);
    return (struct origin){!is_pointer(node->type)                      ? ORIGIN_NONE
                           : node->kind == CXCursor_ConditionalOperator ? ORIGIN_CHOICE
                           : function_of(node)                          ? ORIGIN_CALL
                                                                        : ORIGIN_LOST,
                           node, NULL};
}

struct origin origin_of_access(const struct operation *access) {
    return access->place_is_pointer || access->kind == OPERATION_PIXEL ? origin_of(access->place)
                                                                       : origin_of_address(access->place);
}
