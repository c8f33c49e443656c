// Each access must lie in the object that its pointer came from, and be aligned.
#include "rewrite/emit/tables.h"
#include "rewrite/passes/deferral.h"

static void check_access(struct operation *access) {
    const char *bounds = access->is_fixed || !access->size ? NULL : access_bounds(access);
    if (!bounds)
        return;
    sink_must_hold(access->space, larger(access->size, access->stride), access->alignment);
    before_access(access, "%1$s = %2$s%1$s, %3$zu, %4$zu, %5$s, %6$zu)", access_address(access),
                  call_to_check(space_name(access->space), access), access->size, access->alignment, bounds,
                  place_of(access));
}

// It copies nothing if either side is too short.
static void check_copy(struct operation *operation) {
    const struct copy *copy = copy_parts(operation);
    for (int writes = 0; writes < 2; writes++) {
        const struct copy_side *side = writes ? &copy->to : &copy->from;
        before_access(operation,
                      "%1$s = clsan_copyable(clsan, clsan_address_%2$s(%3$s), %1$s, %4$s, %5$s, %6$s, %7$zu)",
                      copy->count, space_name(side->space), side->address, side->stride, copy->element_size,
                      side->bounds, place_at(operation->node->start, writes));
    }
}

static void check(struct operation *operation) {
    if (is_access(operation))
        check_access(operation);
    else if (operation->kind == OPERATION_COPY)
        check_copy(operation);
}

const struct pass bounds_pass = {.operation = check};
