#include "rewrite/facts/touches.h"

// Calls are followed one by one, which a tree of helpers could make endless.
enum { MOST_CALLS = 2000, DEEPEST_CALL = 16, DEEPEST_DEFINITION = 32 };

enum index { INDEX_ZERO, INDEX_GLOBAL_ID, INDEX_LOCAL_ID, INDEX_OTHER };

// A number, or a parameter plus that many elements.
struct value {
    const struct variable *parameter;
    enum index index;
};

struct frame {
    struct value *arguments;
    enum touch after_jumps; // the most that can be said of the code that follows those so far
    unsigned depth;
};

static struct {
    const struct aliases *aliases;
    struct touches *touches;
    parameter_set stored; // so far, perhaps
    unsigned calls, loops;
    const struct variable *bound;
    bool has_other_bound;
    struct first_load {
        const struct variable *into;
        struct touches *of;
        enum touch touch;
    } * first_loads; // an stb array
} walk;

static const struct value unknown = {NULL, INDEX_OTHER};

static struct value value_of(struct node *node, const struct frame *frame, int depth);

static struct value add(struct value a, struct value b) {
    enum index index = a.index == INDEX_ZERO ? b.index : b.index == INDEX_ZERO ? a.index : INDEX_OTHER;
    return (struct value){a.parameter ? a.parameter : b.parameter, index};
}

static struct value address_of(struct node *lvalue, const struct frame *frame, int depth) {
    struct node *whole = enclosing_object(lvalue), *pointer = pointer_to(lvalue);
    if (whole || !pointer)
        return !whole                               ? unknown
               : lvalue->kind == CXCursor_ParenExpr ? address_of(whole, frame, depth)
                                                    : add(address_of(whole, frame, depth), unknown);
    if (lvalue->kind == CXCursor_ArraySubscriptExpr)
        return add(value_of(lvalue->children[0], frame, depth), value_of(lvalue->children[1], frame, depth));
    return is_unary(lvalue, "*") ? value_of(pointer, frame, depth) : add(value_of(pointer, frame, depth), unknown);
}

static struct value converted(struct value value, CXType from, CXType to) {
    if (is_pointer(to))
        return !is_pointer(from)                                      ? unknown
               : size_of(pointee_of(to)) == size_of(pointee_of(from)) ? value
                                                                      : add(value, unknown);
    bool keeps_ids = !is_floating(to) && !is_vector(to) && size_of(to) >= sizeof(int32_t) && !is_pointer(from);
    return keeps_ids || is_image(to) ? value : unknown;
}

static struct value value_of(struct node *node, const struct frame *frame, int depth) {
    node = without_parentheses(node);
    const struct variable *variable = variable_of(node);
    long long constant;
    if (variable) {
        if (!is_in_register(variable) || variable->is_reassigned || depth > DEEPEST_DEFINITION)
            return unknown;
        struct node *initialiser = initialiser_of(variable->node);
        return variable->parameter >= 0 && frame->arguments ? frame->arguments[variable->parameter]
               : initialiser                                ? value_of(initialiser, frame, depth + 1)
                                                            : unknown;
    }
    if (is_true_array(node))
        return add(address_of(node, frame, depth), unknown);
    if (!node->children)
        return node->kind == CXCursor_IntegerLiteral && evaluate(node, &constant) && !constant
                   ? (struct value){NULL, INDEX_ZERO}
                   : unknown;
    if (is_implicit_conversion(node) || node->kind == CXCursor_CStyleCastExpr)
        return converted(value_of(arrlast(node->children), frame, depth), arrlast(node->children)->type, node->type);
    if (is_unary(node, "&"))
        return address_of(node->children[0], frame, depth);
    if (is_binary(node, "+"))
        return add(value_of(node->children[0], frame, depth), value_of(node->children[1], frame, depth));
    if (is_binary(node, "-") && is_pointer(node->type))
        return add(value_of(node->children[0], frame, depth), unknown);
    if (is_one_of(builtin_called(node), "get_global_id get_local_id"))
        return evaluate(argument_of(node, 0), &constant) && !constant
                   ? (struct value){NULL, strstr(builtin_called(node), "global") ? INDEX_GLOBAL_ID : INDEX_LOCAL_ID}
                   : unknown;
    return unknown;
}

static const struct node *user_of(const struct node *value) {
    while (value->parent->kind == CXCursor_ParenExpr || is_implicit_conversion(value->parent))
        value = value->parent;
    return value->parent;
}

static bool is_operand(const struct node *value) {
    return is_binary(user_of(value), "+ - * / % += -= *= /=") || is_one_of(builtin_called(user_of(value)), "mad fma");
}

// In a loop, a read that comes first in the text may come after a store.
static void note_first_read(const struct operation *access, struct touches *touches, enum touch touch) {
    const struct variable *into =
        user_of(access->node)->kind == CXCursor_VarDecl ? variable_of(user_of(access->node)) : NULL;
    touches->first_loads = larger(touches->first_loads, touch);
    if (!walk.loops && (access->writes || is_operand(access->node)))
        touches->first_operands = larger(touches->first_operands, touch);
    else if (!walk.loops && into && !into->is_reassigned && is_in_register(into))
        arrput(walk.first_loads, ((struct first_load){into, touches, touch}));
}

static void note_name(const struct node *name, enum touch certainty) {
    for (const struct first_load *load = walk.first_loads; load < walk.first_loads + arrlen(walk.first_loads); load++)
        if (load->into == variable_of(name) && is_operand(name))
            load->of->first_operands = larger(load->of->first_operands, smaller(load->touch, certainty));
}

static void note_access(const struct operation *access, const struct frame *frame, enum touch certainty) {
    struct value place =
        access->place_is_pointer ? value_of(access->place, frame, 0) : address_of(access->place, frame, 0);
    if (place.parameter && is_pointer(place.parameter->node->type)) {
        CXType type = place.parameter->node->type;
        struct touches *touches = &walk.touches[place.parameter->parameter];
        bool is_own_element =
            place.index == (pointee_space(type) == SPACE_LOCAL ? INDEX_LOCAL_ID : INDEX_GLOBAL_ID) && !access->index &&
            size_of(access->lvalue ? access->lvalue->type : access->type) == size_of(pointee_of(type));
        enum touch touch = smaller(certainty, is_own_element ? TOUCH_EVERY_ITEM : TOUCH_SOMEWHERE);
        if (access->reads && !strstr(builtin_called(access->node), "_xchg") &&
            !(walk.stored & parameter_bit(place.parameter->parameter)))
            note_first_read(access, touches, touch);
        if (certainty == TOUCH_EVERY_ITEM)
            touches->uses |= (access->reads ? USE_ALWAYS_READS : 0) | (access->writes ? USE_ALWAYS_WRITES : 0);
        touches->reads = larger(touches->reads, access->reads ? touch : 0);
        touches->writes = larger(touches->writes, access->writes ? touch : 0);
    }
    if (access->writes)
        walk.stored |= parameters_behind(walk.aliases, origin_of_access(access));
}

static void visit(struct node *node, struct frame *frame, enum touch certainty);

static bool is_goto(const struct node *node) {
    return node->kind == CXCursor_GotoStmt;
}

static void visit_function(const struct function *function, struct frame frame, enum touch certainty) {
    if (++walk.calls > MOST_CALLS || frame.depth > DEEPEST_CALL)
        walk.stored = ~(parameter_set)0;
    else
        visit(function->body, &frame, contains(function->body, is_goto) ? TOUCH_NOT_SHOWN : certainty);
}

static void visit_call(struct node *call, const struct frame *frame, enum touch certainty) {
    const struct function *callee = function_of(call);
    if (!callee || argument_count(call) != arrlen(callee->parameters))
        return;
    struct frame inner = {.after_jumps = TOUCH_EVERY_ITEM, .depth = frame->depth + 1};
    for (ptrdiff_t i = 0; i < argument_count(call); i++)
        arrput(inner.arguments, value_of(argument_of(call, i), frame, 0));
    visit_function(callee, inner, certainty);
}

static bool is_get_id(const struct node *node) {
    return strstr(builtin_called(node), "_id");
}

static bool may_differ_by_item(struct node *node, const struct frame *frame) {
    const struct variable *variable = variable_of(node);
    if (variable && (variable->parameter < 0 || frame->depth))
        return !initialiser_of(variable->node) || variable->is_reassigned ||
               contains(initialiser_of(variable->node), is_get_id);
    bool may = is_get_id(node) || node->operation;
    EACH (child, node->children)
        may |= may_differ_by_item(child, frame);
    return may;
}

// Whether a condition only compares the work-item's id with a bound, as in `i < n`.
static bool is_bound(struct node *condition, const struct frame *frame, const char *comparisons) {
    condition = bare(condition);
    return is_binary(condition, comparisons) && value_of(condition->children[0], frame, 0).index == INDEX_GLOBAL_ID &&
           !value_of(condition->children[0], frame, 0).parameter && !may_differ_by_item(condition->children[1], frame);
}

static bool is_global_id(struct node *node) {
    const struct variable *variable = variable_of(bare(node));
    if (variable)
        return !variable->is_reassigned && initialiser_of(variable->node) &&
               !variable_of(bare(initialiser_of(variable->node))) && is_global_id(initialiser_of(variable->node));
    return bare(node)->kind == CXCursor_CStyleCastExpr ? is_global_id(arrlast(bare(node)->children))
                                                       : strcmp(builtin_called(bare(node)), "get_global_id") == 0;
}

// The same for any dimensions, as in `x < width && y < height`.
static bool is_edge(struct node *condition, const struct frame *frame, const char *comparisons, const char *joint) {
    condition = bare(condition);
    if (is_binary(condition, joint))
        return is_edge(condition->children[0], frame, comparisons, joint) &&
               is_edge(condition->children[1], frame, comparisons, joint);
    return is_binary(condition, comparisons) && is_global_id(condition->children[0]) &&
           !may_differ_by_item(condition->children[1], frame);
}

static void note_bound(struct node *condition, const struct frame *frame) {
    const struct variable *bound = variable_of(bare(bare(condition)->children[1]));
    walk.has_other_bound |= !bound || bound->parameter < 0 || bound->is_reassigned || frame->depth ||
                            !is_binary(bare(condition), "< >=") || (walk.bound && walk.bound != bound);
    walk.bound = bound;
}

// The most that can be said of the code that only work-items within the bounds get to.
static enum touch within(struct node *condition, const struct frame *frame, const char *comparisons,
                         const char *joint) {
    if (!is_bound(condition, frame, comparisons))
        return is_edge(condition, frame, comparisons, joint) ? TOUCH_SOMEWHERE : TOUCH_NOT_SHOWN;
    note_bound(condition, frame);
    return TOUCH_FIRST_ITEM;
}

static void visit_if(struct node *statement, struct frame *frame, enum touch certainty) {
    struct node *condition = statement->children[0], *then = statement->children[1];
    visit(condition, frame, certainty);
    enum touch before = frame->after_jumps, inside = within(condition, frame, "< <=", "&&"),
               after = within(condition, frame, "> >=", "||");
    visit(then, frame, smaller(certainty, inside));
    frame->after_jumps = larger(frame->after_jumps, smaller(before, after));
    if (arrlen(statement->children) > 2)
        visit(statement->children[2], frame, TOUCH_NOT_SHOWN);
}

static bool is_return(const struct node *node) {
    return node->kind == CXCursor_ReturnStmt;
}

static void visit_loop_or_switch(struct node *statement, struct frame *frame, enum touch certainty) {
    enum touch before = frame->after_jumps;
    walk.loops++;
    EACH (child, statement->children)
        visit(child, frame, is_loop(statement) ? smaller(certainty, TOUCH_SOMEWHERE) : TOUCH_NOT_SHOWN);
    walk.loops--;
    frame->after_jumps = contains(statement, is_return) ? TOUCH_NOT_SHOWN : before;
}

static void visit(struct node *node, struct frame *frame, enum touch certainty) {
    if (node->kind == CXCursor_IfStmt)
        return visit_if(node, frame, certainty);
    if (is_loop(node) || node->kind == CXCursor_SwitchStmt)
        return visit_loop_or_switch(node, frame, certainty);
    if (node->kind == CXCursor_UnaryExpr)
        return;
    // The last of these is `a ?: b` or a built-in of clang's own.
    bool chooses = node->kind == CXCursor_ConditionalOperator || is_binary(node, "&& ||") ||
                   node->kind == CXCursor_GenericSelectionExpr || node->kind == CXCursor_UnexposedExpr;
    for (ptrdiff_t i = 0; i < arrlen(node->children); i++)
        visit(node->children[i], frame, chooses && i ? TOUCH_NOT_SHOWN : certainty);
    certainty = smaller(certainty, frame->after_jumps);
    if (node->operation && is_access(node->operation))
        note_access(node->operation, frame, certainty);
    else if (node->operation && node->operation->kind == OPERATION_COPY)
        walk.stored |= parameters_behind(walk.aliases, origin_of(argument_of(node, 0)));
    else if (node->kind == CXCursor_CallExpr)
        visit_call(node, frame, certainty);
    else if (node->kind == CXCursor_DeclRefExpr)
        note_name(node, certainty);
    else if (is_return(node) || node->kind == CXCursor_BreakStmt || node->kind == CXCursor_ContinueStmt)
        frame->after_jumps = TOUCH_NOT_SHOWN;
}

static void note_image_functions(struct function *kernel) {
    EACH (function, functions_reached(kernel)) {
        EACH (pixel, function->operations) {
            const char *name = format_string("%s ", builtin_called(pixel->node));
            parameter_set images =
                pixel->kind == OPERATION_PIXEL ? parameters_behind(walk.aliases, origin_of_access(pixel)) : 0;
            for (ptrdiff_t i = 0; i < arrlen(kernel->parameters); i++)
                if (images & parameter_bit(i) && !strstr(or_empty(walk.touches[i].image_functions), name))
                    append(&walk.touches[i].image_functions, "%s", name);
        }
    }
}

struct touches *find_touches(struct function *kernel, const struct aliases *aliases, int *bound) {
    walk = (__typeof__(walk)){.aliases = aliases,
                              .touches = allocate(arrlen(kernel->parameters) * sizeof(struct touches)),
                              .stored = aliases->escaped};
    struct frame frame = {.after_jumps = TOUCH_EVERY_ITEM};
    EACH (parameter, kernel->parameters)
        arrput(frame.arguments, has_origin(parameter->node->type) ? ((struct value){parameter, INDEX_ZERO}) : unknown);
    visit_function(kernel, frame, TOUCH_EVERY_ITEM);
    note_image_functions(kernel);
    *bound = walk.bound && !walk.has_other_bound ? walk.bound->parameter : -1;
    return walk.touches;
}
