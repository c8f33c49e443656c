#include "rewrite/emit/plain_copies.h"

#include "rewrite/emit/edits.h"
#include "rewrite/frontend/program.h"

bool program_has_lasting_variables(void) {
    bool has_any = false;
    EACH (variable, program.variables) {
        if (variable->space != SPACE_GLOBAL || clang_isConstQualifiedType(variable->node->type))
            continue;
        if (variable->function && variable->function->is_needed)
            decline("function %s has a static variable, %s; move it to program scope", variable->function->name,
                    variable->name);
        has_any = true;
    }
    return has_any;
}

static void add_renamed(char **text, const struct node *node, size_t *at) {
    size_t name = node->kind == CXCursor_FunctionDecl ? position_of(node->cursor) : node->start;
    if (node->kind != CXCursor_CallExpr && function_of(node)) {
        append(text, "%s" PLAIN_PREFIX, text_between(*at, name));
        *at = name;
    }
    EACH (child, node->children)
        add_renamed(text, child, at);
}

void add_plain_copies(void) {
    EACH (node, program.declarations) {
        const struct function *function = function_of(node);
        if (!function || !function->is_needed)
            continue;
        char *text = NULL;
        size_t at = node->start;
        add_renamed(&text, node, &at);
        append(&text, "%s%s\n", text_between(at, node->end), node == function->node ? "" : ";");
        splice(node->start, 0, text);
    }
}
