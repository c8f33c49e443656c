#include "calls.h"

#include "../support.h"
#include "accesses.h"
#include "base/text.h"
#include "model/tokens.h"
#include "tables.h"

#include <stdlib.h>

static const char *visit_own_call(struct node *call, struct function *callee) {
    struct node **arguments = call->children + 1;
    int count = (int)arrlen(call->children) - 1;
    const char *added = callee->is_kernel ? "0, 0" : "clsan", *zeros = callee->is_kernel ? added : "0", *unknowns = "";
    const char *result = NULL;
    struct edit *opening = reserve_edit(call->start);
    arrput(current->callees, callee);
    if (callee->is_kernel)
        current->reason = "it calls another kernel";
    for (int i = 0; i < count + returns_pointer(callee); i++) {
        if (i < count && !takes_pointer(callee, i)) {
            visit_value(arguments[i]);
        } else if (callee->is_kernel) {
            added = zeros = format_string("%s, 0, 0", zeros);
        } else {
            // By address, since arguments are evaluated in any order.
            const char *bounds = temporary("clsan_bounds");
            if (i < count)
                hand_on_bounds(arguments[i], bounds);
            else
                result = bounds;
            added = format_string("%s, &%s", added, bounds);
            zeros = format_string("%s, 0", zeros);
            unknowns = format_string("%s%s = clsan_unknown(), ", unknowns, bounds);
        }
    }
    insert(call->end - 1, "%s%s", count ? ", " : "", added)->unevaluated =
        format_string("%s%s", count ? ", " : "", zeros);
    opening->text = format_string("(%s", unknowns);
    insert(call->end, ")");
    return result;
}

static const char *save_number(struct node *number) {
    const char *variable = temporary("clsan_size");
    insert(number->start, "%s = (", variable);
    visit_value(number);
    insert(number->end, ")");
    return variable;
}

// vload4(offset, pointer) becomes vload4(0, (saved offset, saved pointer, checked address)).
static void visit_vector_transfer(struct node *call, const char *name) {
    struct node *offset = call->children[arrlen(call->children) - 2], *pointer = arrlast(call->children);
    bool stores = name[1] == 's', is_aligned = strstr(name, "a_half");
    size_t lanes = larger(strtoul(name + strcspn(name, "123468"), NULL, 10), 1);
    if (stores)
        visit_value(call->children[1]);
    insert(offset->start, "0, (");
    const char *index = save_number(offset);
    struct saved_pointer base = save_pointer(pointer);
    size_t element = clang_Type_getSizeOf(pointee_of(pointer->type)), stride = is_aligned && lanes == 3 ? 4 : lanes;
    sink_must_hold(base.space, stride * element, is_aligned ? stride * element : element);
    insert(pointer->end, ", (%s)%s)", base.type,
           checked_address(&base, format_string("%s + %s * %zu", base.variable, index, stride * element),
                           format_string("%zu", lanes * element),
                           place_at(call->start, stores ? ACTION_WRITES : ACTION_READS)));
}

static const char *copyable(const struct saved_pointer *side, const char *count, const char *stride, size_t place) {
    return format_string("clsan_copyable(clsan, clsan_address_%s(%s), %s, %s, %s, %s, %zu)", space_name(side->space),
                         side->variable, count, side->space == SPACE_GLOBAL && stride ? stride : "1",
                         side->pointee_size, side->bounds, place);
}

// The arguments are saved ahead of the call, which copies nothing if either side is too short.
static void visit_asynchronous_copy(struct node *call, const char *name) {
    struct node **arguments = call->children + 1, *event = arrlast(call->children);
    bool is_strided = arguments[3] != event;
    insert(call->start, "(")->removed = strcspn(source.text + call->start, "(") + 1;
    struct saved_pointer to = save_pointer(arguments[0]), from = save_pointer(arguments[1]);
    const char *count = save_number(arguments[2]), *stride = is_strided ? save_number(arguments[3]) : NULL;
    count = copyable(&to, copyable(&from, count, stride, place_at(call->start, ACTION_READS)), stride,
                     place_at(call->start, ACTION_WRITES));
    insert(arguments[2 + is_strided]->end, ", %s((%s)%s, (%s)%s, (size_t)%s%s%s", name, to.type, to.variable, from.type,
           from.variable, count, is_strided ? ", (size_t)" : "", is_strided ? stride : "");
    visit_value(event);
    insert(call->end, ")");
}

const char *visit_call(struct node *call) {
    struct function *callee = function_called(call);
    if (callee)
        return visit_own_call(call, callee);
    const char *name = name_of(call->cursor);
    struct token word = peek_token(tokenizer_over(name));
    ptrdiff_t count = arrlen(call->children) - 1;
    if (((starts_with(name, "vload") && count == 2) || (starts_with(name, "vstore") && count == 3)) &&
        is_pointer(arrlast(call->children)->type)) {
        visit_vector_transfer(call, name);
    } else if (token_is_one_of(word, "async_work_group_copy async_work_group_strided_copy")) {
        visit_asynchronous_copy(call, name);
    } else {
        bool uses_pointees = starts_with(name, "atomic_") || starts_with(name, "atom_") ||
                             token_is_one_of(word, "fract frexp lgamma_r modf remquo sincos");
        for (struct node **argument = call->children + 1; argument <= call->children + count; argument++) {
            (*argument)->pointee_is_checked = uses_pointees && is_pointer((*argument)->type);
            (*argument)->action = starts_with(name, "atomic_load") ? ACTION_READS : ACTION_WRITES;
            visit_value(*argument);
        }
    }
    return NULL;
}
