// What a compiler can know to be a bug. Most of clang's warnings are not that sure, and are left out.
#include "rewrite/facts/slips.h"

#include "rewrite/frontend/program.h"

enum { MOST_SLIPS = 20 };

static struct {
    char *rows;
    size_t count;
} slips;

static void add_slip(enum slip slip, size_t offset, const struct function *function, const char *message) {
    const struct source_line *line = line_at(offset);
    if (slips.count++ < MOST_SLIPS)
        append(&slips.rows, "W\t%d\t%u\t%s\t%s\t%s\t%s\n", slip, line->number, line_file(line), function->name,
               printable_copy(message, strlen(message)), line_text(line));
}

static const struct node *innermost_at(const struct node *node, size_t offset) {
    EACH (child, node->children)
        if (offset >= child->start && offset < child->end)
            return innermost_at(child, offset);
    return node;
}

// A value that is only passed on, or is one of a choice, may never be looked at.
static bool may_be_dropped(const struct node *use) {
    while (use->parent && (use->parent->kind == CXCursor_ParenExpr || is_implicit_conversion(use->parent)))
        use = use->parent;
    const struct node *user = use->parent;
    return !user || function_of(user) || is_one_of(builtin_called(user), "select bitselect") ||
           user->kind == CXCursor_ReturnStmt ||
           (user->kind == CXCursor_ConditionalOperator && use != user->children[0]) ||
           (user->kind == CXCursor_CStyleCastExpr && user->type.kind == CXType_Void);
}

// An argument narrower than an int is passed as one, and `long long` is a long to the drivers that take it.
static bool is_bad_format(const char *message) {
    return starts_with(message, "more '%' conversions") ||
           (starts_with(message, "format specifies type") &&
            !((strstr(message, "char' but") || strstr(message, "short' but")) && strstr(message, "int'")) &&
            !(strstr(message, "long long' but") && strstr(strstr(message, " but "), "long'")));
}

static void consider(const struct compiler_warning *warning, const struct function *function) {
    const char *message = warning->message;
    if (is_bad_format(message))
        return add_slip(SLIP_FORMAT, warning->offset, function, message);
    bool is_always = strstr(message, "is uninitialized when used") ||
                     strstr(message, "whenever its declaration is reached") || strstr(message, "whenever function");
    if (starts_with(message, "variable '") && is_always &&
        !may_be_dropped(innermost_at(function->body, warning->offset))) {
        const char *name = message + strlen("variable '");
        add_slip(SLIP_UNSET, warning->offset, function, format_string("%.*s", (int)strcspn(name, "'"), name));
    }
}

static void find_tests_for_nan(const struct node *node, const struct function *function) {
    if (is_one_of(builtin_called(node), "isnan isinf isfinite isunordered isordered"))
        add_slip(SLIP_NEEDLESS_TEST, node->start, function, builtin_called(node));
    EACH (child, node->children)
        find_tests_for_nan(child, function);
}

const char *slip_rows(void) {
    EACH (function, program.functions) {
        if (!function->is_needed)
            continue;
        EACH (warning, compiler_warnings)
            if (warning->offset >= function->body->start && warning->offset < function->body->end)
                consider(warning, function);
        if (line_at(function->node->start)->unit->promises_finite_math)
            find_tests_for_nan(function->body, function);
    }
    return or_empty(slips.rows);
}
