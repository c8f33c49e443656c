#include "rewrite/frontend/assignment.h"

struct search {
    const struct variable *variable;
    bool may_read_unset;
};

// Returns whether it is assigned after the node. Code that cannot be reached counts as that.
static bool assigned_after(struct search *search, struct node *node, bool is_assigned) {
    if (!node || is_assigned || node->kind == CXCursor_UnaryExpr)
        return is_assigned;
    struct node **parts = node->children;
    if (is_binary(node, "=") && variable_of(without_parentheses(parts[0])) == search->variable) {
        assigned_after(search, parts[1], false);
        return true;
    }
    search->may_read_unset |= node->kind == CXCursor_DeclRefExpr && variable_of(node) == search->variable;
    if (is_loop(node)) {
        struct loop loop = loop_parts(node);
        is_assigned = assigned_after(search, loop.start, false);
        bool after_condition = assigned_after(search, loop.condition, is_assigned);
        is_assigned = node->kind == CXCursor_DoStmt ? is_assigned : after_condition;
        assigned_after(search, loop.body, is_assigned);
        assigned_after(search, loop.step, is_assigned);
        return is_assigned;
    }
    if (node->kind == CXCursor_IfStmt || node->kind == CXCursor_ConditionalOperator ||
        node->kind == CXCursor_SwitchStmt || is_binary(node, "&& ||") ||
        (node->kind == CXCursor_UnexposedExpr && arrlen(parts) > 1)) {
        bool before = assigned_after(search, parts[0], false), in_all = arrlen(parts) > 2;
        for (ptrdiff_t i = 1; i < arrlen(parts); i++)
            in_all &= assigned_after(search, parts[i], before);
        return before || in_all;
    }
    EACH (child, parts) {
        bool is_entered_by_jump = child->kind == CXCursor_CaseStmt || child->kind == CXCursor_DefaultStmt;
        is_assigned = assigned_after(search, child, is_assigned && !is_entered_by_jump);
    }
    return is_assigned || node->kind == CXCursor_ReturnStmt || node->kind == CXCursor_BreakStmt ||
           node->kind == CXCursor_ContinueStmt;
}

static bool is_label(const struct node *node) {
    return node->kind == CXCursor_LabelStmt;
}

bool is_always_assigned_first(const struct variable *variable) {
    struct node *scope = variable->node->parent->parent;
    struct search search = {variable, contains(scope, is_label)};
    assigned_after(&search, scope, false);
    return !search.may_read_unset;
}
