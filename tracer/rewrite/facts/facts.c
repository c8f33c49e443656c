#include "rewrite/facts/facts.h"

#include "base/tokens.h"
#include "rewrite/facts/layouts.h"
#include "rewrite/facts/meanings.h"
#include "rewrite/facts/slips.h"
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

enum { EVERY_DIMENSION = 7 };

struct dimensions {
    unsigned may_ask, asks;
};

static void find_dimensions(const struct node *node, struct dimensions *found) {
    const char *name = builtin_called(node);
    bool is_id = is_one_of(name, "get_global_id get_local_id get_group_id");
    long long index;
    // Equal work-items can get work of their own from an atomic.
    bool takes_ticket = node->operation && node->operation->kind == OPERATION_ATOMIC && !is_discarded(node);
    if (is_id && evaluate(argument_of(node, 0), &index))
        found->asks |= (index >= 0 && index < 3) << (index & 3);
    else if (is_id || takes_ticket || strstr(name, "_linear_id") || strstr(name, "sub_group") ||
             strstr(name, "work_group_") || node->kind == CXCursor_GCCAsmStmt)
        found->may_ask = EVERY_DIMENSION;
    EACH (child, node->children)
        find_dimensions(child, found);
}

static void append_parameter(char **rows, const struct variable *parameter, const struct aliases *aliases,
                             const struct meanings *meanings, const struct touches *touches) {
    CXType own = parameter->node->type, type = is_pointer(own) ? clang_getCanonicalType(pointee_of(own)) : own;
    parameter_set bit = parameter_bit(parameter->parameter), memory = has_origin(own) ? bit : 0;
    unsigned uses =
        touches->uses | (aliases->may_read & memory ? USE_MAY_READ : 0) |
        (aliases->may_write & memory ? USE_MAY_WRITE : 0) | (aliases->may_overwrite & memory ? USE_MAY_OVERWRITE : 0) |
        (holds_pointers(type) ? USE_HOLDS_POINTERS : 0) | (meanings->computed & bit ? USE_COMPUTES : 0) |
        (meanings->taken_for_bits & bit ? USE_TAKES_FOR_BITS : 0) | (meanings->recast & bit ? USE_RECASTS : 0);
    // A kernel that replaces a value may load the old one and drop it.
    append(rows, "P\t%u\t%u\t%u\t%u\t%zu\t%s\t%s\n", uses, touches->reads, touches->writes,
           uses & USE_MAY_OVERWRITE ? touches->first_operands : touches->first_loads, size_of(type), layout_of(type),
           or_empty(touches->image_functions));
}

const char *kernel_rows(void) {
    char *rows = NULL;
    append(&rows, "%s", slip_rows());
    EACH (kernel, program.functions) {
        if (!kernel->is_kernel)
            continue;
        struct dimensions dimensions = {0};
        EACH (function, functions_reached(kernel))
            find_dimensions(function->body, &dimensions);
        struct aliases aliases = find_aliases(kernel);
        struct meanings meanings = find_meanings(kernel, &aliases);
        int bound;
        const struct touches *touches = find_touches(kernel, &aliases, &bound);
        append(&rows, "K\t%s\t%td\t%u\t%u\t%d\n", kernel->name, arrlen(kernel->parameters),
               dimensions.may_ask | dimensions.asks, dimensions.asks, bound + 1);
        EACH (parameter, kernel->parameters)
            append_parameter(&rows, parameter, &aliases, &meanings, &touches[parameter->parameter]);
    }
    return rows;
}
