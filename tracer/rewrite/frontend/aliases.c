#include "rewrite/frontend/aliases.h"

parameter_set parameters_behind(const struct aliases *aliases, struct origin origin) {
    switch (origin.kind) {
    case ORIGIN_VARIABLE:
        return aliases->of_variable[origin.variable->number];
    case ORIGIN_CHOICE:
        return parameters_behind(aliases, origin_of(origin.node->children[1])) |
               parameters_behind(aliases, origin_of(origin.node->children[2]));
    case ORIGIN_CALL:
        return aliases->of_result[function_of(origin.node)->number];
    case ORIGIN_LOST:
        // With shared memory, the host may have put any argument's address there.
        return pointee_space(origin.node->type) == SPACE_PRIVATE ? 0 : ~(parameter_set)0;
    default:
        return 0;
    }
}

static void flow(struct aliases *aliases, struct node *pointer, parameter_set *into) {
    parameter_set more = parameters_behind(aliases, origin_of(pointer));
    aliases->has_grown |= (more & ~*into) != 0;
    *into |= more;
}

static void escape(struct aliases *aliases, struct node *pointer) {
    if (!is_pointer(pointer->type) || origin_of(pointer).kind == ORIGIN_NONE)
        return;
    flow(aliases, pointer, &aliases->escaped);
    aliases->escaped_spaces |= 1U << pointee_space(pointer->type);
}

static void assign(struct aliases *aliases, const struct variable *variable, struct node *value) {
    if (!has_origin(value->type) || value->kind == CXCursor_InitListExpr)
        return;
    if (variable && is_in_register(variable))
        flow(aliases, value, &aliases->of_variable[variable->number]);
    else
        escape(aliases, value);
}

// What a built-in that has no operation does through a pointer is not known.
static void pass_to_builtin(struct aliases *aliases, struct node *call) {
    const char *name = builtin_called(call);
    if (call->operation || is_one_of(name, "printf prefetch") || starts_with(name, "get_"))
        return;
    for (ptrdiff_t i = 0; i < argument_count(call); i++) {
        if (has_origin(argument_of(call, i)->type)) {
            escape(aliases, argument_of(call, i));
            flow(aliases, argument_of(call, i), &aliases->may_read);
            flow(aliases, argument_of(call, i), &aliases->may_overwrite);
        }
    }
}

static void follow(struct aliases *aliases, struct node *node, const struct function *function) {
    const struct function *callee = node->kind == CXCursor_CallExpr ? function_of(node) : NULL;
    for (ptrdiff_t i = 0; callee && i < argument_count(node) && i < arrlen(callee->parameters); i++)
        assign(aliases, callee->parameters[i], argument_of(node, i));
    if (*builtin_called(node))
        pass_to_builtin(aliases, node);
    else if (initialiser_of(node))
        assign(aliases, variable_of(node), initialiser_of(node));
    else if (is_binary(node, "="))
        assign(aliases, variable_of(without_parentheses(node->children[0])), node->children[1]);
    else if (node->kind == CXCursor_ReturnStmt && node->children && returns_pointer(function))
        flow(aliases, node->children[0], &aliases->of_result[function->number]);
    else if (node->kind == CXCursor_GCCAsmStmt)
        aliases->escaped_spaces = aliases->may_read = aliases->may_overwrite = ~(parameter_set)0;
    bool hides_pointers = node->kind == CXCursor_InitListExpr || node->is_reinterpretation ||
                          (node->kind == CXCursor_CStyleCastExpr && number_type_name(node->type)) ||
                          (node->kind == CXCursor_UnexposedExpr && !is_implicit_conversion(node) && !is_swizzle(node));
    EACH (child, node->children) {
        if (hides_pointers && clang_isExpression(child->kind))
            escape(aliases, child);
        follow(aliases, child, function);
    }
}

static void note_use(struct aliases *aliases, struct origin origin, bool reads, bool writes) {
    parameter_set behind = parameters_behind(aliases, origin);
    aliases->may_read |= reads ? behind : 0;
    aliases->may_write |= writes ? behind : 0;
    aliases->may_overwrite |= writes && !reads ? behind : 0;
}

static bool is_lost_global_pointer(const struct node *node) {
    return clang_isExpression(node->kind) && node->type.kind == CXType_Pointer &&
           (pointee_space(node->type) == SPACE_GLOBAL || pointee_space(node->type) == SPACE_GENERIC) &&
           origin_of((struct node *)node).kind == ORIGIN_LOST;
}

struct aliases find_aliases(struct function *kernel) {
    struct aliases aliases = {.of_variable = allocate(arrlen(program.variables) * sizeof(parameter_set)),
                              .of_result = allocate(arrlen(program.functions) * sizeof(parameter_set)),
                              .has_lost_pointers = reaches(kernel, is_lost_global_pointer),
                              .has_grown = true};
    struct function **functions = functions_reached(kernel);
    EACH (parameter, kernel->parameters)
        aliases.of_variable[parameter->number] = parameter_bit(parameter->parameter);
    while (aliases.has_grown) {
        aliases.has_grown = false;
        EACH (function, functions)
            follow(&aliases, function->body, function);
    }
    EACH (function, functions) {
        EACH (operation, function->operations) {
            if (operation->place)
                note_use(&aliases, origin_of_access(operation), operation->reads, operation->writes);
            for (int side = 0; operation->kind == OPERATION_COPY && side < 2; side++)
                note_use(&aliases, origin_of(argument_of(operation->node, side)), side, !side);
        }
    }
    aliases.may_write |= aliases.may_overwrite;
    return aliases;
}

bool is_written(const struct variable *pointer_parameter, const struct aliases *aliases) {
    return aliases->may_write & parameter_bit(pointer_parameter->parameter) &&
           pointee_space(pointer_parameter->node->type) != SPACE_CONSTANT;
}
