#include "rewrite/frontend/padding.h"

enum { LARGEST = 4096 };

static struct {
    char *key;
    bool value;
} * named;

static void note_named_members(const struct node *node) {
    if (node->kind == CXCursor_MemberRefExpr)
        shput(named, (char *)name_of(node->cursor), true);
    EACH (child, node->children)
        note_named_members(child);
}

static enum CXVisitorResult list_member(CXCursor field, CXClientData list) {
    arrput(*(CXCursor **)list, field);
    return CXVisit_Continue;
}

static void clear_held(CXType type, char *bytes);

// A struct that is only ever copied whole counts with all its members.
static void clear_members(CXType record, char *bytes) {
    CXCursor *members = NULL;
    bool any_is_named = false;
    clang_Type_visitFields(record, list_member, &members);
    for (ptrdiff_t i = 0; i < arrlen(members); i++)
        any_is_named |= shgeti(named, name_of(members[i])) >= 0;
    for (ptrdiff_t i = 0; i < arrlen(members); i++)
        if (!any_is_named || !*name_of(members[i]) || shgeti(named, name_of(members[i])) >= 0)
            clear_held(clang_getCanonicalType(clang_getCursorType(members[i])),
                       bytes + clang_Cursor_getOffsetOfField(members[i]) / 8);
}

static void clear_held(CXType type, char *bytes) {
    if (type.kind == CXType_Record)
        clear_members(type, bytes);
    else if (!is_array(type))
        memset(bytes, '0', lane_count(type) * size_of(lane_of(type)));
    for (long long i = 0; is_array(type) && i < clang_getArraySize(type); i++)
        clear_held(pointee_of(type), bytes + i * size_of(pointee_of(type)));
}

const char *padding_of(CXType type) {
    size_t size = size_of(type);
    if (!size || size > LARGEST)
        return "";
    if (!named) {
        shput(named, "", true);
        EACH (node, program.declarations)
            note_named_members(node);
    }
    char *bytes = memset(allocate(size + 1), '1', size);
    clear_held(type, bytes);
    return strchr(bytes, '1') ? bytes : "";
}
