#include "rewrite/passes/taints.h"

#include "rewrite/emit/bounds.h"
#include "rewrite/emit/shadows.h"
#include "rewrite/emit/tables.h"
#include "rewrite/frontend/assignment.h"

static bool can_be_tainted(CXType type) {
    return size_of(type) && !is_array(type) && (type.kind == CXType_Record || size_of(type) <= WIDEST_TAINT);
}

const struct companion taint_companion = {"taint", "clsan_taint", "clsan_clean()", can_be_tainted};

// The variables in registers that may be unset.
static struct {
    const struct variable *key;
    const char *value;
} * holders;

const char *or_clean(const char *taint) {
    return taint ? taint : taint_companion.blank;
}

uint64_t bytes_of(CXType type) {
    return UINT64_MAX >> (WIDEST_TAINT - smaller(larger(lane_count(type) * size_of(lane_of(type)), 1), WIDEST_TAINT));
}

const char *taint_of_lanes(const char *taint, size_t from_size, size_t to_size, size_t count, uint64_t selectors) {
    return taint && count && count * to_size <= WIDEST_TAINT
               ? format_string("clsan_lanes(%s, %zu, %zu, %zu, %#lxul)", taint, from_size, to_size, count, selectors)
               : NULL;
}

const char *operand_taint(const char *taint, CXType operand, CXType result, bool only_if_whole) {
    if (taint && is_vector(result))
        return taint_of_lanes(taint, size_of(lane_of(operand)), size_of(lane_of(result)), lane_count(result),
                              is_vector(operand) ? LANES_IN_ORDER : 0);
    return taint && only_if_whole ? format_string("clsan_if_all(%s, %#lxul)", taint, bytes_of(operand)) : taint;
}

const char *computed(const char *operands, CXType result) {
    return operands ? format_string("clsan_computed%s(%s)", is_vector(result) ? "_by_lane" : "", operands) : NULL;
}

const char *in_any(const char *first, const char *second) {
    return first && second ? format_string("clsan_in_any(%s, %s)", first, second) : first ? first : second;
}

const char *use_of(const char *taint, const struct node *subject) {
    return format_string("clsan_%s_use(clsan, %s, %zu, %zu)", check_style(), taint, value_number(subject),
                         place_at(subject->start, false));
}

static const char *holder_of(const struct variable *variable) {
    return hmget(holders, variable);
}

// The variable in a register that an lvalue is, or has lanes of.
static const struct variable *register_of(struct node *lvalue) {
    struct node *vector = lanes_of(lvalue).vector;
    const struct variable *variable = variable_of(vector ? vector : without_parentheses(lvalue));
    return variable && is_in_register(variable) && !(vector && is_pointer(vector->type)) ? variable : NULL;
}

// It errs on the side of yes.
static bool may_carry(const struct node *node) {
    if (node->kind == CXCursor_DeclRefExpr && !node->operation)
        return holder_of(variable_of(node));
    if ((node->operation && node->operation->kind != OPERATION_ATOMIC) ||
        (node->kind == CXCursor_CallExpr && function_of(node)))
        return true;
    bool may = false;
    EACH (child, node->children)
        may = may || may_carry(child);
    return may;
}

static bool add_holder(const struct variable *variable) {
    if (!variable || holder_of(variable) || !is_in_register(variable) || !can_be_tainted(variable->node->type))
        return false;
    const char *holder = temporary(taint_companion.type);
    hmput(holders, variable, holder);
    at_entry("%s = %s;", holder,
             or_clean(variable->parameter < 0 ? NULL : own_companion(&taint_companion, variable->parameter)));
    return true;
}

// Returns whether there was a new one.
static bool add_holders_in(struct node *node) {
    struct node *value = stores_to(node) ? arrlast(node->children) : initialiser_of(node);
    bool has_added = value && may_carry(value) &&
                     add_holder(node->kind == CXCursor_VarDecl ? variable_of(node) : register_of(node->children[0]));
    EACH (child, node->children)
        has_added |= add_holders_in(child);
    return has_added;
}

static const char *marking(const char *spot, const char *taint) {
    return format_string("clsan_%s_mark(%s, %s)", check_style(), spot, or_clean(taint));
}

// The name may be out of scope, so the marks are given bounds of their own.
static const char *marking_whole(const struct variable *variable, const char *taint) {
    size_t size = size_of(variable->node->type);
    const char *bounds =
        with_shadows(variable, format_string("clsan_object(0, %zu, %zu)", size, variable_number(variable)));
    return marking(format_string("clsan_spot_in(CLSAN_HAS_MARKS, CLSAN_PRIVATE, 0, %zu, 4, %s)", size, bounds), taint);
}

static bool can_skip_declaration(const struct node *node) {
    return node->kind == CXCursor_GotoStmt || node->kind == CXCursor_SwitchStmt;
}

void begin_taints(void) {
    bool may_skip = contains(current->body, can_skip_declaration);
    EACH (variable, current->variables) {
        bool is_parameter = variable->parameter >= 0;
        if (variable->space == SPACE_PRIVATE && has_marks(variable) && (is_parameter || may_skip))
            at_entry("%s;", marking_whole(variable, is_parameter && can_be_tainted(variable->node->type)
                                                        ? own_companion(&taint_companion, variable->parameter)
                                                        : NULL));
        else if (is_parameter ? current->is_called
                              : is_in_register(variable) && !initialiser_of(variable->node) &&
                                    !is_always_assigned_first(variable))
            add_holder(variable);
    }
    while (add_holders_in(current->body))
        continue;
}

void taint_declared(const struct variable *variable, const char *value) {
    CXType type = variable->node->type;
    if (!initialiser_of(variable->node))
        value = format_string("clsan_tainted(%#lxul, CLSAN_ORIGIN(%zu))",
                              is_in_register(variable) ? bytes_of(type) : UINT64_MAX, variable_number(variable));
    if (holder_of(variable))
        after_declarator(variable->node, format_string("%s = %s", holder_of(variable), or_clean(value)));
    else if (has_marks(variable))
        after_declarator(variable->node, marking_whole(variable, value));
}

static const char *taint_of_part(const char *whole, struct lanes lanes) {
    return lanes.vector ? taint_of_lanes(whole, lanes.size, lanes.size, lanes.count, lanes.selectors) : whole;
}

static struct lanes lanes_accessed(const struct operation *access) {
    return access->lvalue ? lanes_of(access->lvalue) : (struct lanes){0};
}

// The bytes at its place that it is about: a packed member's place is all of its struct.
static const char *marks_of(struct operation *access, size_t *size) {
    struct lanes lanes = lanes_accessed(access);
    struct node *part = lanes.vector && !is_pointer(lanes.vector->type) ? lanes.vector
                        : lanes.vector                                  ? NULL
                                                                        : access->lvalue;
    size_t offset = 0;
    *size = part ? size_of(part->type) : access->size;
    for (; part && part != access->place && pointer_to(part) != access->place; part = enclosing_object(part)) {
        if (part->kind == CXCursor_ArraySubscriptExpr)
            return NULL;
        offset += part->kind == CXCursor_MemberRefExpr
                      ? clang_Cursor_getOffsetOfField(clang_getCursorReferenced(part->cursor)) / 8
                      : 0;
    }
    if (part && part != access->place)
        offset += clang_Cursor_getOffsetOfField(clang_getCursorReferenced(part->cursor)) / 8;
    return spot_of(SHADOW_MARKS, access, offset, *size);
}

static const char *reading(const struct operation *access, const char *spot) {
    return format_string("clsan_%s_marks(clsan, %s, %zu)", check_style(), spot, place_of(access));
}

// Of what an access finds there.
static const char *taint_found(struct operation *access) {
    size_t size;
    const char *spot = marks_of(access, &size);
    CXType type = access->lvalue ? access->lvalue->type : access->node->type;
    if (!spot || (size > WIDEST_TAINT && type.kind != CXType_Record))
        return NULL;
    const char *taint = note_about(access->node, taint_companion.type, taint_companion.blank);
    before_access(access, "%s = %s", taint, reading(access, spot));
    if (access->type.kind == CXType_Half && access->index)
        return taint_of_lanes(taint, size_of(access->type), sizeof(float), lane_count(type), LANES_IN_ORDER);
    if (lane_count(type) == 3 && !lanes_accessed(access).vector)
        return format_string("clsan_part(%s, 0, %zu, 0)", taint, 3 * size_of(lane_of(type)));
    return taint_of_part(taint, lanes_accessed(access));
}

const char *taint_of_load(struct node *node) {
    return node->operation ? taint_found(node->operation) : taint_of_part(holder_of(register_of(node)), lanes_of(node));
}

// A lane that is chosen at run time makes all count as set.
static const char *merged(const char *whole, const char *value, struct lanes lanes) {
    if (!lanes.vector || !lanes.count)
        return lanes.vector ? NULL : value;
    return format_string("clsan_merged(%s, %s, %zu, %zu, %#lxul)", whole, or_clean(value), lanes.size, lanes.count,
                         lanes.selectors);
}

// A buffer that is all set has no marks, so this does not depend on them.
static const char *leaving(struct operation *store, const char *value) {
    const struct node *subject = store->kind == OPERATION_STORE ? store->value : store->node;
    if (!value || !number_type_name(subject->type) || (store->space != SPACE_GLOBAL && store->space != SPACE_GENERIC))
        return value;
    const char *left = note_about(store->node, taint_companion.type, taint_companion.blank),
               *bounds = store->space == SPACE_GENERIC ? or_unknown(access_bounds(store)) : NULL;
    access_address(store);
    after_access(store, "(void)(%s = clsan_%s_leaving(clsan, %s, %s, %#lxul, %zu, %zu))", left, check_style(), value,
                 bounds ? format_string("(%1$s.traits & CLSAN_SPACE) == CLSAN_GLOBAL & %1$s.size != ULONG_MAX", bounds)
                        : "true",
                 bytes_of(subject->type), value_number(subject), place_of(store));
    return left;
}

static void store_in_memory(struct operation *store, const char *value) {
    size_t size;
    value = leaving(store, value);
    const char *spot = marks_of(store, &size);
    struct lanes lanes = lanes_accessed(store);
    // For an element of a packed member, all of the struct counts as set.
    if (!spot || (store->type.kind == CXType_Half && store->index))
        value = NULL, spot = spot_of(SHADOW_MARKS, store, 0, store->size);
    else if (lanes.vector)
        value = size > WIDEST_TAINT ? NULL : merged(reading(store, spot), value, lanes);
    if (spot)
        after_access(store, "%s", marking(spot, value));
}

const char *taint_store(struct node *node, const char *value) {
    if (node->operation) {
        store_in_memory(node->operation, value);
        return value;
    }
    struct node *lvalue = node->children[0];
    struct lanes lanes = lanes_of(lvalue);
    const char *holder = holder_of(register_of(lvalue));
    if (!holder)
        return value;
    const char *effect = format_string("%s = %s", holder, or_clean(merged(holder, value, lanes)));
    // An increment has no operand to wait for.
    if ((lanes.vector && !lanes.count) || arrlen(node->children) == 1)
        wrap(node, LAYER_PLACE, format_string("(%s, ", effect), ")");
    else
        wrap(node, LAYER_PLACE, "(",
             format_string(is_discarded(node) ? ", %s)" : ", %s, %s)", effect, text_of(lvalue)));
    return taint_of_part(holder, lanes);
}

const char *taint_update(struct node *node, const char *operand, bool only_if_whole) {
    struct node *lvalue = node->children[0];
    const char *old = node->operation ? taint_found(node->operation)
                                      : taint_of_part(holder_of(register_of(lvalue)), lanes_of(lvalue));
    return taint_store(
        node, computed(in_any(operand_taint(old, node->type, node->type, only_if_whole), operand), node->type));
}

void taint_atomic(struct operation *atomic) {
    const char *spot = spot_of(SHADOW_MARKS, atomic, 0, atomic->size);
    if (spot)
        before_access(atomic, "clsan_%s_use_at(clsan, %s, %zu, %zu)", check_style(), spot,
                      pointee_number(atomic->place), place_of(atomic));
}

void taint_copy(struct operation *operation) {
    const struct copy *copy = copy_parts(operation);
    before_access(operation, "clsan_copy_marks(clsan, %s, %s, %s, %s, %s, %zu, %zu, CLSAN_SHARE_OF_COPY)",
                  spot_at(SHADOW_MARKS, copy->to.space, copy->to.address, copy->element_size, 1, copy->to.bounds),
                  copy->to.stride,
                  spot_at(SHADOW_MARKS, copy->from.space, copy->from.address, copy->element_size, 1, copy->from.bounds),
                  copy->from.stride, copy->count, pointee_number(argument_of(operation->node, 1)), place_of(operation));
}
