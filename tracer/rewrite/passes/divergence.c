// Barriers that only part of a work-group reaches. PoCL sends a whole group one way at such a branch, so arrivals are
// tallied at the conditions that certainly lead to a barrier, and not at the barrier itself.
#include "rewrite/emit/tables.h"
#include "rewrite/frontend/uniformity.h"
#include "rewrite/passes/next_turn.h"
#include "rewrite/passes/pass.h"

#define FOR_WHOLE_GROUP \
    "barrier work_group_barrier async_work_group_copy async_work_group_strided_copy wait_group_events"

static bool is_jump(const struct node *node) {
    return node->kind == CXCursor_ReturnStmt || node->kind == CXCursor_BreakStmt || node->kind == CXCursor_ContinueStmt;
}

static bool is_jump_or_label(const struct node *node) {
    return is_jump(node) || node->kind == CXCursor_GotoStmt || node->kind == CXCursor_LabelStmt ||
           node->kind == CXCursor_CaseStmt || node->kind == CXCursor_DefaultStmt;
}

static bool has_jump_or_label(const struct node *node) {
    return contains(node, is_jump_or_label);
}

static const struct node *certain_barrier(const struct node *statement);

static const struct node *certain_barrier_from(const struct node *block, ptrdiff_t first) {
    for (ptrdiff_t i = first; i < arrlen(block->children); i++) {
        const struct node *barrier = certain_barrier(block->children[i]);
        if (barrier || has_jump_or_label(block->children[i]))
            return barrier;
    }
    return NULL;
}

static bool certainly_reaches_barrier(const struct function *function) {
    static struct {
        const struct function *key;
        bool value;
    } * known;
    if (hmgeti(known, function) < 0) {
        hmput(known, function, false);
        bool does = certain_barrier(function->body);
        hmput(known, function, does);
    }
    return hmget(known, function);
}

// The barrier, or the call that leads to one, that a work-item gets to if it begins this statement.
static const struct node *certain_barrier(const struct node *statement) {
    if (statement->kind == CXCursor_CompoundStmt)
        return certain_barrier_from(statement, 0);
    if (statement->kind == CXCursor_DoStmt)
        return certain_barrier(statement->children[0]);
    if (statement->children && (statement->kind == CXCursor_DeclStmt || statement->kind == CXCursor_VarDecl ||
                                is_binary(statement, "=") || is_implicit_conversion(statement)))
        return certain_barrier(arrlast(statement->children));
    if (statement->kind != CXCursor_CallExpr)
        return NULL;
    const struct function *callee = function_of(statement);
    bool leads_there =
        callee ? certainly_reaches_barrier(callee) : is_one_of(builtin_called(statement), FOR_WHOLE_GROUP);
    return leads_there ? statement : NULL;
}

static void mark_if(const char *applies, struct node *condition, bool leads_on, const struct node *barrier) {
    static struct {
        struct node *key;
        bool value;
    } * marked;
    if (!condition || !barrier || hmget(marked, condition) || condition->kind == CXCursor_IntegerLiteral)
        return;
    hmput(marked, condition, true);
    wrap(condition, LAYER_VALUE,
         format_string("clsan_arriving(clsan, %zu, %d, %s, !!(", tally_at(barrier->start), leads_on, applies), "))");
}

static void mark(struct node *condition, bool leads_on, const struct node *barrier) {
    mark_if("1", condition, leads_on, barrier);
}

// The jump with which it ends, or NULL.
static const struct node *final_jump(const struct node *statement) {
    while (statement->children && (statement->kind == CXCursor_CompoundStmt || statement->kind == CXCursor_CaseStmt ||
                                   statement->kind == CXCursor_DefaultStmt))
        statement = arrlast(statement->children);
    return is_jump(statement) ? statement : NULL;
}

static const struct node *early_exit(const struct node *statement) {
    return statement->kind == CXCursor_IfStmt && arrlen(statement->children) == 2 && statement->may_diverge
               ? final_jump(statement->children[1])
               : NULL;
}

// One that stays at a `break` gets to the body's first barrier if the loop goes round again. The loop's condition is
// too late to show that, since PoCL may have taken the whole group out.
static void mark_last_exit(const struct loop *loop, const struct node *barrier) {
    struct node **parts = loop->body->children;
    ptrdiff_t at = loop->body->kind == CXCursor_CompoundStmt ? arrlen(parts) - 1 : -1;
    while (at >= 0 && !has_jump_or_label(parts[at]))
        at--;
    const struct node *jump = at >= 0 ? early_exit(parts[at]) : NULL;
    if (!jump || jump->kind == CXCursor_ContinueStmt || certain_barrier_from(loop->body, at + 1))
        return;
    const char *goes_round = next_turn_condition(loop, at);
    if (goes_round)
        mark_if(goes_round, parts[at]->children[0], false, barrier);
}

static void mark_loop(const struct node *statement) {
    struct loop loop = loop_parts(statement);
    const struct node *barrier = certain_barrier(loop.body);
    // PoCL can bring a work-item that has left to the condition once more.
    if (!statement->may_be_left_unevenly)
        mark(loop.condition, true, barrier);
    if (barrier)
        mark_last_exit(&loop, barrier);
}

// The barrier that a `case` certainly leads to, if nothing else leads there.
static const struct node *barrier_of_case(const struct node *body, ptrdiff_t index) {
    const struct node *label = body->children[index];
    if (label->kind != CXCursor_CaseStmt || arrlen(label->children) != 2 ||
        (index && !final_jump(body->children[index - 1])))
        return NULL;
    const struct node *barrier = certain_barrier(label->children[1]);
    return barrier || has_jump_or_label(label->children[1]) ? barrier : certain_barrier_from(body, index + 1);
}

static void mark_switch(struct node *choice, const struct node *body) {
    const char *type = number_type_name(choice->type);
    const char *value = NULL, *tallies = "";
    for (ptrdiff_t i = 0; type && body->kind == CXCursor_CompoundStmt && i < arrlen(body->children); i++) {
        const struct node *barrier = barrier_of_case(body, i), *label = barrier ? body->children[i]->children[0] : NULL;
        long long constant;
        if (!barrier || !evaluate(label, &constant))
            continue;
        value = value ? value : temporary(type);
        tallies = format_string("%sclsan_arriving(clsan, %zu, 1, 1, %s == (%s)%lluUL), ", tallies,
                                tally_at(barrier->start), value, type, constant);
    }
    if (value)
        wrap(choice, LAYER_VALUE, format_string("(%s = (", value), format_string("), %s%s)", tallies, value));
}

static void mark_own_condition(struct node *statement) {
    struct node **parts = statement->children;
    if (statement->kind == CXCursor_IfStmt)
        for (ptrdiff_t i = 1; i < arrlen(parts); i++)
            mark(parts[0], i == 1, certain_barrier(parts[i]));
    else if (statement->kind == CXCursor_SwitchStmt)
        mark_switch(parts[0], parts[1]);
    else
        mark_loop(statement);
}

static void mark_barrier_conditions(struct node *statement) {
    struct node **parts = statement->children;
    if (statement->may_diverge)
        mark_own_condition(statement);
    for (ptrdiff_t i = 0; i < arrlen(parts); i++) {
        if (statement->kind == CXCursor_CompoundStmt && early_exit(parts[i]))
            mark(parts[i]->children[0], false, certain_barrier_from(statement, i + 1));
        if (clang_isStatement(parts[i]->kind))
            mark_barrier_conditions(parts[i]);
    }
}

static void count_arrivals(struct function *function) {
    if (function->is_among_barriers) {
        find_divergent_statements(function);
        mark_barrier_conditions(function->body);
    }
}

const struct pass divergence_pass = {.function = count_arrivals};
