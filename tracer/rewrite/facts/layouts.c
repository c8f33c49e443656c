#include "rewrite/facts/layouts.h"

#include "base/type_format.h"
#include "rewrite/frontend/tree.h"

#include <ctype.h>

struct layout {
    char *text;
    size_t members;
};

struct place {
    struct layout *layout;
    size_t offset;
    const char *path;
};

static void add_members(struct place place, CXType type);

static void add_run(struct place place, int scalar, size_t width, size_t count) {
    if (place.layout->members++ < MOST_MEMBERS)
        append(&place.layout->text, MEMBER_FORMAT, place.offset, scalar, width, count, place.path);
}

static enum CXVisitorResult add_field(CXCursor field, CXClientData whole) {
    struct place place = *(struct place *)whole;
    const char *name = name_of(field);
    place.offset += clang_Cursor_getOffsetOfField(field) / 8;
    place.path = format_string("%s%s%s", place.path, *place.path && *name ? "." : "", name);
    add_members(place, clang_getCanonicalType(clang_getCursorType(field)));
    return place.layout->members < MOST_MEMBERS ? CXVisit_Continue : CXVisit_Break;
}

static bool is_struct(CXType type) {
    return type.kind == CXType_Record && clang_getTypeDeclaration(type).kind == CXCursor_StructDecl;
}

static void add_members(struct place place, CXType type) {
    CXType element = type;
    while (is_array(element))
        element = clang_getCanonicalType(pointee_of(element));
    const char *number = number_type_name(element);
    if (number) {
        int scalar = is_floating(element) ? SCALAR_FLOATING : strchr("ub", *number) ? SCALAR_UNSIGNED : SCALAR_SIGNED;
        size_t width = size_of(lane_of(element));
        return is_vector(type) ? add_run(place, toupper(scalar), width, lane_count(type))
                               : add_run(place, scalar, width, size_of(type) / width);
    }
    if (is_struct(type))
        return (void)clang_Type_visitFields(type, add_field, &place);
    if (!is_struct(element))
        return add_run(place, SCALAR_NONE, 1, size_of(type));
    for (size_t i = 0; i * size_of(element) < size_of(type) && i < MOST_MEMBERS; i++)
        add_members(
            (struct place){place.layout, place.offset + i * size_of(element), format_string("%s[%zu]", place.path, i)},
            element);
}

const char *layout_of(CXType type) {
    if (!number_type_name(type) && !is_struct(type))
        return "";
    struct layout layout = {0};
    const char *name =
        is_struct(type) ? clang_getCString(clang_getTypeSpelling(clang_getCursorType(clang_getTypeDeclaration(type))))
                        : number_type_name(type);
    append(&layout.text, TYPE_FORMAT, strpbrk(name, "(;") ? "struct" : name, size_of(type));
    add_members((struct place){&layout, 0, ""}, type);
    return layout.text;
}
