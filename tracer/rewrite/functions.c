#include "functions.h"

#include "../support.h"
#include "accesses.h"
#include "barriers.h"
#include "reply.h"
#include "tables.h"
#include "uniformity.h"

#include <string.h>

struct function *current;

static struct {
    size_t key;
    struct function *value;
} * functions;
static struct {
    size_t key;
    const char *value;
} * shadows;

static struct function *definition_of(CXCursor cursor) {
    size_t key = position_of(clang_getCursorDefinition(cursor));
    return hmget(functions, key);
}

struct function *function_called(const struct node *call) {
    return definition_of(clang_getCursorReferenced(call->cursor));
}

static int parameter_count(const struct function *function) {
    return clang_Cursor_getNumArguments(function->node->cursor);
}

static CXCursor parameter_of(const struct function *function, int index) {
    return clang_Cursor_getArgument(function->node->cursor, index);
}

bool takes_pointer(const struct function *function, int index) {
    return is_pointer(clang_getCanonicalType(clang_getCursorType(parameter_of(function, index))));
}

bool returns_pointer(const struct function *function) {
    return is_pointer(clang_getResultType(function->node->type));
}

static void declare(const char *text) {
    memcpy(arraddnptr(current->declarations, strlen(text)), text, strlen(text));
}

const char *temporary(const char *type) {
    static size_t count;
    const char *name = format_string("clsan_%zu", count++);
    declare(format_string(" %s %s;", type, name));
    return name;
}

const char *shadow_of(CXCursor declaration) {
    size_t key = position_of(declaration);
    return hmget(shadows, key);
}

static void forget_shadow(struct node *use) {
    size_t key = position_of(clang_getCursorReferenced(bare(use)->cursor));
    if (bare(use)->kind == CXCursor_DeclRefExpr)
        hmput(shadows, key, NULL);
}

static bool can_have_shadow(const struct node *declaration) {
    CXCursor initialiser = clang_Cursor_getVarDeclInitializer(declaration->cursor);
    if (declaration->kind == CXCursor_ParmDecl)
        return is_pointer(declaration->type);
    return declaration->kind == CXCursor_VarDecl && declaration->type.kind == CXType_Pointer &&
           space_of(declaration->type) == SPACE_PRIVATE && initialiser.kind != CXCursor_InitListExpr;
}

// A variable that can change other than by its name has none.
static void find_shadows(struct node *node, bool in_assembly) {
    size_t key = clang_isDeclaration(node->kind) ? position_of(node->cursor) : 0;
    if (key && hmgeti(shadows, key) < 0 && can_have_shadow(node)) {
        const char *name = temporary("clsan_bounds");
        declare(format_string(" %s = clsan_unknown();", name));
        hmput(shadows, key, name);
    }
    if (is_prefix(node, "&") || (in_assembly && node->kind == CXCursor_DeclRefExpr))
        forget_shadow(node->kind == CXCursor_DeclRefExpr ? node : node->children[0]);
    for (ptrdiff_t i = 0; i < arrlen(node->children); i++)
        find_shadows(node->children[i], in_assembly || node->kind == CXCursor_GCCAsmStmt);
}

// The checked program would have a copy of its own, which kernels that run unchecked would not see.
static void decline_on_lasting_variable(const struct node *node) {
    if (node->kind == CXCursor_VarDecl && space_of(node->type) == SPACE_GLOBAL &&
        !clang_isConstQualifiedType(node->type))
        decline("the program has a variable of its own in global memory, %s", name_of(node->cursor));
    if (node->kind == CXCursor_BlockExpr)
        decline("the program uses blocks");
    for (ptrdiff_t i = 0; i < arrlen(node->children); i++)
        decline_on_lasting_variable(node->children[i]);
}

static const char *added_parameters(const struct function *function) {
    const char *text = function->is_kernel ? "__global clsan_report *clsan_report_of_launch, uint clsan_launch"
                                           : "__private clsan_state *clsan";
    for (int i = 0; i < parameter_count(function); i++)
        if (takes_pointer(function, i))
            text = format_string(function->is_kernel ? "%1$s, clsan_size clsan_before%2$d, clsan_size clsan_size%2$d"
                                                     : "%s, __private clsan_bounds *clsan_given%d",
                                 text, i);
    return returns_pointer(function) ? format_string("%s, __private clsan_bounds *clsan_result", text) : text;
}

static void add_parameters(const struct node *declaration, const struct function *function) {
    size_t open = position_of(declaration->cursor), close;
    open += strcspn(source.text + open, "(");
    for (int depth = (close = open, 0); source.text[close]; close++)
        if (!(depth += (source.text[close] == '(') - (source.text[close] == ')')))
            break;
    if (parameter_count(function))
        insert(close, ", %s", added_parameters(function));
    else
        insert(open + 1, "%s", added_parameters(function))->removed = close - open - 1;
}

static void take_given_bounds(void) {
    for (int i = 0; i < parameter_count(current); i++) {
        CXCursor parameter = parameter_of(current, i);
        if (!shadow_of(parameter) || !*name_of(parameter))
            continue;
        CXType type = clang_getCanonicalType(clang_getCursorType(parameter));
        if (current->is_kernel)
            declare(format_string(" %s = clsan_argument(clsan_address_%s(%s), clsan_before%d, clsan_size%d, %zu);",
                                  shadow_of(parameter), space_name(pointee_space(type)), name_of(parameter), i, i,
                                  object_number(parameter, i)));
        else
            declare(format_string(" %s = *clsan_given%d;", shadow_of(parameter), i));
    }
}

// A pragma about floating point has to stay the first thing in its block.
static size_t top_of(const struct node *body) {
    size_t top = body->start + 1;
    for (const char *line; *(line = source.text + skip_blanks(top)) == '#' &&
                           memmem(line, strcspn(line, "\n"), "FP_CONTRACT", strlen("FP_CONTRACT"));)
        top = line - source.text + strcspn(line, "\n") + 1;
    return top;
}

static void rewrite_body(struct function *function) {
    current = function;
    function->prologue = reserve_edit(top_of(function->body));
    find_shadows(function->node, false);
    take_given_bounds();
    if (function->is_among_barriers) {
        find_divergent_statements(function);
        mark_barrier_conditions(function->body);
    }
    visit_statement(function->body);
    arrput(function->declarations, '\0');
    function->prologue->text = format_string("%s\n", function->declarations);
}

static void sum_up_callees(struct function *function) {
    if (function->is_summed_up)
        return;
    function->is_summed_up = true;
    for (struct function **callee = function->callees; callee < function->callees + arrlen(function->callees);
         callee++) {
        sum_up_callees(*callee);
        function->reason = function->reason ? function->reason : (*callee)->reason;
        function->needs_local_sink |= (*callee)->needs_local_sink;
    }
}

static const char *sink_declaration(enum space space) {
    const char *name = space_name(space);
    return format_string(" __%1$s char clsan_%1$s_sink[%2$zu] __attribute__((aligned(%3$zu)));"
                         " clsan->%1$s_sink = clsan_%1$s_sink;",
                         name, sinks[space].size, sinks[space].alignment);
}

static void finish_kernel(struct function *kernel, FILE *out) {
    sum_up_callees(kernel);
    kernel->prologue->text =
        format_string(" clsan_state clsan_own = {clsan_report_of_launch, clsan_launch}; __private clsan_state *clsan = "
                      "&clsan_own;%s%s%s",
                      kernel->needs_local_sink ? sink_declaration(SPACE_LOCAL) : "",
                      sinks[SPACE_PRIVATE].size ? sink_declaration(SPACE_PRIVATE) : "", kernel->prologue->text);
    fprintf(out, "K\t%s\t", name_of(kernel->node->cursor));
    for (int i = 0; i < parameter_count(kernel); i++)
        fputc(takes_pointer(kernel, i) ? 'p' : 'v', out);
    fprintf(out, "\t%s\n", kernel->reason ? kernel->reason : "");
}

void rewrite_functions(struct node **declarations, FILE *out) {
    for (struct node **node = declarations; node < declarations + arrlen(declarations); node++) {
        decline_on_lasting_variable(*node);
        if ((*node)->kind != CXCursor_FunctionDecl || !clang_isCursorDefinition((*node)->cursor))
            continue;
        struct function *function = allocate(sizeof *function);
        size_t key = position_of((*node)->cursor);
        *function = (struct function){.node = *node, .body = arrlast((*node)->children), .is_kernel = is_kernel(*node)};
        hmput(functions, key, function);
    }
    for (ptrdiff_t i = 0; i < hmlen(functions); i++)
        if (functions[i].value->is_kernel)
            find_functions_among_barriers(functions[i].value);
    for (struct node **node = declarations; node < declarations + arrlen(declarations); node++) {
        struct function *function = (*node)->kind == CXCursor_FunctionDecl ? definition_of((*node)->cursor) : NULL;
        if (function && function->is_among_barriers && !function->is_kernel)
            insert((*node)->start, "CLSAN_AMONG_BARRIERS ");
        if (function)
            add_parameters(*node, function);
        if (function && function->node == *node)
            rewrite_body(function);
    }
    for (ptrdiff_t i = 0; i < hmlen(functions); i++)
        if (functions[i].value->is_kernel)
            finish_kernel(functions[i].value, out);
}
