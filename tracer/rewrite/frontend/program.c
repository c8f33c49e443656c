#include "rewrite/frontend/program.h"

#include "rewrite/frontend/operations.h"

struct program program;

// By position, and those that other units can see by name.
static struct {
    size_t key;
    void *value;
} * defined;
static struct {
    char *key;
    void *value;
} * exported;

static void define(CXCursor cursor, void *entity) {
    size_t key = position_of(cursor);
    hmput(defined, key, entity);
    if (clang_getCursorLinkage(cursor) == CXLinkage_External)
        shput(exported, (char *)name_of(cursor), entity);
}

static void *definition_of(CXCursor cursor) {
    size_t key = position_of(cursor);
    void *entity = key == SIZE_MAX ? NULL : hmget(defined, key);
    if (entity || key == SIZE_MAX)
        return entity;
    key = position_of(clang_getCursorDefinition(cursor));
    return key != SIZE_MAX ? hmget(defined, key) : shget(exported, name_of(cursor));
}

struct variable *variable_of(const struct node *node) {
    CXCursor cursor = node->kind == CXCursor_DeclRefExpr ? clang_getCursorReferenced(node->cursor) : node->cursor;
    return cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_ParmDecl ? definition_of(cursor) : NULL;
}

struct function *function_of(const struct node *node) {
    if (node->kind != CXCursor_CallExpr && node->kind != CXCursor_DeclRefExpr && node->kind != CXCursor_FunctionDecl)
        return NULL;
    CXCursor cursor = clang_getCursorReferenced(node->cursor);
    return cursor.kind == CXCursor_FunctionDecl ? definition_of(cursor) : NULL;
}

const char *builtin_called(const struct node *node) {
    return node->kind == CXCursor_CallExpr && !function_of(node) ? name_of(node->cursor) : "";
}

bool is_in_register(const struct variable *variable) {
    CXType type = variable->node->type;
    return variable->space == SPACE_PRIVATE && !variable->is_addressed && type.kind != CXType_Record &&
           (!is_array(type) || variable->parameter >= 0);
}

bool returns_pointer(const struct function *function) {
    return is_pointer(clang_getResultType(function->node->type));
}

static void add_variable(struct node *node, struct function *function) {
    bool is_parameter = node->kind == CXCursor_ParmDecl;
    struct variable *variable = allocate(sizeof *variable);
    *variable = (struct variable){.node = node,
                                  .name = name_of(node->cursor),
                                  .function = function,
                                  .parameter = is_parameter ? (int)arrlen(function->parameters) : -1,
                                  .space = is_parameter ? SPACE_PRIVATE : space_of(node->type),
                                  .number = arrlen(program.variables)};
    define(node->cursor, variable);
    arrput(program.variables, variable);
    if (function)
        arrput(function->variables, variable);
    if (is_parameter)
        arrput(function->parameters, variable);
}

// Without an initialiser anywhere, libclang knows of no definition.
static bool defines_variable(const struct node *node) {
    if (node->kind != CXCursor_VarDecl)
        return false;
    size_t definition = position_of(clang_getCursorDefinition(node->cursor));
    return definition == SIZE_MAX ? !clang_Cursor_hasVarDeclExternalStorage(node->cursor)
                                  : definition == position_of(node->cursor);
}

static void add_variables(struct node *node, struct function *function) {
    if (defines_variable(node) || (node->kind == CXCursor_ParmDecl && function && node->parent == function->node))
        add_variable(node, function);
    EACH (child, node->children)
        add_variables(child, function);
}

static bool is_kernel_attribute(const struct node *node) {
    const char *text = source.text + node->start;
    return node->kind == CXCursor_UnexposedAttr && starts_with(text + strspn(text, "_"), "kernel");
}

static void add_function(struct node *node) {
    struct function *function = allocate(sizeof *function);
    *function = (struct function){.node = node,
                                  .body = arrlast(node->children),
                                  .name = name_of(node->cursor),
                                  .number = arrlen(program.functions)};
    EACH (child, node->children)
        function->is_kernel |= is_kernel_attribute(child);
    define(node->cursor, function);
    arrput(program.functions, function);
    add_variables(node, function);
}

// The variable that an lvalue is, or is a member or a lane of.
static struct variable *variable_around(struct node *lvalue) {
    for (struct node *whole; (whole = enclosing_object(lvalue));)
        lvalue = whole;
    return variable_of(lvalue);
}

static void need(struct function *function);

static void note_uses(struct node *node, struct function *function, bool in_assembly) {
    if (node->kind == CXCursor_BlockExpr)
        decline("the program uses blocks, which cannot be checked");
    struct variable *changed = stores_to(node) ? variable_around(stores_to(node)) : NULL,
                    *addressed = is_unary(node, "&") ? variable_around(node->children[0])
                                 : in_assembly       ? variable_of(node)
                                                     : NULL;
    if (changed)
        changed->is_reassigned = true;
    if (addressed)
        addressed->is_addressed = true;
    struct function *callee = node->kind == CXCursor_DeclRefExpr ? function_of(node) : NULL;
    if (callee) {
        callee->is_called = true;
        arrput(function->callees, callee);
        need(callee);
    }
    EACH (child, node->children)
        note_uses(child, function, in_assembly || node->kind == CXCursor_GCCAsmStmt);
}

static void need(struct function *function) {
    if (!function->is_needed) {
        function->is_needed = true;
        note_uses(function->body, function, false);
    }
}

static void add_reached(struct function *function, struct function ***list, bool *is_listed) {
    if (is_listed[function->number])
        return;
    is_listed[function->number] = true;
    arrput(*list, function);
    EACH (callee, function->callees)
        add_reached(callee, list, is_listed);
}

struct function **functions_reached(struct function *function) {
    struct function **list = NULL;
    bool *is_listed = allocate(arrlen(program.functions));
    add_reached(function, &list, is_listed);
    free(is_listed);
    return list;
}

bool reaches(struct function *function, bool (*test)(const struct node *node)) {
    EACH (reached, functions_reached(function))
        if (contains(reached->body, test))
            return true;
    return false;
}

bool synchronises(const struct node *node) {
    const char *name = builtin_called(node);
    return is_one_of(name, "barrier wait_group_events") || strstr(name, "work_group_") || strstr(name, "sub_group_");
}

// Such a pragma lasts beyond the body that it is in.
static bool has_lasting_pragma(const struct function *function) {
    const char *text = text_of(function->body);
    return strstr(text, "#pragma OPENCL EXTENSION") || strstr(text, "#pragma pack");
}

void read_program(struct unit **units, int address_bits) {
    program.declarations = parse_units(units, address_bits);
    EACH (node, program.declarations) {
        if (node->kind == CXCursor_FunctionDecl && clang_isCursorDefinition(node->cursor))
            add_function(node);
        else
            add_variables(node, NULL);
    }
    EACH (function, program.functions)
        if (function->is_kernel || has_lasting_pragma(function))
            need(function);
    EACH (function, program.functions) {
        if (function->is_needed)
            list_operations(function);
        if (function->is_kernel && reaches(function, synchronises))
            EACH (reached, functions_reached(function))
                reached->is_among_barriers = true;
    }
}
