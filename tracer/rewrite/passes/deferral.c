#include "rewrite/passes/deferral.h"

// It could leave the loop without coming to its end, or has a barrier in it.
static bool prevents_deferral(const struct node *node) {
    struct function *callee = node->kind == CXCursor_CallExpr ? function_of(node) : NULL;
    return node->kind == CXCursor_ReturnStmt || node->kind == CXCursor_GotoStmt || node->kind == CXCursor_LabelStmt ||
           node->kind == CXCursor_CaseStmt || synchronises(node) || (callee && reaches(callee, synchronises));
}

// A statement can follow it in its block. A pragma makes it the child of an attribute.
static bool stands_in_block(const struct node *loop) {
    const struct node *parent = loop->parent->kind == CXCursor_UnexposedStmt ? loop->parent->parent : loop->parent;
    return parent->kind == CXCursor_CompoundStmt && parent->parent->kind != CXCursor_StmtExpr;
}

// The variable that a loop's checks defer to, or NULL.
static const char *deferred_for(const struct node *loop) {
    static struct {
        const struct node *key;
        const char *value;
    } * known;
    if (hmgeti(known, loop) >= 0)
        return hmget(known, loop);
    const char *variable =
        stands_in_block(loop) && !contains(loop, prevents_deferral) ? temporary("clsan_deferred") : NULL;
    hmput(known, loop, variable);
    if (variable) {
        const char *cleared = format_string("%s = (clsan_deferred){0};", variable);
        size_t next = skip_blanks(loop->end);
        at_entry("%s", cleared);
        splice(source.text[next] == ';' ? next + 1 : loop->end, 0,
               format_string(" clsan_record_deferred(clsan, %s); %s", variable, cleared));
    }
    return variable;
}

const char *call_to_check(const char *name, const struct operation *access) {
    const struct node *loops[64];
    size_t count = 0;
    for (const struct node *node = access->node; current->is_among_barriers && node && count < COUNT_OF(loops);
         node = node->parent)
        if (is_loop(node))
            loops[count++] = node;
    const char *deferred = NULL;
    while (count && !deferred)
        deferred = deferred_for(loops[--count]);
    return deferred ? format_string("clsan_defer_%s(clsan, &%s, ", name, deferred)
                    : format_string("clsan_%s_%s(clsan, ", check_style(), name);
}
