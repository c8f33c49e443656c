#include "rewrite/emit/shadows.h"

#include "rewrite/frontend/ordering.h"

// A CPU keeps the private memory of all a group's work-items on one stack.
enum { LARGEST_MARKED = 1024, MOST_MARKED_IN_FUNCTION = 2048 };

bool is_full;

static bool could_have_marks(const struct variable *variable) {
    const struct node *initialiser = initialiser_of(variable->node);
    size_t size = size_of(variable->node->type);
    return variable->function && variable->space == SPACE_PRIVATE && !is_in_register(variable) && size &&
           size <= LARGEST_MARKED &&
           (variable->parameter < 0 || (variable->function->is_called && !is_array(variable->node->type))) &&
           (!initialiser || (initialiser->kind != CXCursor_InitListExpr && !is_array(variable->node->type)));
}

// The bytes that those before it in its function take.
static size_t room_before(const struct variable *variable, const struct function *function, enum space space) {
    size_t room = 0;
    for (ptrdiff_t i = 0; i < arrlen(function->variables) && function->variables[i] != variable; i++)
        if (space == SPACE_LOCAL ? function->variables[i]->space == space : could_have_marks(function->variables[i]))
            room += round_up(size_of(function->variables[i]->node->type), space == SPACE_LOCAL ? LOCAL_ROOM : 1);
    return room;
}

bool has_marks(const struct variable *variable) {
    return variable->space == SPACE_LOCAL ||
           (could_have_marks(variable) &&
            room_before(variable, variable->function, SPACE_PRIVATE) < MOST_MARKED_IN_FUNCTION);
}

static const char *private_marks(const struct variable *variable) {
    static struct {
        const struct variable *key;
        const char *value;
    } * all;
    if (hmgeti(all, variable) < 0) {
        const char *marks =
            temporary(format_string("struct { uint words[%zu]; }", (size_of(variable->node->type) + 3) / 4));
        hmput(all, variable, marks);
    }
    return hmget(all, variable);
}

const char *with_shadows(const struct variable *variable, const char *bounds) {
    if (!is_full || !has_marks(variable))
        return bounds;
    if (variable->space == SPACE_LOCAL)
        return format_string("clsan_in_local(clsan, %s, %zu)", bounds,
                             room_before(variable, variable->function, SPACE_LOCAL));
    return format_string("clsan_in_private(clsan, %s, &%s)", bounds, private_marks(variable));
}

const char *spot_at(enum shadow shadow, enum space space, const char *address, const char *size, size_t alignment,
                    const char *bounds) {
    static const char *const spaces[SPACES] = {"", "GLOBAL", "LOCAL", "GLOBAL", "PRIVATE", "SPACE"};
    return format_string("clsan_spot_in(CLSAN_HAS_%s, CLSAN_%s, clsan_address_%s(%s), %s, %zu, %s)",
                         shadow == SHADOW_CELLS ? "CELLS" : "MARKS", spaces[space], space_name(space), address, size,
                         alignment, bounds);
}

const char *spot_of(enum shadow shadow, struct operation *access, size_t offset, size_t size) {
    struct origin origin = origin_of_access(access);
    if (!size || (shadow == SHADOW_CELLS && access->space == SPACE_PRIVATE) ||
        (origin.kind == ORIGIN_OBJECT && !has_marks(origin.variable)))
        return NULL;
    const char *bounds = access_bounds(access);
    return bounds ? spot_at(shadow, access->space, format_string("%s + %zu", access_address(access), offset),
                            format_string("%zu", size),
                            smaller(access->alignment, offset ? offset & -offset : SIZE_MAX), bounds)
                  : NULL;
}

static bool is_local_pointer(const struct variable *parameter) {
    return is_pointer(parameter->node->type) && pointee_space(parameter->node->type) == SPACE_LOCAL;
}

size_t declared_local_size(const struct function *kernel) {
    return room_before(NULL, kernel, SPACE_LOCAL);
}

bool has_local_memory(const struct function *kernel) {
    bool has = declared_local_size(kernel);
    EACH (parameter, kernel->parameters)
        has |= is_local_pointer(parameter);
    return has;
}

// As bits in the numbering of shadows.cl.
static unsigned blind_spaces(const struct aliases *aliases) {
    unsigned escaped = aliases->escaped_spaces & 1U << SPACE_GENERIC ? ~0U : aliases->escaped_spaces;
    return aliases->has_lost_pointers | (escaped >> SPACE_LOCAL & 1) << 1 | (escaped >> SPACE_PRIVATE & 1) << 2;
}

static bool is_atomic_or_copy(const struct node *node) {
    const struct operation *operation = node->operation;
    return operation &&
           (operation->kind == OPERATION_ATOMIC || operation->kind == OPERATION_COPY || is_polling(operation));
}

void append_shadow_entry(struct function *kernel, const struct aliases *aliases, char **parameters, char **code) {
    append(parameters, ", uint clsan_first_id, uint clsan_id_count, __global uint *clsan_handovers");
    append(code,
           " clsan_state clsan_spare; clsan->spare = &clsan_spare; clsan->blind_spaces = %u; clsan->is_plain = %d; "
           "clsan_begin(clsan, clsan_first_id, clsan_id_count, %s);",
           blind_spaces(aliases), !reaches(kernel, is_atomic_or_copy), may_hand_over(kernel) ? "clsan_handovers" : "0");
    if (has_local_memory(kernel)) {
        append(parameters, ", CLSAN_LOCAL_SHADOW uint4 *clsan_local_shadow, uint clsan_local_size");
        append(code,
               " clsan_begin_local(clsan, clsan_local_shadow, clsan_local_size); barrier(CLSAN_LOCAL_SHADOW_FENCE);"
               " ulong clsan_local_offset = %zu;",
               declared_local_size(kernel));
    }
    EACH (parameter, kernel->parameters) {
        if (is_local_pointer(parameter)) {
            append(code,
                   " clsan_argument%1$d = clsan_in_local(clsan, clsan_argument%1$d, clsan_local_offset);"
                   " clsan_local_offset += clsan_local_room(clsan_size%1$d);",
                   parameter->parameter);
        } else if (is_pointer(parameter->node->type)) {
            append(parameters,
                   ", __global ulong *clsan_cells%1$d, __global uchar *clsan_marks%1$d, ulong clsan_offset%1$d",
                   parameter->parameter);
            append(code,
                   " clsan_argument%1$d = clsan_in_global(clsan, clsan_argument%1$d, %2$s(clsan_cells%1$d), "
                   "clsan_marks%1$d, clsan_offset%1$d);",
                   parameter->parameter, is_written(parameter, aliases) ? "" : "clsan_if_aliased");
        }
    }
}
