#include "rewrite/frontend/types.h"

#include "rewrite/support.h"

bool is_array(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
}

bool is_pointer(CXType type) {
    return type.kind == CXType_Pointer || is_array(type);
}

// A canonical array's qualifiers, and so its address space, are the array's and not its elements'.
CXType pointee_of(CXType type) {
    return is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
}

bool is_vector(CXType type) {
    return type.kind == CXType_ExtVector || type.kind == CXType_Vector;
}

bool is_image(CXType type) {
    return type.kind >= CXType_OCLImage1dRO && type.kind <= CXType_OCLImage3dRW;
}

bool is_floating(CXType type) {
    enum CXTypeKind kind = lane_of(type).kind;
    return kind == CXType_Half || kind == CXType_Float || kind == CXType_Double;
}

static enum CXVisitorResult find_pointer(CXCursor field, CXClientData found) {
    *(bool *)found |= holds_pointers(clang_getCanonicalType(clang_getCursorType(field)));
    return CXVisit_Continue;
}

bool holds_pointers(CXType type) {
    bool found = type.kind == CXType_Pointer || (is_array(type) && holds_pointers(pointee_of(type)));
    if (type.kind == CXType_Record)
        clang_Type_visitFields(type, find_pointer, &found);
    return found;
}

size_t size_of(CXType type) {
    bool is_opaque = type.kind == CXType_Void || type.kind == CXType_FunctionProto || type.kind == CXType_Pipe ||
                     (type.kind >= CXType_OCLImage1dRO && type.kind <= CXType_OCLReserveID);
    long long size = is_opaque ? 0 : clang_Type_getSizeOf(type);
    return size > 0 ? size : 0;
}

CXType lane_of(CXType type) {
    return is_vector(type) ? clang_getCanonicalType(clang_getElementType(type)) : type;
}

size_t lane_count(CXType type) {
    return is_vector(type) ? clang_getNumElements(type) : 1;
}

const char *number_type_name(CXType type) {
    static const char *const names[] = {
        [CXType_Bool] = "bool",     [CXType_UChar] = "uchar", [CXType_Char_S] = "char", [CXType_SChar] = "char",
        [CXType_UShort] = "ushort", [CXType_Short] = "short", [CXType_UInt] = "uint",   [CXType_Int] = "int",
        [CXType_ULong] = "ulong",   [CXType_Long] = "long",   [CXType_Half] = "half",   [CXType_Float] = "float",
        [CXType_Double] = "double"};
    if (type.kind == CXType_Enum)
        type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    size_t kind = lane_of(type).kind;
    const char *name = kind < COUNT_OF(names) ? names[kind] : NULL;
    return name && is_vector(type) ? format_string("%s%zu", name, lane_count(type)) : name;
}

enum space space_of(CXType type) {
    unsigned space = type.kind == CXType_Invalid ? 0 : clang_getAddressSpace(type);
    if (!space && is_array(type))
        return space_of(clang_getArrayElementType(type));
    if (space >= SPACES)
        decline("the source uses an address space that is a vendor's own");
    return space ? space : SPACE_PRIVATE;
}

enum space pointee_space(CXType type) {
    return space_of(type.kind == CXType_Pointer ? pointee_of(type) : type);
}

const char *space_name(enum space space) {
    static const char *const names[SPACES] = {"", "global", "local", "constant", "private", "generic"};
    return names[space];
}
