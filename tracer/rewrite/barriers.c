#include "barriers.h"

#include "../support.h"
#include "tables.h"

#include <string.h>

static bool is_jump(const struct node *node) {
    return node->kind == CXCursor_ReturnStmt || node->kind == CXCursor_BreakStmt || node->kind == CXCursor_ContinueStmt;
}

static bool has_jump_or_label(const struct node *node) {
    if (is_jump(node) || node->kind == CXCursor_GotoStmt || node->kind == CXCursor_LabelStmt ||
        node->kind == CXCursor_CaseStmt || node->kind == CXCursor_DefaultStmt)
        return true;
    for (ptrdiff_t i = 0; i < arrlen(node->children); i++)
        if (has_jump_or_label(node->children[i]))
            return true;
    return false;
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

// The barrier, or the call that leads to one, that a work-item gets to if it begins this statement.
static const struct node *certain_barrier(const struct node *statement) {
    if (statement->kind == CXCursor_CompoundStmt)
        return certain_barrier_from(statement, 0);
    if (statement->kind == CXCursor_DoStmt)
        return certain_barrier(statement->children[0]);
    if (statement->kind != CXCursor_CallExpr)
        return NULL;
    struct function *callee = function_called(statement);
    if (callee && !callee->reaches_barrier) {
        callee->reaches_barrier = -1;
        callee->reaches_barrier = certain_barrier(callee->body) ? 1 : -1;
    }
    const char *name = name_of(statement->cursor);
    bool reaches =
        callee ? callee->reaches_barrier > 0 : strcmp(name, "barrier") == 0 || strcmp(name, "work_group_barrier") == 0;
    return reaches ? statement : NULL;
}

static void mark(struct node *condition, bool leads_on, const struct node *barrier) {
    if (condition && barrier && !condition->wrapper && condition->kind != CXCursor_IntegerLiteral)
        condition->wrapper = format_string("clsan_arriving(clsan, %zu, %d, ", tally_at(barrier->start), leads_on);
}

// libclang leaves out the parts that are missing, so the condition is known by the semicolons around it.
static struct node *condition_of_for(const struct node *loop) {
    for (ptrdiff_t i = 0; i + 1 < arrlen(loop->children); i++) {
        struct node *part = loop->children[i];
        const char *before = source.text + part->start - 1;
        while (strchr(" \t\r\n", *before))
            before--;
        if (*before == ';' && source.text[skip_blanks(part->end)] == ';' && clang_isExpression(part->kind))
            return part;
    }
    return NULL;
}

static bool is_early_exit(const struct node *statement) {
    if (statement->kind != CXCursor_IfStmt || arrlen(statement->children) != 2)
        return false;
    const struct node *body = statement->children[1];
    return is_jump(body->kind == CXCursor_CompoundStmt && body->children ? arrlast(body->children) : body);
}

static void mark_own_condition(struct node *statement) {
    struct node **parts = statement->children;
    if (statement->kind == CXCursor_IfStmt || statement->kind == CXCursor_WhileStmt)
        for (ptrdiff_t i = 1; i < arrlen(parts); i++)
            mark(parts[0], i == 1, certain_barrier(parts[i]));
    else if (statement->kind == CXCursor_ForStmt)
        mark(condition_of_for(statement), true, certain_barrier(arrlast(parts)));
    else if (statement->kind == CXCursor_DoStmt)
        mark(parts[1], true, certain_barrier(parts[0]));
}

void mark_barrier_conditions(struct node *statement) {
    struct node **parts = statement->children;
    if (statement->may_diverge)
        mark_own_condition(statement);
    for (ptrdiff_t i = 0; i < arrlen(parts); i++) {
        if (statement->kind == CXCursor_CompoundStmt && parts[i]->may_diverge && is_early_exit(parts[i]))
            mark(parts[i]->children[0], false, certain_barrier_from(statement, i + 1));
        if (clang_isStatement(parts[i]->kind))
            mark_barrier_conditions(parts[i]);
    }
}

static bool synchronises(const struct node *node);

static bool function_synchronises(struct function *function) {
    if (!function->synchronises) {
        function->synchronises = -1;
        function->synchronises = synchronises(function->body) ? 1 : -1;
    }
    return function->synchronises > 0;
}

static bool synchronises(const struct node *node) {
    if (node->kind == CXCursor_CallExpr) {
        struct function *callee = function_called(node);
        const char *name = name_of(node->cursor);
        if (callee ? function_synchronises(callee)
                   : strcmp(name, "barrier") == 0 || strcmp(name, "wait_group_events") == 0 ||
                         strstr(name, "work_group_") || starts_with(name, "sub_group_"))
            return true;
    }
    for (ptrdiff_t i = 0; i < arrlen(node->children); i++)
        if (synchronises(node->children[i]))
            return true;
    return false;
}

static void spread_to_callees(const struct node *node) {
    struct function *callee = node->kind == CXCursor_CallExpr ? function_called(node) : NULL;
    if (callee && !callee->is_among_barriers) {
        callee->is_among_barriers = true;
        spread_to_callees(callee->body);
    }
    for (ptrdiff_t i = 0; i < arrlen(node->children); i++)
        spread_to_callees(node->children[i]);
}

void find_functions_among_barriers(struct function *kernel) {
    if (function_synchronises(kernel)) {
        kernel->is_among_barriers = true;
        spread_to_callees(kernel->body);
    }
}
