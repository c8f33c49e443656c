// A value that nothing has set must decide nothing. Copies and arithmetic carry its taint. It is used by a condition,
// an index, an atomic, an image or printf, and when the result of arithmetic is stored in a buffer.
#include "rewrite/emit/bounds.h"
#include "rewrite/passes/taints.h"

#define BITWISE "& | ^ << >> ~ &= |= ^= <<= >>="
#define ACROSS_LANES "normalize fast_normalize"

static const char *carry(struct node *node);
static void visit_statement(struct node *node);

// Leaves the value as it is.
static void after_value(const struct node *node, const char *effect) {
    const char *type = temporary_type(node->type), *kept = type ? temporary(type) : NULL;
    if (kept)
        wrap(node, LAYER_VALUE, format_string("(%s = (", kept), format_string("), %s, %s)", effect, kept));
    else if (is_pointer(node->type))
        after_evaluating(node, save_pointer(node), effect);
}

// A vector may have lanes that nothing looks at.
static void use(struct node *node) {
    const char *taint = carry(node);
    if (taint && node->type.kind != CXType_Record)
        after_value(node, use_of(operand_taint(taint, node->type, lane_of(node->type), is_vector(node->type)), node));
}

// Widening has given it bytes that are set.
static const char *carry_operand(struct node *operand, CXType result, bool only_if_whole) {
    const struct node *written = only_if_whole && number_type_name(bare(operand)->type) ? bare(operand) : operand;
    if (is_vector(operand->type) && is_vector(result) && lane_count(operand->type) != lane_count(result))
        return carry(operand), NULL;
    return operand_taint(carry(operand),
                         is_vector(result) || size_of(written->type) > size_of(operand->type) ? operand->type
                                                                                              : written->type,
                         result, only_if_whole);
}

static const char *carry_operands(const struct node *node, ptrdiff_t first) {
    const char *taint = NULL;
    for (ptrdiff_t i = first; i < arrlen(node->children); i++)
        taint = in_any(taint, carry_operand(node->children[i], node->type, is_one_of(node->symbol, BITWISE)));
    return size_of(node->type) <= WIDEST_TAINT ? computed(taint, node->type) : NULL;
}

static const char *use_operands(const struct node *node, ptrdiff_t first) {
    for (ptrdiff_t i = first; i < arrlen(node->children); i++)
        use(node->children[i]);
    return NULL;
}

// Uses all that says where an lvalue is. Returns the taint of the value that it is a part of, if that is in no place.
static const char *visit_place(struct node *lvalue) {
    if (lvalue->kind != CXCursor_ParenExpr && !is_lvalue_form(lvalue))
        return carry(lvalue);
    struct node *whole = enclosing_object(lvalue);
    const char *taint = whole ? visit_place(whole) : NULL;
    for (ptrdiff_t i = !!whole; i < arrlen(lvalue->children); i++)
        use(lvalue->children[i]);
    if (!taint || lvalue->kind == CXCursor_ParenExpr)
        return taint;
    if (lvalue->kind == CXCursor_MemberRefExpr && size_of(whole->type) <= WIDEST_TAINT && size_of(lvalue->type))
        return format_string("clsan_part(%s, %lld, %d, 0)", taint,
                             clang_Cursor_getOffsetOfField(clang_getCursorReferenced(lvalue->cursor)) / 8,
                             __builtin_popcountl(bytes_of(lvalue->type)));
    struct lanes lanes = lanes_of(lvalue);
    return lanes.vector == without_parentheses(whole)
               ? taint_of_lanes(taint, lanes.size, lanes.size, lanes.count, lanes.selectors)
               : NULL;
}

static const char *carry_conversion(struct node *node) {
    struct node *operand = arrlast(node->children);
    CXType from = operand->type, to = node->type;
    if (!clang_isExpression(operand->kind))
        return NULL;
    if (to.kind == CXType_Void)
        return carry(operand), NULL;
    if (!number_type_name(from) || !number_type_name(to))
        return is_pointer(from) == is_pointer(to) ? carry(operand) : (use(operand), NULL);
    const char *taint = carry(operand);
    if (!taint || node->is_reinterpretation || strcmp(number_type_name(from), number_type_name(to)) == 0)
        return taint && bytes_of(to) < bytes_of(from)
                   ? format_string("clsan_part(%s, 0, %d, 0)", taint, __builtin_popcountl(bytes_of(to)))
                   : taint;
    if (!is_floating(from) && !is_floating(to) && !is_vector(to) && to.kind != CXType_Bool)
        return format_string("clsan_part(%s, 0, %zu, 0)", taint, smaller(size_of(from), size_of(to)));
    return taint_of_lanes(taint, size_of(lane_of(from)), size_of(lane_of(to)), lane_count(to),
                          is_vector(from) ? LANES_IN_ORDER : 0);
}

// Only a vector's parts are followed.
static const char *carry_list(const struct node *list) {
    const char *taint = NULL;
    size_t offset = 0;
    EACH (element, list->children) {
        const char *own = clang_isExpression(element->kind) ? carry(element) : NULL;
        size_t size = __builtin_popcountl(bytes_of(element->type));
        if (own && is_vector(list->type) && size_of(list->type) <= WIDEST_TAINT)
            taint = in_any(taint, format_string("clsan_part(%s, 0, %zu, %zu)", own, size, offset));
        offset += size;
    }
    return taint;
}

// Where it is not known which is taken, only what is unset in both counts.
static const char *carry_selection(struct node *condition, struct node *first, struct node *second) {
    const char *chooser = computed(carry_operand(condition, first->type, false), first->type);
    const char *a = carry(first), *b = carry(second);
    return in_any(chooser, a && b ? format_string("clsan_in_both(%s, %s)", a, b) : NULL);
}

static const char *carry_choice(const struct node *choice) {
    struct node **parts = choice->children;
    if (is_vector(parts[0]->type))
        return carry_selection(parts[0], parts[1], parts[2]);
    use(parts[0]);
    const char *first = carry(parts[1]), *second = carry(parts[2]);
    return first || second
               ? format_string("clsan_taint_of(%s, %s, %s)", outcome_of(parts[0]), or_clean(first), or_clean(second))
               : NULL;
}

static void hand_on(struct node *value, const char *destination) {
    const char *taint = carry(value);
    if (taint && destination)
        after_value(value, format_string("%s = %s", destination, taint));
}

static const char *carry_own_call(struct node *call, const struct function *callee) {
    for (int i = 0; i < argument_count(call); i++) {
        bool is_followed =
            i < arrlen(callee->parameters) && taint_companion.accompanies(callee->parameters[i]->node->type);
        hand_on(argument_of(call, i), is_followed ? passed_companion(&taint_companion, call, i) : NULL);
    }
    return taint_companion.accompanies(call->type) ? passed_companion(&taint_companion, call, RESULT) : NULL;
}

static const char *carry_operation(struct node *call, struct operation *operation) {
    const char *name = builtin_called(call), *value = NULL;
    bool has_two_results = operation->kind == OPERATION_STORE && number_type_name(call->type);
    for (ptrdiff_t i = 0; i < argument_count(call); i++) {
        struct node *argument = argument_of(call, i);
        if (argument == operation->value && operation->kind == OPERATION_STORE)
            value = carry(argument);
        else if (has_two_results && argument != operation->place)
            value = in_any(value, carry_operand(argument, call->type, false));
        else
            use(argument);
    }
    bool only_sets =
        !operation->reads || (is_discarded(call) && (strstr(name, "_xchg") || strstr(name, "atomic_exchange")));
    if (operation->kind == OPERATION_LOAD)
        return taint_of_load(call);
    if (operation->kind == OPERATION_COPY)
        taint_copy(operation);
    else if (is_access(operation) && only_sets)
        taint_store(call, has_two_results ? NULL : value);
    else if (is_access(operation))
        taint_atomic(operation);
    return has_two_results ? computed(value, call->type) : NULL;
}

static const char *carry_call(struct node *call) {
    const char *name = builtin_called(call);
    if (function_of(call))
        return carry_own_call(call, function_of(call));
    if (call->operation)
        return carry_operation(call, call->operation);
    if (is_one_of(name, "select bitselect") && argument_count(call) == 3)
        return carry_selection(argument_of(call, 2), argument_of(call, 0), argument_of(call, 1));
    if (starts_with(name, "convert_") && argument_count(call) == 1)
        return carry_conversion(call);
    // These take only some lanes, or some work-items' values.
    if (strstr(name, "shuffle") || strstr(name, "broadcast") || strcmp(name, "cross") == 0)
        return carry_list(&(struct node){.children = call->children}), NULL;
    if (!number_type_name(call->type) || strcmp(name, "printf") == 0 || synchronises(call))
        return use_operands(call, 1);
    return is_one_of(name, ACROSS_LANES) ? operand_taint(computed(carry(argument_of(call, 0)), lane_of(call->type)),
                                                         lane_of(call->type), call->type, false)
                                         : carry_operands(call, 1);
}

static const char *carry_store(struct node *node) {
    bool is_bitwise = is_one_of(node->symbol, BITWISE);
    const char *value = arrlen(node->children) == 1 ? NULL
                        : is_binary(node, "=")      ? carry(node->children[1])
                                                    : carry_operand(node->children[1], node->type, is_bitwise);
    visit_place(node->children[0]);
    return is_binary(node, "=") ? taint_store(node, value) : taint_update(node, value, is_bitwise);
}

// Visits an expression, and returns its taint, which is valid once it has been evaluated.
static const char *carry(struct node *node) {
    if (is_lvalue_form(node)) {
        const char *of_whole = visit_place(node);
        return of_whole || is_true_array(node) ? of_whole : taint_of_load(node);
    }
    if (!node->children || node->kind == CXCursor_UnaryExpr)
        return NULL;
    if (stores_to(node))
        return carry_store(node);
    if (is_unary(node, "&"))
        return visit_place(node->children[0]), NULL;
    if (is_implicit_conversion(node) || node->is_reinterpretation || node->kind == CXCursor_CStyleCastExpr)
        return carry_conversion(node);
    if (is_binary(node, "&& ||") && !is_vector(node->type))
        return use_operands(node, 0);
    if (is_binary(node, ","))
        carry(node->children[0]);
    if (is_binary(node, ",") || node->kind == CXCursor_ParenExpr || node->kind == CXCursor_CompoundLiteralExpr)
        return carry(arrlast(node->children));
    switch (node->kind) {
    case CXCursor_InitListExpr:
        return carry_list(node);
    case CXCursor_ConditionalOperator:
        return carry_choice(node);
    case CXCursor_CallExpr:
        return carry_call(node);
    case CXCursor_StmtExpr:
        return visit_statement(node->children[0]), NULL;
    default:
        // Of what is left, only an operator certainly uses its operands: a designator does not.
        return *node->symbol ? carry_operands(node, 0) : (carry_list(node), NULL);
    }
}

static bool is_condition(const struct node *node) {
    const struct node *statement = node->parent;
    return is_loop(statement) ? node == loop_parts(statement).condition
                              : (statement->kind == CXCursor_IfStmt || statement->kind == CXCursor_SwitchStmt) &&
                                    node == statement->children[0];
}

static void visit_statement(struct node *node) {
    const struct variable *variable = node->kind == CXCursor_VarDecl ? variable_of(node) : NULL;
    if (clang_isExpression(node->kind)) {
        is_condition(node) ? use(node) : (void)carry(node);
    } else if (variable && variable->space == SPACE_PRIVATE) {
        taint_declared(variable, initialiser_of(node) ? carry(initialiser_of(node)) : NULL);
    } else if (node->kind == CXCursor_ReturnStmt && node->children) {
        bool is_followed = taint_companion.accompanies(clang_getResultType(current->node->type));
        hand_on(node->children[0], is_followed ? own_companion(&taint_companion, RESULT) : NULL);
    } else if (node->kind == CXCursor_CaseStmt) {
        visit_statement(arrlast(node->children));
    } else if (clang_isStatement(node->kind) && node->kind != CXCursor_GCCAsmStmt) {
        EACH (child, node->children)
            visit_statement(child);
    }
}

static void follow_values(struct function *function) {
    begin_taints();
    visit_statement(function->body);
}

const struct pass values_pass = {.needs_full = true, .companion = &taint_companion, .function = follow_values};
