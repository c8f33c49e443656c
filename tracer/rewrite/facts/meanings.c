#include "rewrite/facts/meanings.h"

#define BIT_OPERATORS "& | ^ << >> &= |= ^= <<= >>="
#define ONLY_MOVE "select shuffle shuffle2 atomic_xchg atomic_cmpxchg atomic_min atomic_max atom_xchg atom_cmpxchg"

// The parameters whose unchanged values each variable and each function's result may hold.
static struct {
    const struct aliases *aliases;
    parameter_set *of_variable, *of_result;
    bool has_grown;
    struct meanings found;
} walk;

static bool converts(const struct node *node) {
    return (is_implicit_conversion(node) || node->kind == CXCursor_CStyleCastExpr) && number_type_name(node->type) &&
           number_type_name(arrlast(node->children)->type) &&
           lane_of(node->type).kind != lane_of(arrlast(node->children)->type).kind;
}

static parameter_set sources_of(struct node *node) {
    const struct operation *access = node->operation;
    if (access && is_access(access) && access->reads) {
        struct origin origin = origin_of_access(access);
        return origin.kind == ORIGIN_OBJECT ? walk.of_variable[origin.variable->number]
                                            : parameters_behind(walk.aliases, origin);
    }
    if (node->kind == CXCursor_DeclRefExpr)
        return variable_of(node) ? walk.of_variable[variable_of(node)->number] : 0;
    if (node->kind == CXCursor_CallExpr)
        return function_of(node) ? walk.of_result[function_of(node)->number] : 0;
    parameter_set sources = 0;
    for (ptrdiff_t i = node->kind == CXCursor_ConditionalOperator; !*node->symbol && i < arrlen(node->children); i++)
        sources |= sources_of(node->children[i]);
    return sources;
}

static void flow(struct node *value, parameter_set *into) {
    parameter_set more = sources_of(value);
    walk.has_grown |= (more & ~*into) != 0;
    *into |= more;
}

static bool takes_bits(const struct node *node) {
    return node->is_reinterpretation || is_binary(node, BIT_OPERATORS) || is_unary(node, "~") ||
           is_one_of(builtin_called(node), "rotate popcount clz ctz bitselect");
}

// Two keys that are compared may be anything's bits.
static bool computes(struct node *node) {
    if (is_binary(node, "< > <= >="))
        return is_floating(node->children[0]->type) || !sources_of(node->children[0]) || !sources_of(node->children[1]);
    return is_binary(node, "+ - * / % += -= *= /= %=") || is_unary(node, "- ++ --") || converts(node) ||
           node->kind == CXCursor_ArraySubscriptExpr ||
           (*builtin_called(node) && !is_one_of(builtin_called(node), ONLY_MOVE) &&
            !starts_with(builtin_called(node), "vstore"));
}

static bool is_reinterpretation(const struct node *node) {
    return node->is_reinterpretation;
}

static void note_store(const struct operation *store, bool may_be_bits) {
    struct origin origin = origin_of_access(store);
    parameter_set target = parameters_behind(walk.aliases, origin);
    long long constant;
    if (store->value && origin.kind == ORIGIN_OBJECT)
        flow(store->value, &walk.of_variable[origin.variable->number]);
    if (takes_bits(store->node) || (store->value && takes_bits(bare(store->value))) || may_be_bits)
        walk.found.taken_for_bits |= target;
    else if (store->reads
                 ? computes(store->node)
                 : store->value && !sources_of(store->value) && !(evaluate(bare(store->value), &constant) && !constant))
        walk.found.computed |= target;
}

static void note_assignments(struct node *node, const struct function *function) {
    const struct function *callee = node->kind == CXCursor_CallExpr ? function_of(node) : NULL;
    const struct variable *assigned = is_binary(node, "=") ? variable_of(without_parentheses(node->children[0])) : NULL;
    for (ptrdiff_t i = 0; callee && i < argument_count(node) && i < arrlen(callee->parameters); i++)
        flow(argument_of(node, i), &walk.of_variable[callee->parameters[i]->number]);
    if (initialiser_of(node) && variable_of(node))
        flow(initialiser_of(node), &walk.of_variable[variable_of(node)->number]);
    else if (assigned)
        flow(node->children[1], &walk.of_variable[assigned->number]);
    else if (node->kind == CXCursor_ReturnStmt && node->children)
        flow(node->children[0], &walk.of_result[function->number]);
}

static bool recasts(const struct node *node) {
    return node->kind == CXCursor_CStyleCastExpr && is_pointer(node->type) &&
           is_pointer(arrlast(node->children)->type) &&
           lane_of(pointee_of(node->type)).kind != lane_of(pointee_of(arrlast(node->children)->type)).kind;
}

static void visit(struct node *node, const struct function *function) {
    note_assignments(node, function);
    if (recasts(node))
        walk.found.recast |= parameters_behind(walk.aliases, origin_of(arrlast(node->children)));
    parameter_set *into = takes_bits(node) ? &walk.found.taken_for_bits : computes(node) ? &walk.found.computed : NULL;
    EACH (child, node->children) {
        if (into && !is_pointer(child->type))
            *into |= sources_of(child);
        visit(child, function);
    }
}

struct meanings find_meanings(struct function *kernel, const struct aliases *aliases) {
    walk = (__typeof__(walk)){aliases,
                              allocate(arrlen(program.variables) * sizeof(parameter_set)),
                              allocate(arrlen(program.functions) * sizeof(parameter_set)),
                              true,
                              {0}};
    struct function **functions = functions_reached(kernel);
    EACH (parameter, kernel->parameters)
        walk.of_variable[parameter->number] =
            has_origin(parameter->node->type) ? 0 : parameter_bit(parameter->parameter);
    bool reinterprets = reaches(kernel, is_reinterpretation);
    while (walk.has_grown) {
        walk.has_grown = false;
        walk.found = (struct meanings){0};
        EACH (function, functions) {
            visit(function->body, function);
            EACH (operation, function->operations)
                if (is_access(operation) && operation->writes)
                    note_store(operation, reinterprets);
        }
    }
    return walk.found;
}
