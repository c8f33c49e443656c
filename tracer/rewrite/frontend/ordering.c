#include "rewrite/frontend/ordering.h"

static bool is_jump_out(const struct node *node) {
    return node->kind == CXCursor_BreakStmt || node->kind == CXCursor_ReturnStmt;
}

static bool is_changed_in(const struct node *node, const struct variable *variable) {
    bool is_changed = variable_of(stores_to(node) ? without_parentheses(stores_to(node)) : node) == variable &&
                      node->kind != CXCursor_DeclRefExpr;
    EACH (child, node->children)
        is_changed |= is_changed_in(child, variable);
    return is_changed;
}

// Nothing in the loop changes where it reads, so it reads again only to see another's store.
static bool is_waiting(const struct node *loop, const struct node *place) {
    const struct variable *variable = variable_of(place);
    bool is_fixed = !variable || !is_in_register(variable) || !is_changed_in(loop, variable);
    EACH (child, place->children)
        is_fixed &= is_waiting(loop, child);
    return is_fixed;
}

bool is_polling(const struct operation *operation) {
    if (operation->kind != OPERATION_LOAD || !clang_isVolatileQualifiedType(operation->type))
        return false;
    const struct node *loop = operation->node;
    while (loop && !is_loop(loop))
        loop = loop->parent;
    if (!loop || !is_waiting(loop, operation->place))
        return false;
    return loop->kind != CXCursor_ForStmt || !loop_parts(loop).step || contains(loop, is_jump_out);
}

bool acquires(const struct operation *operation) {
    return is_polling(operation) ||
           (operation->kind == OPERATION_ATOMIC && operation->reads &&
            (!is_discarded(operation->node) || starts_with(builtin_called(operation->node), "atomic_compare")));
}

static bool is_weak_order(const struct node *node) {
    return node->kind == CXCursor_DeclRefExpr &&
           is_one_of(name_of(node->cursor), "memory_order_relaxed memory_order_acquire");
}

bool has_release_order(const struct operation *operation) {
    const char *name = builtin_called(operation->node);
    if (operation->kind != OPERATION_ATOMIC || !operation->writes || operation->type.kind != CXType_Atomic)
        return false;
    int order = starts_with(name, "atomic_flag") ? 1 : starts_with(name, "atomic_compare") ? 3 : 2;
    return argument_count(operation->node) <= order || !contains(argument_of(operation->node, order), is_weak_order);
}

static bool is_fence(const struct node *node) {
    return node->operation && (node->operation->kind == OPERATION_FENCE || has_release_order(node->operation));
}

static bool is_acquiring(const struct node *node) {
    return node->operation && acquires(node->operation);
}

bool may_hand_over(struct function *kernel) {
    return reaches(kernel, is_fence) || (reaches(kernel, is_acquiring) && reaches(kernel, synchronises));
}
