#include "rewrite/emit/frames.h"

// A kernel that is called becomes a helper with this name, and a new kernel calls it.
#define CALLED_PREFIX "clsan_called_"

struct function *current;

static char *declarations, *entry_code, *definitions;
static const struct companion **companions;
static struct {
    char *key;
    const char *value;
} * passed;
static struct {
    const struct function *key;
    const char *value;
} * prologues;

const char *unique_name(void) {
    static size_t count;
    return format_string("clsan_%zu", count++);
}

const char *temporary(const char *type) {
    const char *name = unique_name();
    append(&declarations, " %s %s;", type, name);
    return name;
}

// What is known of both arms of a `?:` is read after it, and a compiler may drop a path that passes on an unset value.
// Elsewhere `blank` is not stored: NVIDIA then keeps more in registers.
const char *note_about(const struct node *node, const char *type, const char *blank) {
    const char *name = temporary(type);
    for (; node->parent; node = node->parent)
        if (node->parent->kind == CXCursor_ConditionalOperator && node != node->parent->children[0])
            return at_entry("%s = %s;", name, blank), name;
    return name;
}

static enum CXVisitorResult find_constant(CXCursor field, CXClientData found) {
    CXType type = clang_getCanonicalType(clang_getCursorType(field));
    while (is_array(type) && !clang_isConstQualifiedType(type))
        type = pointee_of(type);
    *(bool *)found |= clang_isConstQualifiedType(type);
    if (type.kind == CXType_Record)
        clang_Type_visitFields(type, find_constant, found);
    return CXVisit_Continue;
}

// A struct must have a name at the function's top, and allow an assignment.
const char *temporary_type(CXType type) {
    if (type.kind != CXType_Record)
        return number_type_name(type);
    CXCursor declaration = clang_getTypeDeclaration(type);
    const char *name = clang_getCString(clang_getTypeSpelling(clang_getCursorType(declaration)));
    bool has_constant = false;
    clang_Type_visitFields(type, find_constant, &has_constant);
    return position_of(declaration) < current->node->start && !strpbrk(name, "(:") && !has_constant ? name : NULL;
}

const char *outcome_of(const struct node *condition) {
    const char *outcome = note_about(condition, "int", "0");
    wrap(condition, LAYER_VALUE, format_string("(%s = !!(", outcome), "))");
    return outcome;
}

void at_entry(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(&entry_code, " %s", format_list(format, arguments));
    va_end(arguments);
}

void before_function(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(&definitions, "%s", format_list(format, arguments));
    va_end(arguments);
}

// One more declarator keeps it a single declaration, as a for loop needs.
void after_declarator(const struct node *declaration, const char *effect) {
    const char *rest = source.text + declaration->end;
    // An attribute lies beyond the extent.
    for (int depth = 0; *rest && (depth || !strchr(",;", *rest)); rest++)
        depth += (*rest == '(') - (*rest == ')');
    splice(rest - source.text, 0, format_string(", *%1$s = (%2$s, (__typeof__(%1$s))0)", unique_name(), effect));
}

void declare_companion(const struct companion *companion) {
    arrput(companions, companion);
}

static const char *companion_name(const struct companion *companion, int index) {
    return format_string(index == RESULT ? "clsan_%s_out" : "clsan_%s_in%d", companion->name, index);
}

const char *own_companion(const struct companion *companion, int index) {
    return format_string("(*%s)", companion_name(companion, index));
}

const char *passed_companion(const struct companion *companion, const struct node *call, int index) {
    char *key = format_string("%p %p %d", (const void *)companion, (const void *)call, index);
    if (shgeti(passed, key) < 0) {
        const char *name = note_about(call, companion->type, companion->blank);
        shput(passed, key, name);
    }
    return shget(passed, key);
}

struct slot {
    const struct companion *companion;
    int index;
};

// An stb array of the companions that a function takes.
static struct slot *slots_of(const struct function *function) {
    struct slot *slots = NULL;
    EACH (companion, companions) {
        for (int i = RESULT; i < arrlen(function->parameters); i++)
            if (companion->accompanies(i == RESULT ? clang_getResultType(function->node->type)
                                                   : function->parameters[i]->node->type))
                arrput(slots, ((struct slot){companion, i}));
    }
    return slots;
}

static const char *helper_name(const struct function *function) {
    return format_string("%s%s", function->is_kernel ? CALLED_PREFIX : "", function->name);
}

static void add_unevaluated(char **text, const struct node *node, size_t *at) {
    const struct function *callee = node->kind == CXCursor_CallExpr ? function_of(node) : NULL;
    if (callee) {
        append(text, "%s%s", text_between(*at, node->start), helper_name(callee));
        *at = node->children[0]->end;
    }
    EACH (child, node->children)
        add_unevaluated(text, child, at);
    if (!callee)
        return;
    append(text, "%s%s0", text_between(*at, node->end - 1), argument_count(node) ? ", " : "");
    *at = node->end - 1;
    for (ptrdiff_t i = arrlen(slots_of(callee)); i--;)
        append(text, ", 0");
}

const char *unevaluated_text(const struct node *node) {
    char *text = NULL;
    size_t at = node->start;
    add_unevaluated(&text, node, &at);
    append(&text, "%s", text_between(at, node->end));
    return text;
}

// If its operand came to start with a parenthesis, `(float4)(a).x` would be read as a literal and then its component.
static void protect_vector_cast(const struct node *node) {
    const struct node *operand =
        node->kind == CXCursor_CStyleCastExpr && node->children ? arrlast(node->children) : NULL;
    if (operand && is_vector(node->type) && source.text[operand->start] != '(' && operand->start > node->start)
        wrap(operand, LAYER_ARGUMENT, "(", ")");
}

static void finish_calls(const struct node *node) {
    EACH (child, node->children)
        finish_calls(child);
    protect_vector_cast(node);
    const struct function *callee = node->kind == CXCursor_CallExpr ? function_of(node) : NULL;
    if (!callee)
        return;
    char *added = NULL, *blanks = NULL;
    append(&added, "%sclsan", argument_count(node) ? ", " : "");
    append(&blanks, "(");
    struct slot *slots = slots_of(callee);
    for (const struct slot *slot = slots; slot < slots + arrlen(slots); slot++) {
        const char *variable = passed_companion(slot->companion, node, slot->index);
        append(&added, ", &%s", variable);
        append(&blanks, "%s = %s, ", variable, slot->companion->blank);
    }
    splice(node->end - 1, 0, added);
    wrap(node, LAYER_PLACE, blanks, ")");
    if (callee->is_kernel)
        replace(node->children[0], helper_name(callee));
}

// A pragma about floating point has to stay the first thing in its block.
static size_t top_of(const struct node *body) {
    size_t top = body->start + 1;
    for (const char *line; *(line = source.text + skip_blanks(top)) == '#' &&
                           memmem(line, strcspn(line, "\n"), "FP_CONTRACT", strlen("FP_CONTRACT"));)
        top = line - source.text + strcspn(line, "\n") + 1;
    return top;
}

void finish_frame(void) {
    finish_calls(current->body);
    const char *prologue = format_string("%s%s\n", or_empty(declarations), or_empty(entry_code));
    hmput(prologues, current, prologue);
    splice(current->node->start, 0, or_empty(definitions));
    declarations = entry_code = definitions = NULL;
}

struct parentheses {
    size_t open, close;
};

static struct parentheses parameter_list(const struct node *declaration) {
    size_t open = position_of(declaration->cursor), close;
    open += strcspn(source.text + open, "(");
    for (int depth = (close = open, 0); source.text[close]; close++)
        if (!(depth += (source.text[close] == '(') - (source.text[close] == ')')))
            break;
    return (struct parentheses){open, close};
}

static void add_parameters(const struct node *declaration, const struct function *function, const char *added) {
    struct parentheses list = parameter_list(declaration);
    if (function->parameters && skip_blanks(list.open + 1) < list.close)
        splice(list.close, 0, format_string(", %s", added));
    else if (!function->parameters)
        splice(list.open + 1, list.close - list.open - 1, added);
}

void finish_helper_declaration(const struct node *declaration, const struct function *function) {
    char *added = NULL;
    append(&added, "__private clsan_state *clsan");
    struct slot *slots = slots_of(function);
    for (const struct slot *slot = slots; slot < slots + arrlen(slots); slot++)
        append(&added, ", __private %s *%s", slot->companion->type, companion_name(slot->companion, slot->index));
    add_parameters(declaration, function, added);
    if (function->is_among_barriers)
        splice(declaration->start, 0, "CLSAN_AMONG_BARRIERS ");
    if (declaration == function->node)
        splice(top_of(function->body), 0, hmget(prologues, function));
}

static void turn_into_helper(const struct node *declaration, const struct function *kernel) {
    EACH (variable, kernel->variables)
        if (variable->space == SPACE_LOCAL)
            decline("kernel %s is called by another and has local variables, which OpenCL leaves open; make those "
                    "parameters",
                    kernel->name);
    // An attribute of an earlier declaration is inherited.
    EACH (child, declaration->children)
        if (child->kind == CXCursor_UnexposedAttr && child->start >= declaration->start)
            replace(child, "");
    splice(position_of(declaration->cursor), 0, CALLED_PREFIX);
    finish_helper_declaration(declaration, kernel);
}

void finish_kernel_declaration(const struct node *declaration, const struct function *kernel, const char *more,
                               const char *entry) {
    char *start = NULL, *arguments = NULL;
    append(&start, "%s", entry);
    EACH (parameter, kernel->parameters)
        append(&arguments, "%s, ", parameter->name);
    append(&arguments, "clsan");
    struct slot *slots = slots_of(kernel);
    for (const struct slot *slot = slots; slot < slots + arrlen(slots); slot++) {
        const char *name = companion_name(slot->companion, slot->index);
        append(&start, " %1$s %2$s_given = clsan_given_%3$s(%4$d); __private %1$s *%2$s = &%2$s_given;",
               slot->companion->type, name, slot->companion->name, slot->index);
        append(&arguments, ", %s", name);
    }
    if (!kernel->is_called) {
        add_parameters(declaration, kernel, more);
        if (declaration == kernel->node)
            splice(top_of(kernel->body), 0, format_string("%s%s", start, hmget(prologues, kernel)));
        return;
    }
    turn_into_helper(declaration, kernel);
    struct parentheses list = parameter_list(declaration);
    if (declaration == kernel->node)
        splice(declaration->end, 0,
               format_string("\n%s%s%s%s{%s %s(%s); }",
                             text_between(declaration->start, kernel->parameters ? list.close : list.open + 1),
                             kernel->parameters ? ", " : "", more, text_between(list.close, kernel->body->start), start,
                             helper_name(kernel), arguments));
}
