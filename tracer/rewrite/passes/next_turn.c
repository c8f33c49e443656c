#include "rewrite/passes/next_turn.h"

// Arithmetic on numbers, private scalars and the sizes of the launch.
static bool is_plain(const struct node *node) {
    if (node->kind == CXCursor_CallExpr && !starts_with(builtin_called(node), "get_"))
        return false;
    if (node->kind == CXCursor_DeclRefExpr)
        return node->type.kind == CXType_FunctionProto ||
               (space_of(node->type) == SPACE_PRIVATE && !is_pointer(node->type));
    if (stores_to(node) || node->kind == CXCursor_StmtExpr)
        return false;
    for (ptrdiff_t i = 0; i < arrlen(node->children); i++)
        if (!is_plain(node->children[i]))
            return false;
    const char *text = text_of(node);
    return !strpbrk(text, "?[") && !strstr(text, "&&") && !strstr(text, "||");
}

static bool uses_name(const struct node *node, const char *name) {
    bool found = node && node->kind == CXCursor_DeclRefExpr && strcmp(name_of(node->cursor), name) == 0;
    for (ptrdiff_t i = 0; node && i < arrlen(node->children) && !found; i++)
        found = uses_name(node->children[i], name);
    return found;
}

// Whether the loop's own parts would mean something else inside or after this. `has_run` allows it to have stored.
static bool interferes(const struct node *node, const struct loop *loop, bool has_run) {
    const struct node *target = node->kind == CXCursor_VarDecl ? node
                                : is_unary(node, "&")          ? node->children[0]
                                : has_run                      ? NULL
                                                               : stores_to(node);
    while (target && target->kind != CXCursor_VarDecl && target->children)
        target = target->children[0];
    if (target &&
        (uses_name(loop->condition, name_of(target->cursor)) || uses_name(loop->step, name_of(target->cursor))))
        return true;
    for (ptrdiff_t i = 0; i < arrlen(node->children); i++)
        if (interferes(node->children[i], loop, has_run))
            return true;
    return false;
}

// The variable that the step changes, if it does nothing else.
static const struct node *counter_of(const struct node *step) {
    const struct node *counter = stores_to(step);
    return counter && counter->kind == CXCursor_DeclRefExpr && is_plain(counter) && is_plain(arrlast(step->children))
               ? counter
               : NULL;
}

const char *next_turn_condition(const struct loop *loop, ptrdiff_t index) {
    if (!loop->condition)
        return "1";
    const struct node *counter = loop->step ? counter_of(loop->step) : NULL;
    if (!is_plain(loop->condition) || (loop->step && !counter))
        return NULL;
    for (ptrdiff_t i = 0; i < arrlen(loop->body->children); i++)
        if (interferes(loop->body->children[i], loop, i < index))
            return NULL;
    if (!counter)
        return format_string("!!(%s)", text_of(loop->condition));
    // The step is taken on a copy that hides the counter.
    return format_string("({ __typeof__(%1$s) clsan_now = %1$s; int clsan_next;"
                         " { __typeof__(clsan_now) %1$s = clsan_now; %2$s; clsan_next = !!(%3$s); } clsan_next; })",
                         name_of(counter->cursor), text_of(loop->step), text_of(loop->condition));
}
