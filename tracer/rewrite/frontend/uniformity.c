#include "rewrite/frontend/uniformity.h"

// The private variables that may differ, by position.
static struct {
    size_t key;
    bool value;
} * varying;
static bool has_changed;

static bool gives_own_value(const struct node *call) {
    const char *name = name_of(call->cursor);
    return function_of(call) || starts_with(name, "atom") || strstr(name, "_scan_") || strstr(name, "sub_group") ||
           (starts_with(name, "get_") && strstr(name, "_id") && strcmp(name, "get_group_id") != 0);
}

// Memory at an address that all share has one value for all, in a kernel without races.
static bool is_varying(const struct node *node) {
    if (node->kind == CXCursor_CallExpr && gives_own_value(node))
        return true;
    size_t key = node->kind == CXCursor_DeclRefExpr ? position_of(clang_getCursorReferenced(node->cursor)) : 0;
    if (key && hmgeti(varying, key) >= 0)
        return true;
    for (ptrdiff_t i = 0; i < arrlen(node->children); i++)
        if (is_varying(node->children[i]))
            return true;
    return false;
}

static void make_varying(CXCursor declaration) {
    size_t key = position_of(declaration);
    has_changed |= hmgeti(varying, key) < 0;
    hmput(varying, key, true);
}

// Nothing for an lvalue in memory that the group shares.
static void make_variable_varying(const struct node *lvalue) {
    if (space_of(lvalue->type) != SPACE_PRIVATE)
        return;
    while (lvalue->kind != CXCursor_DeclRefExpr && lvalue->children)
        lvalue = lvalue->children[0];
    if (lvalue->kind == CXCursor_DeclRefExpr)
        make_varying(clang_getCursorReferenced(lvalue->cursor));
}

static bool has_varying_condition(const struct node *statement) {
    const struct node *condition = is_loop(statement) ? loop_parts(statement).condition : statement->children[0];
    return condition && is_varying(condition);
}

static void mark_divergent(struct node *statement) {
    has_changed |= !statement->may_diverge;
    statement->may_diverge = true;
}

static void mark_uneven_exit(struct node *loop) {
    mark_divergent(loop);
    loop->may_be_left_unevenly = true;
}

// `is_partial` says that only some work-items may get here. Returns whether some may leave the function inside.
static bool walk(struct node *node, bool is_partial, struct node *enclosing) {
    bool chooses = is_loop(node) || node->kind == CXCursor_IfStmt || node->kind == CXCursor_SwitchStmt;
    if ((stores_to(node) && (is_partial || is_varying(node))) || is_unary(node, "&"))
        make_variable_varying(node->children[0]);
    else if (node->kind == CXCursor_VarDecl && (is_array(node->type) || is_varying(node)))
        make_varying(node->cursor);
    else if (chooses && (is_partial || has_varying_condition(node)))
        mark_divergent(node);
    else if ((node->kind == CXCursor_BreakStmt || node->kind == CXCursor_ContinueStmt) && is_partial && enclosing)
        mark_uneven_exit(enclosing);

    bool leaves = is_partial && (node->kind == CXCursor_ReturnStmt || node->kind == CXCursor_GotoStmt);
    if (is_loop(node) || node->kind == CXCursor_SwitchStmt)
        enclosing = node;
    for (ptrdiff_t i = 0; i < arrlen(node->children); i++)
        leaves |= walk(node->children[i], is_partial || node->may_diverge || leaves, enclosing);
    if (leaves && is_loop(node))
        mark_uneven_exit(node);
    return leaves;
}

// A helper may be called by only some work-items.
void find_divergent_statements(const struct function *function) {
    do {
        has_changed = false;
        walk(function->body, function->is_called, NULL);
    } while (has_changed);
    hmfree(varying);
}
