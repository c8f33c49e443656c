#include "rewrite/frontend/operations.h"

static struct function *listed;

static void visit(struct node *node);

static struct operation *add(enum operation_kind kind, struct node *node) {
    struct operation *operation = allocate(sizeof *operation);
    *operation = (struct operation){.kind = kind,
                                    .node = node,
                                    .function = listed,
                                    .reads = kind == OPERATION_LOAD || kind == OPERATION_UPDATE,
                                    .writes = kind == OPERATION_STORE || kind == OPERATION_UPDATE};
    arrput(listed->operations, operation);
    node->operation = node->operation ? node->operation : operation;
    return operation;
}

bool is_lvalue_form(const struct node *node) {
    return node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_ArraySubscriptExpr ||
           node->kind == CXCursor_MemberRefExpr || is_swizzle(node) || is_unary(node, "*");
}

struct node *enclosing_object(struct node *lvalue) {
    struct node *base = lvalue->children ? lvalue->children[0] : NULL;
    if (!base || lvalue->kind == CXCursor_ParenExpr)
        return base;
    if (lvalue->kind == CXCursor_ArraySubscriptExpr && is_implicit_conversion(base) && is_true_array(base->children[0]))
        return base->children[0];
    return is_lvalue_form(lvalue) && !pointer_to(lvalue) ? base : NULL;
}

struct node *pointer_to(struct node *lvalue) {
    if (!lvalue->children || !is_lvalue_form(lvalue))
        return NULL;
    return is_pointer(lvalue->children[0]->type)         ? lvalue->children[0]
           : is_pointer(arrlast(lvalue->children)->type) ? arrlast(lvalue->children)
                                                         : NULL;
}

// A typedef can lower it.
static size_t alignment_of(const struct node *node, bool of_pointee) {
    CXType written = clang_getCursorType(node->cursor), type = node->type;
    if (of_pointee) {
        type = pointee_of(type);
        written = written.kind == CXType_Pointer ? clang_getPointeeType(written) : type;
    }
    return size_of(type) ? smaller(clang_Type_getAlignOf(written), clang_Type_getAlignOf(type)) : 1;
}

// A pointer to it would promise an alignment that it lacks.
static bool is_packed_member(const struct node *lvalue) {
    if (lvalue->kind != CXCursor_MemberRefExpr)
        return false;
    CXCursor field = clang_getCursorReferenced(lvalue->cursor);
    long long alignment = clang_Type_getAlignOf(lvalue->type);
    return alignment > 0 &&
           (clang_Type_getAlignOf(clang_getCursorType(clang_getCursorSemanticParent(field))) < alignment ||
            clang_Cursor_getOffsetOfField(field) / 8 % alignment);
}

static bool is_constant_element(const struct node *subscript, const struct node *array) {
    long long index;
    return subscript->children[1]->kind == CXCursor_IntegerLiteral && evaluate(subscript->children[1], &index) &&
           index >= 0 && index < clang_getArraySize(array->type);
}

static void place_at_pointee(struct operation *operation, struct node *pointer) {
    operation->place = pointer;
    operation->place_is_pointer = true;
    operation->type = pointee_of(pointer->type);
    operation->size = size_of(operation->type);
    operation->alignment = alignment_of(pointer, true);
    // As it is written, which may be narrower than the generic space that it is converted to.
    while (is_implicit_conversion(pointer) && is_pointer(pointer->children[0]->type))
        pointer = pointer->children[0];
    operation->space = pointee_space(pointer->type);
}

static bool is_in_memory(struct node *lvalue) {
    for (struct node *whole; (whole = enclosing_object(lvalue));)
        lvalue = whole;
    const struct variable *variable = variable_of(lvalue);
    return variable ? !is_in_register(variable) : !!pointer_to(lvalue);
}

static void place_at_lvalue(struct operation *operation, struct node *lvalue) {
    struct node *place = operation->lvalue = lvalue;
    bool is_fixed = true;
    size_t alignment = SIZE_MAX;
    for (struct node *whole; (whole = enclosing_object(lvalue)) || is_swizzle(lvalue) || is_packed_member(lvalue);
         lvalue = whole) {
        if (!whole)
            return place_at_pointee(operation, pointer_to(lvalue));
        if ((lvalue == place && (lvalue->kind == CXCursor_ParenExpr || is_vector(whole->type))) ||
            is_packed_member(lvalue)) {
            place = whole;
            is_fixed = true;
        } else if (lvalue->kind == CXCursor_ArraySubscriptExpr) {
            is_fixed &= is_constant_element(lvalue, whole);
        }
        alignment = smaller(alignment, size_of(whole->type) ? alignment_of(whole, false) : SIZE_MAX);
    }
    operation->place = place;
    operation->type = place->type;
    operation->size = size_of(place->type);
    operation->alignment = smaller(alignment, alignment_of(place, false));
    operation->space = space_of(place->type);
    operation->is_fixed = is_fixed && lvalue->kind == CXCursor_DeclRefExpr;
}

// All that has to be evaluated to know where an lvalue is.
static void visit_parts(struct node *lvalue) {
    if (lvalue->kind != CXCursor_ParenExpr && !is_lvalue_form(lvalue))
        return visit(lvalue);
    struct node *whole = enclosing_object(lvalue);
    for (ptrdiff_t i = 0; i < arrlen(lvalue->children); i++)
        if (i == 0 && whole)
            visit_parts(whole);
        else
            visit(lvalue->children[i]);
}

static void visit_access(enum operation_kind kind, struct node *node, struct node *lvalue, struct node *value) {
    if (value)
        visit(value);
    visit_parts(lvalue);
    if (is_true_array(lvalue) || !size_of(lvalue->type) || !is_in_memory(lvalue))
        return;
    struct operation *operation = add(kind, node);
    operation->value = value;
    place_at_lvalue(operation, without_parentheses(lvalue));
}

static void add_vector_transfer(struct node *call, const char *name) {
    bool stores = name[1] == 's', is_aligned = strstr(name, "a_half");
    struct operation *operation = add(stores ? OPERATION_STORE : OPERATION_LOAD, call);
    place_at_pointee(operation, arrlast(call->children));
    size_t lanes = larger(strtoul(name + strcspn(name, "123468"), NULL, 10), 1), lane = operation->size;
    operation->index = argument_of(call, stores);
    operation->value = stores ? argument_of(call, 0) : NULL;
    operation->size = lanes * lane;
    operation->stride = (is_aligned && lanes == 3 ? 4 : lanes) * lane;
    operation->alignment = is_aligned ? operation->stride : lane;
}

static void add_atomic(struct node *call, const char *name) {
    bool initialises = strcmp(name, "atomic_init") == 0;
    struct operation *operation = add(initialises ? OPERATION_STORE : OPERATION_ATOMIC, call);
    place_at_pointee(operation, argument_of(call, 0));
    operation->writes = !starts_with(name, "atomic_load");
    operation->reads = !initialises && !starts_with(name, "atomic_store") && !starts_with(name, "atomic_flag_clear");
    if (starts_with(name, "atomic_compare_exchange"))
        place_at_pointee(add(OPERATION_UPDATE, call), argument_of(call, 1));
}

// Forms with a level of detail, and multisampled images, are left out.
static void add_pixel(struct node *call, bool writes) {
    bool has_sampler = !writes && argument_of(call, 1)->type.kind == CXType_OCLSampler;
    if (argument_count(call) != 2 + (writes || has_sampler))
        return;
    struct operation *operation = add(OPERATION_PIXEL, call);
    operation->place = argument_of(call, 0);
    operation->index = argument_of(call, 1 + has_sampler);
    operation->value = writes ? argument_of(call, 2) : NULL;
    operation->reads = !(operation->writes = writes);
    operation->space = SPACE_GLOBAL;
}

static void add_builtin(struct node *call, const char *name) {
    ptrdiff_t count = argument_count(call);
    if (count < 1)
        return;
    struct node *first = argument_of(call, 0), *last = arrlast(call->children);
    if (((starts_with(name, "vload") && count == 2) || (starts_with(name, "vstore") && count == 3)) &&
        is_pointer(last->type))
        add_vector_transfer(call, name);
    else if ((starts_with(name, "atomic_") || starts_with(name, "atom_")) && is_pointer(first->type))
        add_atomic(call, name);
    else if (is_one_of(name, "fract frexp lgamma_r modf remquo sincos") && is_pointer(last->type))
        place_at_pointee(add(OPERATION_STORE, call), last);
    else if (is_one_of(name, "async_work_group_copy async_work_group_strided_copy") && count >= 4)
        add(OPERATION_COPY, call);
    else if ((starts_with(name, "read_image") || starts_with(name, "write_image")) && count > 1 &&
             is_image(first->type))
        add_pixel(call, *name == 'w');
    else if (is_one_of(name, "barrier work_group_barrier sub_group_barrier"))
        add(OPERATION_BARRIER, call)->value = first;
    else if (is_one_of(name, "mem_fence read_mem_fence write_mem_fence atomic_work_item_fence"))
        add(OPERATION_FENCE, call)->value = first;
    else if (strcmp(name, "wait_group_events") == 0)
        add(OPERATION_WAIT, call);
}

static void visit_children(struct node *node) {
    EACH (child, node->children)
        visit(child);
}

static void visit(struct node *node) {
    if (stores_to(node)) {
        visit_access(is_binary(node, "=") ? OPERATION_STORE : OPERATION_UPDATE, node, node->children[0],
                     arrlen(node->children) == 2 ? node->children[1] : NULL);
    } else if (is_lvalue_form(node)) {
        visit_access(OPERATION_LOAD, node, node, NULL);
    } else if (is_unary(node, "&")) {
        visit_parts(node->children[0]);
    } else if (node->kind == CXCursor_VarDecl) {
        if (initialiser_of(node) && space_of(node->type) == SPACE_PRIVATE)
            visit(initialiser_of(node));
    } else if (node->kind == CXCursor_CaseStmt || node->kind == CXCursor_CStyleCastExpr ||
               node->kind == CXCursor_CompoundLiteralExpr) {
        // What comes before is a constant or a type.
        if (node->children)
            visit(arrlast(node->children));
    } else if (node->kind == CXCursor_ForStmt) {
        struct loop loop = loop_parts(node);
        struct node *parts[] = {loop.start, loop.condition, loop.body, loop.step};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            if (parts[i])
                visit(parts[i]);
    } else if (clang_isExpression(node->kind) ? node->kind != CXCursor_UnaryExpr // sizeof and its like
                                              : clang_isStatement(node->kind) && node->kind != CXCursor_GCCAsmStmt) {
        visit_children(node);
        if (*builtin_called(node))
            add_builtin(node, builtin_called(node));
    }
}

void list_operations(struct function *function) {
    listed = function;
    visit(function->body);
}
