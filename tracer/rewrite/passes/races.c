// Two work-items must not touch the same bytes, one of them writing, unless something orders them.
#include "rewrite/emit/shadows.h"
#include "rewrite/emit/tables.h"
#include "rewrite/frontend/lanes.h"
#include "rewrite/frontend/ordering.h"
#include "rewrite/frontend/padding.h"
#include "rewrite/passes/pass.h"

enum { GRANULE = 4, MOST_GRANULES = 64 };

static size_t used_size(const struct operation *access) {
    return access->lvalue && is_vector(access->type) ? lane_count(access->type) * size_of(lane_of(access->type))
                                                     : access->size;
}

static void share(struct operation *access, size_t offset, size_t size, const char *kind, bool writes) {
    const char *spot = spot_of(SHADOW_CELLS, access, offset, size);
    if (spot)
        before_access(access, "clsan_%s_share(clsan, %s, %zu, CLSAN_%s)", check_style(), spot,
                      (place_of(access) & ~(size_t)1) + writes, kind);
}

// Only the lanes that it takes count, although the compiler may load them all.
static void note_load(struct operation *load) {
    struct lanes lanes = load->lvalue ? lanes_of(load->lvalue) : (struct lanes){0};
    for (size_t i = 0; i < lanes.count; i++)
        if ((lanes.selectors >> 4 * i & 15) * lanes.size < used_size(load))
            share(load, (lanes.selectors >> 4 * i & 15) * lanes.size, lanes.size, "PLAIN", false);
    if (!lanes.vector)
        share(load, 0, used_size(load), is_polling(load) ? "ATOMIC" : "PLAIN", false);
}

// The last bit stands for all later granules too.
static uint64_t padded_granules(CXType type) {
    const char *padding = type.kind == CXType_Record ? padding_of(type) : "";
    uint64_t granules = 0;
    for (size_t i = 0; padding[i]; i++)
        granules |= (uint64_t)(padding[i] == '1') << smaller(i / GRANULE, MOST_GRANULES - 1);
    return granules;
}

// A store to some lanes is one to the whole vector, as clang compiles it.
static void note_store(struct operation *store) {
    const char *spot = spot_of(SHADOW_CELLS, store, 0, used_size(store));
    if (!spot)
        return;
    const char *value = store->kind == OPERATION_STORE ? stored_value(store) : NULL;
    CXType type = !value ? store->type : store->lvalue ? store->lvalue->type : store->value->type;
    after_access(store, "clsan_%s_store(clsan, %s, %zu, CLSAN_PLAIN, (__private const uchar *)%s%s, %zu, %#lxul)",
                 check_style(), spot, place_of(store), value ? "&" : "", value ? value : "0",
                 value ? lane_count(type) * size_of(lane_of(type)) : 0, padded_granules(type));
}

static void note_hand_over(struct operation *access) {
    if (access->space == SPACE_PRIVATE)
        return;
    access_address(access);
    if (has_release_order(access))
        before_access(access, "clsan_fence(clsan, CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)");
    before_access(access, "clsan_%s_hand_over(clsan, %d, %d)", check_style(), access->writes, acquires(access));
}

static void note_copy(struct operation *operation) {
    const struct copy *copy = copy_parts(operation);
    for (int writes = 0; writes < 2; writes++) {
        const struct copy_side *side = writes ? &copy->to : &copy->from;
        before_access(operation, "clsan_copy_side(clsan, %s, %s, %s, %zu, CLSAN_SHARE_OF_COPY)",
                      spot_at(SHADOW_CELLS, side->space, side->address, copy->element_size, 1, side->bounds),
                      copy->count, side->stride, place_at(operation->node->start, writes));
    }
}

// Flags that are constant stay so: rusticl's compiler aborts on any others.
static void around_flags(const struct operation *operation, const char *function, const char *more) {
    long long flags;
    const char *constant =
        evaluate(operation->value, &flags) ? format_string(", CLSAN_WITH_SHADOW_FENCE(%lld)", flags) : "";
    wrap(operation->value, LAYER_ARGUMENT, format_string("(%s(clsan, (", function),
         format_string(")%s)%s)", more, constant));
}

static void note(struct operation *operation) {
    const char *name = builtin_called(operation->node);
    switch (operation->kind) {
    case OPERATION_LOAD:
        if (is_polling(operation))
            note_hand_over(operation);
        return note_load(operation);
    case OPERATION_STORE:
    case OPERATION_UPDATE:
        return note_store(operation);
    case OPERATION_ATOMIC:
        share(operation, 0, operation->size,
              strstr(name, "cmpxchg") || strstr(name, "compare") ? "COMPARING" : "ATOMIC", operation->writes);
        return note_hand_over(operation);
    case OPERATION_COPY:
        return note_copy(operation);
    case OPERATION_BARRIER:
        return *name == 's' ? around_flags(operation, "clsan_sub_group_barrier", ", get_max_sub_group_size()")
                            : around_flags(operation, "clsan_barrier", "");
    case OPERATION_FENCE:
        return strcmp(name, "read_mem_fence") == 0 ? (void)0 : around_flags(operation, "clsan_fence", "");
    case OPERATION_WAIT:
        return wrap(operation->node, LAYER_VALUE, "(", ", clsan_waited(clsan), clsan_finish_copies())");
    default:
        return;
    }
}

const struct pass races_pass = {.needs_full = true, .operation = note};
