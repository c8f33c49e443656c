#include "rewrite/frontend/tree.h"

#include "base/tokens.h"

#define FILE_NAME "expanded.cl"

// Of expressions and statements together. The passes recurse, as clang does.
enum { DEEPEST_NESTING = 4000 };

static struct parsed {
    CXTranslationUnit unit;
    CXFile file;
    size_t start;
} * parsed;

static size_t offset_of(CXTranslationUnit unit, CXSourceLocation location) {
    const struct parsed *owner = parsed;
    while (owner->unit != unit)
        owner++;
    CXFile file;
    unsigned offset;
    clang_getFileLocation(location, &file, NULL, NULL, &offset);
    return file && clang_File_isEqual(file, owner->file) ? owner->start + offset : SIZE_MAX;
}

size_t position_of(CXCursor cursor) {
    return clang_isDeclaration(cursor.kind)
               ? offset_of(clang_Cursor_getTranslationUnit(cursor), clang_getCursorLocation(cursor))
               : SIZE_MAX;
}

// The text has no macros left, so an operator is the token beside its operand.
static void read_symbol(struct node *node) {
    if (node->kind != CXCursor_UnaryOperator && node->kind != CXCursor_BinaryOperator &&
        node->kind != CXCursor_CompoundAssignOperator)
        return;
    const struct node *first = node->children[0];
    struct token token =
        peek_token(tokenizer_over(source.text + (first->start > node->start ? node->start : first->end)));
    memcpy(node->symbol, token.text, smaller(token.length, sizeof node->symbol - 1));
}

// `a ?: b` and designators show some of their parts twice. A call shows a constant sampler's value in its name's place.
static bool is_repeat(const struct node *parent, const struct node *node) {
    return clang_isExpression(parent->kind) && parent->kind != CXCursor_CallExpr && parent->children &&
           node->start < arrlast(parent->children)->end;
}

// clang ends `(float4)(x)`, and all that ends with that, before the last parenthesis.
static void close_brackets(struct node *node) {
    while (source.text[node->end] && source.nesting[node->end] > source.nesting[node->start])
        node->end++;
}

static bool has_extent_of(const struct node *node, const struct node *other) {
    return node->start == other->start && node->end == other->end;
}

// All that a macro of OpenCL's header expands to has the macro's extent. They are constants, but for as_TYPE(value).
static void hide_expansion(struct node *node) {
    struct node *first = node->children ? node->children[0] : NULL;
    if (!first || !clang_isExpression(node->kind) || node->kind == CXCursor_MemberRefExpr ||
        !has_extent_of(first, node))
        return;
    if (node->kind != CXCursor_UnexposedExpr) {
        node->kind = CXCursor_IntegerLiteral;
        node->children = NULL;
    } else if (first->kind == CXCursor_ParenExpr && starts_with(source.text + node->start, "as_")) {
        node->children = first->children;
        node->children[0]->parent = node;
        node->is_reinterpretation = true;
    }
}

static enum CXChildVisitResult add_node(CXCursor cursor, CXCursor unused, CXClientData data) {
    (void)unused;
    struct node *parent = data, *node = allocate(sizeof *node);
    CXTranslationUnit unit = arrlast(parsed).unit;
    CXSourceRange extent = clang_getCursorExtent(cursor);
    *node = (struct node){.kind = cursor.kind,
                          .cursor = cursor,
                          .type = clang_getCanonicalType(clang_getCursorType(cursor)),
                          .start = offset_of(unit, clang_getRangeStart(extent)),
                          .end = offset_of(unit, clang_getRangeEnd(extent)),
                          .depth = parent->depth + 1,
                          .parent = parent};
    if (node->start == SIZE_MAX || node->end == SIZE_MAX || is_repeat(parent, node)) {
        free(node);
        return CXChildVisit_Continue;
    }
    if (node->depth > DEEPEST_NESTING)
        decline("line %u is nested more than %d deep; split it", line_at(node->start)->number, DEEPEST_NESTING);
    arrput(parent->children, node);
    clang_visitChildren(cursor, add_node, node);
    close_brackets(node);
    hide_expansion(node);
    if (node->children)
        read_symbol(node);
    return CXChildVisit_Continue;
}

struct compiler_warning **compiler_warnings;

static void take_diagnostics(CXTranslationUnit unit) {
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i),
                     use = clang_getDiagnosticInSet(clang_getChildDiagnostics(diagnostic), 0);
        const char *message = clang_getCString(clang_getDiagnosticSpelling(diagnostic));
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            decline("libclang does not accept line %u: %s; only standard OpenCL C can be checked",
                    line_at(offset_of(unit, clang_getDiagnosticLocation(diagnostic)))->number, message);
        // Such a one is placed at its cause, and its first note at the use.
        struct compiler_warning *warning = allocate(sizeof *warning);
        *warning = (struct compiler_warning){
            offset_of(unit, clang_getDiagnosticLocation(use && strstr(message, " whenever ") ? use : diagnostic)),
            message};
        arrput(compiler_warnings, warning);
    }
}

static CXTranslationUnit parse(const struct unit *unit, size_t start, size_t end, int address_bits) {
    const char *arguments[] = {
        "-xcl",
        address_bits == 32 ? "--target=spir" : "--target=spir64",
        "-Wno-everything",
        "-Wuninitialized",
        "-Wformat",
        "-fbracket-depth=2048",
        ("-isystem" CLANG_HEADERS),
        format_string("-cl-std=CL%ld.%ld", unit->version / 100, unit->version / 10 % 10),
        "-Xclang",
        unit->has_generic_space
            ? "-cl-ext=+all"
            : "-cl-ext=+all,-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue"};
    struct CXUnsavedFile file = {FILE_NAME, source.text + start, end - start};
    CXTranslationUnit translation =
        clang_parseTranslationUnit(clang_createIndex(0, 0), FILE_NAME, arguments, COUNT_OF(arguments), &file, 1, 0);
    if (!translation)
        decline("libclang failed on the source");
    arrput(parsed, ((struct parsed){translation, clang_getFile(translation, FILE_NAME), start}));
    take_diagnostics(translation);
    return translation;
}

struct node **parse_units(struct unit **units, int address_bits) {
    struct node *root = allocate(sizeof *root);
    root->kind = CXCursor_TranslationUnit;
    for (ptrdiff_t i = 0; i < arrlen(units); i++) {
        CXTranslationUnit unit = parse(units[i], source.unit_starts[i], source.unit_starts[i + 1], address_bits);
        clang_visitChildren(clang_getTranslationUnitCursor(unit), add_node, root);
    }
    return root->children;
}

const char *name_of(CXCursor cursor) {
    return clang_getCString(clang_getCursorSpelling(cursor));
}

const char *text_of(const struct node *node) {
    return text_between(node->start, node->end);
}

bool evaluate(const struct node *node, long long *value) {
    CXEvalResult result = clang_Cursor_Evaluate(node->cursor);
    bool is_integer = result && clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *value = clang_EvalResult_isUnsignedInt(result) ? (long long)clang_EvalResult_getAsUnsigned(result)
                                                        : clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
    return is_integer;
}

static bool is_unexposed_around_one(const struct node *node) {
    return node->kind == CXCursor_UnexposedExpr && arrlen(node->children) == 1 &&
           node->children[0]->start == node->start;
}

bool is_implicit_conversion(const struct node *node) {
    return is_unexposed_around_one(node) && node->children[0]->end == node->end;
}

bool is_swizzle(const struct node *node) {
    return is_unexposed_around_one(node) && node->children[0]->end != node->end &&
           strchr(".-", source.text[skip_blanks(node->children[0]->end)]);
}

bool is_true_array(const struct node *node) {
    if (node->kind == CXCursor_ParenExpr)
        return node->children && is_true_array(node->children[0]);
    if (node->kind == CXCursor_DeclRefExpr)
        return is_array(node->type) && clang_getCursorReferenced(node->cursor).kind == CXCursor_VarDecl;
    return is_array(node->type) &&
           (node->kind == CXCursor_ArraySubscriptExpr || node->kind == CXCursor_MemberRefExpr || is_unary(node, "*"));
}

bool is_unary(const struct node *node, const char *symbols) {
    return node->kind == CXCursor_UnaryOperator && is_one_of(node->symbol, symbols);
}

bool is_binary(const struct node *node, const char *symbols) {
    return (node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_CompoundAssignOperator) &&
           arrlen(node->children) == 2 && is_one_of(node->symbol, symbols);
}

struct node *stores_to(const struct node *node) {
    return is_binary(node, "=") || node->kind == CXCursor_CompoundAssignOperator || is_unary(node, "++ --")
               ? node->children[0]
               : NULL;
}

struct node *initialiser_of(const struct node *declaration) {
    if (declaration->kind != CXCursor_VarDecl || !declaration->children ||
        clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration->cursor)))
        return NULL;
    return arrlast(declaration->children);
}

struct node *without_parentheses(struct node *node) {
    while (node->kind == CXCursor_ParenExpr && node->children)
        node = node->children[0];
    return node;
}

struct node *bare(struct node *node) {
    while (is_implicit_conversion(node = without_parentheses(node)))
        node = node->children[0];
    return node;
}

bool is_loop(const struct node *node) {
    return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt || node->kind == CXCursor_DoStmt;
}

static char character_before(const struct node *node) {
    const char *before = source.text + node->start - 1;
    while (strchr(" \t\r\n", *before))
        before--;
    return *before;
}

struct loop loop_parts(const struct node *statement) {
    struct node **parts = statement->children;
    if (statement->kind == CXCursor_DoStmt)
        return (struct loop){.condition = parts[1], .body = parts[0]};
    struct loop loop = {.condition = statement->kind == CXCursor_WhileStmt ? parts[0] : NULL, .body = arrlast(parts)};
    for (ptrdiff_t i = 0; statement->kind == CXCursor_ForStmt && i + 1 < arrlen(parts); i++)
        *(character_before(parts[i]) != ';'                ? &loop.start
          : source.text[skip_blanks(parts[i]->end)] == ';' ? &loop.condition
                                                           : &loop.step) = parts[i];
    return loop;
}

bool is_discarded(const struct node *node) {
    const struct node *parent = node->parent;
    if (parent->kind == CXCursor_ParenExpr || is_binary(parent, ","))
        return node != arrlast(parent->children) || is_discarded(parent);
    if (is_loop(parent))
        return node != loop_parts(parent).condition;
    if (parent->kind == CXCursor_CompoundStmt)
        return parent->parent->kind != CXCursor_StmtExpr || node != arrlast(parent->children);
    if (parent->kind == CXCursor_IfStmt || parent->kind == CXCursor_SwitchStmt || parent->kind == CXCursor_CaseStmt)
        return node != parent->children[0];
    return parent->kind == CXCursor_DefaultStmt || parent->kind == CXCursor_LabelStmt ||
           (parent->kind == CXCursor_CStyleCastExpr && parent->type.kind == CXType_Void);
}

bool contains(const struct node *node, bool (*test)(const struct node *node)) {
    if (test(node))
        return true;
    for (ptrdiff_t i = 0; i < arrlen(node->children); i++)
        if (contains(node->children[i], test))
            return true;
    return false;
}
