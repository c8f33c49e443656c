#include "tree.h"

#include "../support.h"
#include "reply.h"

#include <string.h>

#define FILE_NAME "expanded.cl"

struct expanded source;

static size_t offset_of(CXSourceLocation location) {
    unsigned offset;
    clang_getFileLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

static bool is_in_source(CXSourceLocation location) {
    CXFile file;
    clang_getFileLocation(location, &file, NULL, NULL, NULL);
    return file && strcmp(clang_getCString(clang_getFileName(file)), FILE_NAME) == 0;
}

static enum CXChildVisitResult add_node(CXCursor cursor, CXCursor parent, CXClientData siblings) {
    if (parent.kind == CXCursor_TranslationUnit && !is_in_source(clang_getCursorLocation(cursor)))
        return CXChildVisit_Continue;
    CXSourceRange extent = clang_getCursorExtent(cursor);
    struct node *node = allocate(sizeof *node);
    *node = (struct node){.kind = cursor.kind,
                          .cursor = cursor,
                          .type = clang_getCanonicalType(clang_getCursorType(cursor)),
                          .start = offset_of(clang_getRangeStart(extent)),
                          .end = offset_of(clang_getRangeEnd(extent))};
    arrput(*(struct node ***)siblings, node);
    clang_visitChildren(cursor, add_node, &node->children);
    return CXChildVisit_Continue;
}

static void decline_on_error(CXTranslationUnit unit) {
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            decline("libclang does not accept line %u: %s",
                    line_at(&source, offset_of(clang_getDiagnosticLocation(diagnostic)))->number,
                    clang_getCString(clang_getDiagnosticSpelling(diagnostic)));
    }
}

struct node **parse_source(long version, bool has_generic_space) {
    const char *arguments[] = {
        "-xcl",
        "--target=spir64",
        "-w",
        "-fbracket-depth=2048",
        ("-isystem" CLANG_HEADERS),
        format_string("-cl-std=CL%ld.%ld", version / 100, version / 10 % 10),
        "-Xclang",
        has_generic_space
            ? "-cl-ext=+all"
            : "-cl-ext=+all,-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue"};
    struct CXUnsavedFile file = {FILE_NAME, source.text, strlen(source.text)};
    CXTranslationUnit unit =
        clang_parseTranslationUnit(clang_createIndex(0, 0), FILE_NAME, arguments, COUNT_OF(arguments), &file, 1, 0);
    if (!unit)
        decline("libclang failed on the source");
    decline_on_error(unit);
    struct node **declarations = NULL;
    clang_visitChildren(clang_getTranslationUnitCursor(unit), add_node, &declarations);
    return declarations;
}

const char *name_of(CXCursor cursor) {
    return clang_getCString(clang_getCursorSpelling(cursor));
}

size_t position_of(CXCursor cursor) {
    CXSourceLocation location = clang_getCursorLocation(cursor);
    return is_in_source(location) ? offset_of(location) : SIZE_MAX;
}

bool is_kernel(const struct node *function) {
    for (ptrdiff_t i = 0; i < arrlen(function->children); i++) {
        const char *text = source.text + function->children[i]->start;
        if (function->children[i]->kind == CXCursor_UnexposedAttr &&
            strncmp(text + strspn(text, "_"), "kernel", 6) == 0)
            return true;
    }
    return false;
}

static bool is_array(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
}

bool is_pointer(CXType type) {
    return type.kind == CXType_Pointer || is_array(type);
}

// A canonical array's qualifiers, and so its address space, are the array's and not its elements'.
CXType pointee_of(CXType type) {
    return is_array(type) ? clang_getArrayElementType(type) : clang_getPointeeType(type);
}

bool is_true_array(const struct node *node) {
    if (node->kind == CXCursor_ParenExpr)
        return is_true_array(node->children[0]);
    if (node->kind == CXCursor_DeclRefExpr)
        return is_array(node->type) && clang_getCursorReferenced(node->cursor).kind == CXCursor_VarDecl;
    return is_array(node->type) &&
           (node->kind == CXCursor_ArraySubscriptExpr || node->kind == CXCursor_MemberRefExpr || is_prefix(node, "*"));
}

bool is_vector(CXType type) {
    return type.kind == CXType_ExtVector || type.kind == CXType_Vector;
}

enum space space_of(CXType type) {
    unsigned space = clang_getAddressSpace(type);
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

static bool is_unexposed_around_one(const struct node *node) {
    return node->kind == CXCursor_UnexposedExpr && arrlen(node->children) == 1 &&
           node->children[0]->start == node->start;
}

bool is_implicit_conversion(const struct node *node) {
    return is_unexposed_around_one(node) && node->children[0]->end == node->end;
}

bool is_swizzle(const struct node *node) {
    return is_unexposed_around_one(node) && node->children[0]->end != node->end;
}

bool is_prefix(const struct node *node, const char *operator_text) {
    return node->kind == CXCursor_UnaryOperator && node->children[0]->start > node->start &&
           strncmp(source.text + node->start, operator_text, strlen(operator_text)) == 0;
}

bool is_assignment(const struct node *node) {
    if (node->kind != CXCursor_BinaryOperator)
        return false;
    const char *text = source.text + skip_blanks(node->children[0]->end);
    return text[0] == '=' && text[1] != '=';
}

bool is_loop(const struct node *node) {
    return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt || node->kind == CXCursor_DoStmt;
}

bool is_increment(const struct node *node) {
    return is_prefix(node, "++") || is_prefix(node, "--") ||
           (node->kind == CXCursor_UnaryOperator && node->children[0]->start == node->start &&
            node->children[0]->end < node->end);
}

struct node *stores_to(const struct node *node) {
    return is_assignment(node) || node->kind == CXCursor_CompoundAssignOperator || is_increment(node)
               ? node->children[0]
               : NULL;
}

struct node *bare(struct node *node) {
    while (node->kind == CXCursor_ParenExpr || (is_implicit_conversion(node) && is_pointer(node->children[0]->type)))
        node = node->children[0];
    return node;
}

size_t skip_blanks(size_t offset) {
    return offset + strspn(source.text + offset, " \t\r\n");
}
