// A program that is built with -cl-finite-math-only must not compute a NaN or an infinity. Another may be asked where
// it does.
#include "rewrite/emit/tables.h"
#include "rewrite/passes/pass.h"

#define MAKE_NONE "fabs fmin fmax min max clamp select bitselect shuffle shuffle2 copysign"

static bool is_sum_or_product(const struct node *node) {
    return is_floating(node->type) && is_binary(node, "+ - * += -= *=");
}

// A product that is then added stays whole, so that the two can still be fused.
static bool may_make_one(const struct node *node) {
    if (!clang_isExpression(node->kind) || !is_floating(node->type))
        return false;
    const char *name = builtin_called(node);
    if (*name)
        return (!node->operation || node->operation->kind == OPERATION_STORE) && !is_one_of(name, MAKE_NONE) &&
               !strstr(name, "_group_");
    const struct node *user = node->parent;
    while (user->kind == CXCursor_ParenExpr)
        user = user->parent;
    long long unused;
    return (is_binary(node, "/ /=") || (is_sum_or_product(node) && !is_sum_or_product(user))) &&
           !evaluate(node, &unused);
}

static bool reads_anything(const struct node *node) {
    const struct variable *variable = node->kind == CXCursor_DeclRefExpr ? variable_of(node) : NULL;
    return variable && !(clang_isConstQualifiedType(variable->node->type) && variable->space == SPACE_CONSTANT);
}

// Through a volatile variable and as integers, since the compiler has been told that the test is needless.
static void check_result(const struct node *node) {
    size_t size = size_of(lane_of(node->type)), lanes = lane_count(node->type);
    const char *type = number_type_name(node->type), *value = temporary(type),
               *copy = temporary(format_string("volatile %s", type));
    const char *integer = size == 2 ? "short" : size == 4 ? "int" : "long";
    const char *infinity = size == 2 ? "0x7c00" : size == 4 ? "0x7f800000" : "0x7ff0000000000000l";
    const char *bits = format_string("(as_%s%s(%s) & (%s)(~0ul >> %zu))", integer,
                                     lanes > 1 ? format_string("%zu", lanes) : "", copy, integer, 65 - 8 * size);
    wrap(node, LAYER_PLACE, format_string("(%s = (", value),
         format_string(
             "), %1$s = %2$s, clsan_%3$s_finite(clsan, %10$d & %4$s(%5$s == (%6$s)%7$s), %4$s(%5$s > (%6$s)%7$s), "
             "%8$zu, %9$zu), %2$s)",
             copy, value, check_style(), lanes > 1 ? "any" : "", bits, integer, infinity, value_number(node),
             place_at(node->start, false), !line_at(node->start)->unit->seeks_nans));
}

static void visit(const struct node *node) {
    if (node->kind == CXCursor_UnaryExpr || (node->kind == CXCursor_VarDecl && space_of(node->type) != SPACE_PRIVATE))
        return;
    EACH (child, node->children)
        visit(child);
    if (may_make_one(node) && contains(node, reads_anything))
        check_result(node);
}

static void check_function(struct function *function) {
    const struct unit *unit = line_at(function->node->start)->unit;
    if (unit->promises_finite_math || unit->seeks_nans)
        visit(function->body);
}

const struct pass finite_pass = {.needs_full = true, .function = check_function};
