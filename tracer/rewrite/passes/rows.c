// An index must stay in its row, or in the array that is a struct's member.
#include "rewrite/emit/tables.h"
#include "rewrite/passes/deferral.h"
#include "tools/instrument/report_format.h"

static bool is_last_member(const struct node *member) {
    CXCursor field = clang_getCursorReferenced(member->cursor);
    CXType record = clang_getCursorType(clang_getCursorSemanticParent(field));
    return clang_Cursor_getOffsetOfField(field) / 8 + clang_Type_getSizeOf(member->type) +
               clang_Type_getAlignOf(record) >
           clang_Type_getSizeOf(record);
}

// Two idioms mean to go on: all of a matrix through its first row, and a last member of one element.
static const char *kind_of(struct node *array) {
    long long index;
    if (array->type.kind != CXType_ConstantArray || !clang_getArraySize(array->type))
        return NULL;
    if (array->kind == CXCursor_ArraySubscriptExpr)
        return evaluate(array->children[1], &index) && index == 0 ? NULL : KIND_ROW;
    if (array->kind == CXCursor_MemberRefExpr)
        return clang_getArraySize(array->type) == 1 && is_last_member(array) ? NULL : KIND_MEMBER;
    return NULL;
}

static void check_index(const struct operation *access, struct node *array, struct node *index) {
    const char *kind = kind_of(array);
    long long length = clang_getArraySize(array->type), constant;
    if (!kind || (evaluate(index, &constant) && constant >= 0 && constant < length))
        return;
    size_t element = size_of(pointee_of(array->type));
    wrap(
        index, LAYER_VALUE, format_string("%s(long)(", call_to_check("index", access)),
        format_string("), %lld, %zu, %zu, %zu)", length, element, part_number(array, kind, element), place_of(access)));
}

static void check(struct operation *access) {
    for (struct node *part = access->lvalue, *whole; part && (whole = enclosing_object(part)); part = whole)
        if (part->kind == CXCursor_ArraySubscriptExpr && is_array(whole->type))
            check_index(access, without_parentheses(whole), part->children[1]);
}

const struct pass rows_pass = {.operation = check};
