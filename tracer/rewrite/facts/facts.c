#include "rewrite/facts/facts.h"

#include "base/tokens.h"
#include "rewrite/facts/touches.h"

const char *extension_rows(void) {
    char *rows = NULL;
    for (const struct source_line *line = source.lines; line < source.lines + arrlen(source.lines); line++) {
        struct tokenizer tokenizer = tokenizer_over(source.text + line->start);
        struct token words[7] = {0};
        for (size_t i = 0; starts_with(source.text + line->start, "#pragma") && i < COUNT_OF(words); i++)
            words[i] = next_token(&tokenizer);
        if (token_is(words[2], "OPENCL") && token_is(words[3], "EXTENSION") &&
            token_is_one_of(words[6], "enable require"))
            append(&rows, "E\t%u\t%s\t%.*s\n", line->number, line_file(line), (int)words[4].length, words[4].text);
    }
    return or_empty(rows);
}

static unsigned dimensions_in(const struct node *node) {
    const char *name = builtin_called(node);
    unsigned dimensions = 0;
    long long index;
    if (is_one_of(name, "get_global_id get_local_id get_group_id"))
        dimensions = evaluate(argument_of(node, 0), &index) ? (index >= 0 && index < 3) << (index & 3) : 7;
    else if (strstr(name, "_linear_id") || starts_with(name, "get_sub_group"))
        dimensions = 7;
    EACH (child, node->children)
        dimensions |= dimensions_in(child);
    return dimensions;
}

static enum CXVisitorResult add_member(CXCursor field, CXClientData layout) {
    CXType type = clang_getCanonicalType(clang_getCursorType(field));
    append(layout, "%s%s%s%s at %lld", *(char **)layout ? ", " : "", or_empty(number_type_name(type)),
           number_type_name(type) ? " " : "", name_of(field), clang_Cursor_getOffsetOfField(field) / 8);
    return CXVisit_Continue;
}

static void append_parameter(char **rows, const struct variable *parameter, const struct aliases *aliases,
                             const struct touches *touches) {
    CXType own = parameter->node->type, type = is_pointer(own) ? pointee_of(own) : own;
    parameter_set bit = has_origin(own) ? parameter_bit(parameter->parameter) : 0;
    unsigned uses =
        touches->uses | (aliases->may_read & bit ? USE_MAY_READ : 0) | (aliases->may_write & bit ? USE_MAY_WRITE : 0) |
        (aliases->may_overwrite & bit ? USE_MAY_OVERWRITE : 0) | (holds_pointers(type) ? USE_HOLDS_POINTERS : 0);
    char *layout = NULL;
    if (type.kind == CXType_Record)
        clang_Type_visitFields(type, add_member, &layout);
    append(rows, "P\t%u\t%u\t%u\t%zu\t%s\t%s\n", uses, touches->reads, touches->writes, size_of(type), or_empty(layout),
           or_empty(touches->image_functions));
}

const char *kernel_rows(void) {
    char *rows = NULL;
    EACH (kernel, program.functions) {
        if (!kernel->is_kernel)
            continue;
        unsigned dimensions = 0;
        EACH (function, functions_reached(kernel))
            dimensions |= dimensions_in(function->body);
        append(&rows, "K\t%s\t%td\t%u\n", kernel->name, arrlen(kernel->parameters), dimensions);
        struct aliases aliases = find_aliases(kernel);
        const struct touches *touches = find_touches(kernel, &aliases);
        EACH (parameter, kernel->parameters)
            append_parameter(&rows, parameter, &aliases, &touches[parameter->parameter]);
    }
    return or_empty(rows);
}
