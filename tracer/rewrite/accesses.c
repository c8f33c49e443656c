#include "accesses.h"

#include "../support.h"
#include "calls.h"
#include "tables.h"

static const char *locate(struct node *lvalue);

static const char *or_unknown(const char *bounds) {
    return bounds ? bounds : "clsan_unknown()";
}

static const char *pointer_temporary(enum space space) {
    return temporary(format_string("__%s char *", space_name(space)));
}

static struct saved_pointer saved(struct node *pointer, struct edit *opening, const char *bounds) {
    const struct node *written = pointer;
    while (is_implicit_conversion(written) && is_pointer(written->children[0]->type))
        written = written->children[0];
    // An array's own type says where it is; so does the pointer that it first decays to.
    enum space space = pointee_space(written->type);
    const char *text = unevaluated_text(pointer, opening), *variable = pointer_temporary(space);
    opening->text = format_string("%s = (__%s char *)(", variable, space_name(space));
    insert(pointer->end, ")");
    // Without cl_khr_fp16, a half may not even be read inside sizeof.
    bool is_half = pointee_of(written->type).kind == CXType_Half;
    return (struct saved_pointer){bounds, variable, format_string("__typeof__(&*(%s))", text),
                                  is_half ? "2" : format_string("sizeof(*(%s))", text), space};
}

struct saved_pointer save_pointer(struct node *pointer) {
    struct edit *opening = reserve_edit(pointer->start);
    return saved(pointer, opening, or_unknown(visit_value(pointer)));
}

const char *checked_address(const struct saved_pointer *pointer, const char *address, const char *size, size_t place) {
    current->needs_local_sink |= pointer->space == SPACE_LOCAL;
    return format_string("clsan_%s_%s(clsan, %s, %s, %s, %zu)", current->is_among_barriers ? "steer" : "check",
                         space_name(pointer->space), address, size, pointer->bounds, place);
}

static bool sink_can_hold(enum space space, CXType type) {
    long long size = clang_Type_getSizeOf(type);
    if (size > 0)
        sink_must_hold(space, size, clang_Type_getAlignOf(type));
    return size > 0 && type.kind != CXType_Void;
}

void hand_on_bounds(struct node *pointer, const char *destination) {
    struct edit *before = reserve_edit(pointer->start), *opening = reserve_edit(pointer->start);
    const char *bounds = visit_value(pointer);
    if (!bounds || bounds == destination)
        return;
    struct saved_pointer value = saved(pointer, opening, bounds);
    before->text = "(";
    insert(pointer->end, ", %s = %s, (%s)%s)", destination, bounds, value.type, value.variable);
}

// The lvalue that this one is a part of, or NULL if it is reached through a pointer or is whole.
static struct node *enclosing_object(struct node *lvalue) {
    struct node *base = arrlen(lvalue->children) ? lvalue->children[0] : NULL;
    if (!base || lvalue->kind == CXCursor_ParenExpr)
        return base;
    if (lvalue->kind == CXCursor_ArraySubscriptExpr && is_implicit_conversion(base) && is_true_array(base->children[0]))
        return base->children[0];
    bool is_part =
        lvalue->kind == CXCursor_MemberRefExpr || lvalue->kind == CXCursor_ArraySubscriptExpr || is_swizzle(lvalue);
    return is_part && !is_pointer(base->type) && !is_pointer(arrlast(lvalue->children)->type) ? base : NULL;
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
    const struct node *index = subscript->children[1];
    return index->kind == CXCursor_IntegerLiteral &&
           clang_EvalResult_getAsLongLong(clang_Cursor_Evaluate(index->cursor)) < clang_getArraySize(array->type);
}

// Marks what is to be checked for an access: the lvalue itself, unless its address cannot be taken.
static void mark_access(struct node *lvalue, enum action action) {
    struct node *target = lvalue;
    bool is_fixed = true;
    for (struct node *whole; (whole = enclosing_object(lvalue)) || is_swizzle(lvalue) || is_packed_member(lvalue);
         lvalue = whole) {
        if (!whole) {
            lvalue->children[0]->pointee_is_checked = true;
            lvalue->children[0]->action = action;
            return;
        }
        if ((lvalue == target && (lvalue->kind == CXCursor_ParenExpr || is_vector(whole->type))) ||
            is_packed_member(lvalue)) {
            target = whole;
            is_fixed = true;
        } else if (lvalue->kind == CXCursor_ArraySubscriptExpr) {
            is_fixed &= is_constant_element(lvalue, whole);
        }
    }
    target->is_checked = !is_fixed || lvalue->kind != CXCursor_DeclRefExpr;
    target->action = action;
}

static const char *variable_bounds(const struct node *reference) {
    CXCursor declaration = clang_getCursorReferenced(reference->cursor);
    bool is_array_parameter =
        is_pointer(reference->type) && reference->type.kind != CXType_Pointer && !is_true_array(reference);
    if ((declaration.kind != CXCursor_VarDecl && declaration.kind != CXCursor_ParmDecl) || is_array_parameter ||
        reference->type.kind == CXType_Pointer || clang_Type_getSizeOf(reference->type) <= 0 ||
        position_of(declaration) == SIZE_MAX)
        return NULL;
    const char *name = name_of(declaration);
    return format_string("clsan_object(clsan_address_%s(&%s), sizeof(%s), %zu)", space_name(space_of(reference->type)),
                         name, name, object_number(declaration, -1));
}

static const char *locate_parts(struct node *lvalue) {
    if (lvalue->kind == CXCursor_DeclRefExpr)
        return variable_bounds(lvalue);
    if (lvalue->kind != CXCursor_ParenExpr && lvalue->kind != CXCursor_ArraySubscriptExpr &&
        lvalue->kind != CXCursor_MemberRefExpr && !is_swizzle(lvalue) && !is_prefix(lvalue, "*")) {
        visit_value(lvalue);
        return NULL;
    }
    struct node *base = lvalue->children[0];
    bool base_is_object = enclosing_object(lvalue) == base;
    const char *bounds = base_is_object ? locate(base) : visit_value(base);
    const char *index_bounds = lvalue->kind == CXCursor_ArraySubscriptExpr ? visit_value(lvalue->children[1]) : NULL;
    return bounds ? bounds : index_bounds;
}

// Visits an lvalue without reading it, and returns the bounds of the object that it is in.
static const char *locate(struct node *lvalue) {
    if (!lvalue->is_checked)
        return locate_parts(lvalue);
    struct edit *opening = reserve_edit(lvalue->start);
    struct saved_pointer address = {.bounds = locate_parts(lvalue), .space = space_of(lvalue->type)};
    if (!address.bounds || !sink_can_hold(address.space, lvalue->type))
        return address.bounds;
    const char *text = unevaluated_text(lvalue, opening), *variable = pointer_temporary(address.space);
    opening->text =
        format_string("(*(__typeof__(&(%s)))(%s = (__%s char *)&(", text, variable, space_name(address.space));
    insert(lvalue->end, "), %s))",
           checked_address(&address, variable, format_string("sizeof(%s)", text),
                           place_at(lvalue->start, lvalue->action)));
    return address.bounds;
}

static const char *shadow_named_by(struct node *lvalue) {
    return bare(lvalue)->kind == CXCursor_DeclRefExpr ? shadow_of(clang_getCursorReferenced(bare(lvalue)->cursor))
                                                      : NULL;
}

static const char *visit_access(struct node *lvalue, enum action action) {
    if (is_true_array(lvalue))
        return locate(lvalue);
    if (bare(lvalue)->kind != CXCursor_DeclRefExpr) {
        mark_access(lvalue, action);
        locate(lvalue);
    }
    return shadow_named_by(lvalue);
}

static const char *visit_assignment(struct node *assignment) {
    struct edit *opening = reserve_edit(assignment->start);
    const char *shadow = visit_access(assignment->children[0], ACTION_WRITES),
               *bounds = visit_value(assignment->children[1]);
    if (shadow && bounds != shadow) {
        opening->text = "(";
        insert(assignment->end, ", %s = %s, %s)", shadow, or_unknown(bounds),
               name_of(bare(assignment->children[0])->cursor));
    }
    return shadow ? shadow : bounds;
}

static const char *visit_choice(struct node *choice) {
    struct node *condition = choice->children[0];
    const char *taken = is_pointer(choice->type) ? temporary("int") : NULL;
    if (taken)
        insert(condition->start, "(%s = !!(", taken);
    visit_value(condition);
    if (taken)
        insert(condition->end, "))");
    const char *first = visit_value(choice->children[1]), *second = visit_value(choice->children[2]);
    return taken && (first || second) ? format_string("(%s ? %s : %s)", taken, or_unknown(first), or_unknown(second))
                                      : NULL;
}

// `(float4)(a).x` would be read as a vector literal, and then its component.
static const char *visit_cast(struct node *cast) {
    struct node *operand = arrlast(cast->children);
    bool needs_parentheses =
        is_vector(cast->type) && source.text[operand->start] != '(' && operand->start > cast->start;
    if (needs_parentheses)
        insert(operand->start, "(");
    const char *bounds = visit_value(operand);
    if (needs_parentheses)
        insert(operand->end, ")");
    return bounds;
}

// `a ?: b` and designators show some of their parts twice.
static const char *visit_children(struct node *node) {
    const char *bounds = NULL;
    size_t done = 0;
    for (struct node **child = node->children; child < node->children + arrlen(node->children); child++) {
        if ((*child)->start < done || !clang_isExpression((*child)->kind))
            continue;
        const char *own = visit_value(*child);
        bounds = is_pointer((*child)->type) ? own : bounds;
        done = (*child)->end;
    }
    return bounds;
}

static const char *visit_unary(struct node *node) {
    struct node *operand = node->children[0];
    if (is_prefix(node, "*"))
        return visit_access(node, ACTION_READS);
    if (is_prefix(node, "&"))
        return locate(operand);
    if (is_increment(node))
        return visit_access(operand, ACTION_WRITES);
    return visit_value(operand);
}

static const char *visit_by_kind(struct node *node) {
    switch (node->kind) {
    case CXCursor_DeclRefExpr:
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_MemberRefExpr:
        return visit_access(node, ACTION_READS);
    case CXCursor_UnaryOperator:
        return visit_unary(node);
    case CXCursor_BinaryOperator:
        return is_assignment(node) ? visit_assignment(node) : visit_children(node);
    case CXCursor_CompoundAssignOperator: {
        const char *shadow = visit_access(node->children[0], ACTION_WRITES);
        visit_value(node->children[1]);
        return shadow;
    }
    case CXCursor_ConditionalOperator:
        return visit_choice(node);
    case CXCursor_CStyleCastExpr:
        return visit_cast(node);
    case CXCursor_CallExpr:
        return visit_call(node);
    case CXCursor_ParenExpr:
        return visit_value(node->children[0]);
    case CXCursor_CompoundLiteralExpr:
        visit_value(arrlast(node->children));
        return NULL;
    case CXCursor_StmtExpr:
        visit_statement(node->children[0]);
        return NULL;
    case CXCursor_UnaryExpr: // sizeof and its like
        return NULL;
    default:
        if (is_swizzle(node))
            return visit_access(node, ACTION_READS);
        const char *bounds = visit_children(node);
        return is_implicit_conversion(node) ? bounds : NULL;
    }
}

static void check_pointee(struct node *pointer) {
    struct edit *before = reserve_edit(pointer->start), *opening = reserve_edit(pointer->start);
    const char *bounds = visit_by_kind(pointer);
    if (!bounds)
        return;
    struct saved_pointer value = saved(pointer, opening, bounds);
    sink_can_hold(value.space, pointee_of(pointer->type));
    before->text = format_string("((%s)(", value.type);
    insert(pointer->end, ", %s))",
           checked_address(&value, value.variable, value.pointee_size, place_at(pointer->start, pointer->action)));
}

const char *visit_value(struct node *expression) {
    if (expression->pointee_is_checked) {
        check_pointee(expression);
        return NULL;
    }
    if (expression->before)
        insert(expression->start, "%s", expression->before);
    const char *bounds = visit_by_kind(expression);
    if (expression->before)
        insert(expression->end, "%s", expression->after);
    return is_pointer(expression->type) ? bounds : NULL;
}

// One more declarator, whose initialiser sets the shadow, keeps it a single declaration, as a for loop needs.
static void visit_variable(struct node *variable) {
    if (clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable->cursor)) ||
        space_of(variable->type) != SPACE_PRIVATE)
        return;
    const char *bounds = visit_value(arrlast(variable->children)), *shadow = shadow_of(variable->cursor);
    if (shadow)
        insert(arrlast(variable->children)->end, ", *%1$s_set = (%1$s = %2$s, (__typeof__(&*%1$s_set))0)", shadow,
               or_unknown(bounds));
}

void visit_statement(struct node *statement) {
    if (clang_isExpression(statement->kind)) {
        visit_value(statement);
    } else if (statement->kind == CXCursor_VarDecl) {
        visit_variable(statement);
    } else if (statement->kind == CXCursor_ReturnStmt && statement->children && returns_pointer(current)) {
        hand_on_bounds(statement->children[0], "*clsan_result");
    } else if (statement->kind == CXCursor_CaseStmt) {
        visit_statement(arrlast(statement->children));
    } else if (clang_isStatement(statement->kind) && statement->kind != CXCursor_GCCAsmStmt) {
        for (ptrdiff_t i = 0; i < arrlen(statement->children); i++)
            visit_statement(statement->children[i]);
    }
}
