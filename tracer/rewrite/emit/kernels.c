#include "rewrite/emit/kernels.h"

#include "rewrite/emit/shadows.h"
#include "rewrite/emit/tables.h"
#include "rewrite/frontend/aliases.h"
#include "rewrite/frontend/ordering.h"
#include "rewrite/frontend/padding.h"

static enum passing passing_of(const struct variable *parameter, const struct aliases *aliases) {
    CXType type = parameter->node->type;
    if (is_pointer(type) && pointee_space(type) == SPACE_LOCAL)
        return PASSING_LOCAL;
    if (is_pointer(type))
        return is_written(parameter, aliases) ? PASSING_WRITTEN : PASSING_READ;
    if (is_image(type))
        return type.kind <= CXType_OCLImage3dRO ? PASSING_VALUE : PASSING_IMAGE;
    return type.kind == CXType_OCLSampler ? PASSING_SAMPLER : PASSING_VALUE;
}

static bool prints(const struct node *node) {
    return strcmp(builtin_called(node), "printf") == 0;
}

// Sums and extremes come out the same in any order.
static bool depends_on_order(const struct node *node) {
    const struct operation *operation = node->operation;
    return operation && operation->kind == OPERATION_ATOMIC &&
           (!is_discarded(node) || strstr(builtin_called(node), "xch") || strstr(builtin_called(node), "store"));
}

static bool rounds(const struct node *node) {
    return is_floating(node->type) &&
           (is_binary(node, "+ - * / += -= *= /=") || (*builtin_called(node) && !node->operation));
}

// Whether what it stores in a buffer could be unset without having been used.
static bool copies_out(const struct node *node) {
    const struct operation *store = node->operation;
    if (!store || store->space == SPACE_LOCAL || store->space == SPACE_PRIVATE)
        return false;
    const struct node *value = store->kind == OPERATION_STORE && store->value ? bare(store->value) : NULL;
    return store->kind == OPERATION_COPY || (value && (value->children || value->kind == CXCursor_DeclRefExpr) &&
                                             (!*value->symbol || is_unary(value, "*") || is_vector(value->type)));
}

static bool marks_private_memory(const struct node *node) {
    const struct variable *variable = is_full && node->kind == CXCursor_VarDecl ? variable_of(node) : NULL;
    return variable && variable->space == SPACE_PRIVATE && has_marks(variable) && is_array(node->type);
}

static unsigned traits_of(struct function *kernel, const struct aliases *aliases) {
    return (reaches(kernel, synchronises) || (is_full && has_local_memory(kernel)) ? KERNEL_HAS_BARRIERS : 0) |
           (may_hand_over(kernel) ? KERNEL_HANDS_OVER : 0) | (reaches(kernel, copies_out) ? KERNEL_COPIES : 0) |
           (reaches(kernel, rounds) ? KERNEL_ROUNDS : 0) |
           (reaches(kernel, marks_private_memory) ? KERNEL_MARKS_PRIVATE : 0) |
           (aliases->has_lost_pointers ? KERNEL_FINDS_POINTERS : 0) | (reaches(kernel, prints) ? KERNEL_PRINTS : 0) |
           (reaches(kernel, depends_on_order) ? KERNEL_DEPENDS_ON_ORDER : 0);
}

static const char *given_bounds(const struct variable *parameter) {
    CXType type = parameter->node->type;
    if (is_image(type))
        return format_string("clsan_object(0, 0, %zu)", argument_number(parameter));
    if (type.kind == CXType_OCLSampler)
        return format_string("clsan_sampler(!clsan_size%d)", parameter->parameter);
    return format_string("clsan_argument(clsan_address_%1$s(%2$s), clsan_before%3$d, clsan_size%3$d, %4$zu)",
                         space_name(pointee_space(type)), parameter->name, parameter->parameter,
                         argument_number(parameter));
}

static void append_sink(char **code, struct function *kernel, enum space space) {
    if (needs_sink(kernel, space))
        append(
            code,
            " __%1$s char clsan_%1$s_sink[%2$zu] __attribute__((aligned(%3$zu))); clsan->%1$s_sink = clsan_%1$s_sink;",
            space_name(space), sinks[space].size, sinks[space].alignment);
}

struct kernel_entry kernel_entry_for(struct function *kernel) {
    struct aliases aliases = find_aliases(kernel);
    char *parameters = NULL, *code = NULL, *row = NULL, *buffers = NULL, *paddings = NULL;
    size_t buffer_count = 0;
    append(&parameters, "__global clsan_report *clsan_report_of_launch, uint clsan_launch, "
                        "__global const ulong *clsan_allocations");
    append(&code, " clsan_state clsan_own;"
                  " __private clsan_state *clsan = &clsan_own;"
                  " clsan_start(clsan, clsan_report_of_launch, clsan_launch, clsan_allocations);");
    append(&row, "K\t%s\t", kernel->name);
    EACH (parameter, kernel->parameters) {
        CXType type = parameter->node->type;
        enum passing passing = passing_of(parameter, &aliases);
        append(&row, "%c", passing);
        append(&paddings, "%s,", passing == PASSING_WRITTEN ? padding_of(pointee_of(type)) : "");
        if (has_bounds(passing))
            append(&parameters, ", clsan_size clsan_before%1$d, clsan_size clsan_size%1$d", parameter->parameter);
        if (has_origin(type))
            append(&code, " clsan_bounds clsan_argument%d = %s;", parameter->parameter, given_bounds(parameter));
        if (aliases.has_lost_pointers && is_pointer(type) && pointee_space(type) == SPACE_GLOBAL)
            append(&buffers, " clsan_buffers[%zu] = clsan_argument%d;", buffer_count++, parameter->parameter);
    }
    if (is_full)
        append_shadow_entry(kernel, &aliases, &parameters, &code);
    if (buffers)
        append(&code,
               " clsan_bounds clsan_buffers[%1$zu];%2$s clsan->buffers = clsan_buffers; clsan->buffer_count = %1$zu;",
               buffer_count, buffers);
    append_sink(&code, kernel, SPACE_LOCAL);
    append_sink(&code, kernel, SPACE_PRIVATE);
    append(&row, "\t%u\t%zu\t%s\n", traits_of(kernel, &aliases), declared_local_size(kernel), or_empty(paddings));
    return (struct kernel_entry){parameters, code, row};
}
