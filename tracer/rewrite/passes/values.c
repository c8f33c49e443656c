// A value that nothing has set must decide nothing. Copies carry its taint; arithmetic, conditions, indices and atomics
// use it. Arithmetic on a vector carries it too, lane by lane, unless all lanes are unset.
#include "rewrite/emit/bounds.h"
#include "rewrite/passes/taints.h"

#define BITWISE "& | ^ << >> ~ &= |= ^= <<= >>="
#define ACROSS_LANES "normalize fast_normalize"

// What a use asks of a value's bytes, to report it.
enum strictness { ANY_UNSET, ALL_UNSET };

static const char *carry(struct node *node);
static void visit_statement(struct node *node);

static void report_after(const struct node *node, const char *taint, enum strictness strictness) {
    const char *type = number_type_name(node->type);
    if (!taint || (!type && !is_pointer(node->type)))
        return;
    const char *report = use_of(taint, strictness == ALL_UNSET ? bytes_of(node->type) : 0, node);
    if (type) {
        const char *value = temporary(type);
        wrap(node, LAYER_VALUE, format_string("(%s = (", value), format_string("), %s, %s)", report, value));
    } else {
        after_evaluating(node, save_pointer(node), report);
    }
}

static const char *visit_place(struct node *lvalue);

static bool keeps_all_bytes(const struct node *node) {
    return node->kind == CXCursor_ParenExpr ||
           (is_implicit_conversion(node) && number_type_name(node->children[0]->type) &&
            size_of(node->children[0]->type) <= size_of(node->type));
}

static void use(struct node *node, enum strictness strictness) {
    while (node->children && keeps_all_bytes(node))
        node = node->children[0];
    const struct operation *load = node->operation;
    if (load && load->kind == OPERATION_LOAD && load->lvalue) {
        visit_place(node);
        use_in_place(node, strictness == ALL_UNSET);
    } else {
        report_after(node, carry(node), strictness);
    }
}

static const char *either(const char *function, const char *first, const char *second) {
    return first && second ? format_string("%s(%s, %s)", function, first, second) : first ? first : second;
}

static bool is_lane_arithmetic(struct node *node) {
    node = without_parentheses(node);
    return is_vector(node->type) && *node->symbol && !is_unary(node, "*") && !is_binary(node, "= ,");
}

// An operand of something that works lane by lane, as lanes of the result. Wrapping a product would unfuse it.
static const char *carry_lanes(struct node *operand, CXType result) {
    if (lane_count(operand->type) != lane_count(result))
        return use(operand, ANY_UNSET), NULL;
    const char *taint = carry(operand);
    if (!is_lane_arithmetic(operand))
        report_after(operand, taint, ALL_UNSET);
    return taint_of_lanes(taint, size_of(lane_of(operand->type)), size_of(lane_of(result)), lane_count(result),
                          LANES_IN_ORDER);
}

static const char *carry_operands(const struct node *node, ptrdiff_t first) {
    const char *taint = NULL;
    for (ptrdiff_t i = first; i < arrlen(node->children); i++) {
        if (is_vector(node->type))
            taint = either("clsan_in_any", taint, carry_lanes(node->children[i], node->type));
        else if (clang_isExpression(node->children[i]->kind))
            use(node->children[i], is_one_of(node->symbol, BITWISE) ? ALL_UNSET : ANY_UNSET);
    }
    return taint;
}

// Uses all that says where an lvalue is. Returns the taint of the value that it is a part of, if that is in no place.
static const char *visit_place(struct node *lvalue) {
    if (lvalue->kind != CXCursor_ParenExpr && !is_lvalue_form(lvalue))
        return carry(lvalue);
    struct node *whole = enclosing_object(lvalue);
    const char *taint = whole ? visit_place(whole) : NULL;
    for (ptrdiff_t i = !!whole; i < arrlen(lvalue->children); i++)
        use(lvalue->children[i], ANY_UNSET);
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
        return is_pointer(from) == is_pointer(to) ? carry(operand) : (use(operand, ANY_UNSET), NULL);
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
            taint = either("clsan_in_any", taint, format_string("clsan_part(%s, 0, %zu, %zu)", own, size, offset));
        offset += size;
    }
    return taint;
}

// Where it is not known which is taken, only what is unset in both counts.
static const char *carry_selection(struct node *condition, struct node *first, struct node *second) {
    use(condition, is_vector(condition->type) ? ALL_UNSET : ANY_UNSET);
    const char *a = carry(first), *b = carry(second);
    return a && b ? either("clsan_in_both", a, b) : NULL;
}

static const char *carry_choice(const struct node *choice) {
    struct node **parts = choice->children;
    if (is_vector(parts[0]->type))
        return carry_selection(parts[0], parts[1], parts[2]);
    use(parts[0], ANY_UNSET);
    const char *first = carry(parts[1]), *second = carry(parts[2]);
    return first || second
               ? format_string("clsan_taint_of(%s, %s, %s)", outcome_of(parts[0]), or_clean(first), or_clean(second))
               : NULL;
}

static void hand_on(struct node *value, const char *destination) {
    const char *taint = carry(value), *type = temporary_type(value->type);
    if (!taint || !destination)
        return;
    const char *effect = format_string("%s = %s", destination, taint);
    if (is_pointer(value->type)) {
        after_evaluating(value, save_pointer(value), effect);
    } else if (type) {
        const char *kept = temporary(type);
        wrap(value, LAYER_VALUE, format_string("(%s = (", kept), format_string("), %s, %s)", effect, kept));
    }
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
    bool has_two_results = operation->kind == OPERATION_STORE && is_vector(call->type);
    for (ptrdiff_t i = 0; i < argument_count(call); i++) {
        struct node *argument = argument_of(call, i);
        if (argument == operation->value && operation->kind == OPERATION_STORE)
            value = carry(argument);
        else if (has_two_results && is_vector(argument->type))
            value = either("clsan_in_any", value, carry_lanes(argument, call->type));
        else
            use(argument, is_vector(argument->type) ? ALL_UNSET : ANY_UNSET);
    }
    bool only_sets =
        !operation->reads || (is_discarded(call) && (strstr(name, "_xchg") || strstr(name, "atomic_exchange")));
    if (operation->kind == OPERATION_LOAD)
        return taint_of_load(call);
    if (operation->kind == OPERATION_COPY)
        taint_copy(operation);
    else if (is_access(operation) && only_sets)
        taint_store(call, operation->type.kind == CXType_Half || has_two_results ? NULL : value);
    else if (is_access(operation))
        use_in_place(call, false);
    return has_two_results ? value : NULL;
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
    bool takes_some = strstr(name, "shuffle") || strstr(name, "broadcast") || strcmp(name, "cross") == 0;
    if (!takes_some && !is_one_of(name, ACROSS_LANES))
        return carry_operands(call, 1);
    for (ptrdiff_t i = 0; i < argument_count(call); i++)
        takes_some ? (void)carry(argument_of(call, i)) : use(argument_of(call, i), ANY_UNSET);
    return NULL;
}

static const char *carry_store(struct node *node) {
    if (is_binary(node, "=")) {
        const char *value = carry(node->children[1]);
        visit_place(node->children[0]);
        return taint_store(node, value);
    }
    bool needs_all = is_vector(node->type) || is_one_of(node->symbol, BITWISE);
    if (arrlen(node->children) > 1 && is_vector(node->type))
        carry_lanes(node->children[1], node->type);
    else if (arrlen(node->children) > 1)
        use(node->children[1], needs_all ? ALL_UNSET : ANY_UNSET);
    visit_place(node->children[0]);
    use_in_place(node, needs_all);
    return NULL;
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
        is_condition(node) ? use(node, ANY_UNSET) : (void)carry(node);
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
