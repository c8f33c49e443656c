#include "host/types.h"

#include "base/arena.h"
#include "host/numpy.h"
#include "stack/python.h"

// One line may well upload several arrays in turn.
enum { MOST_LOOKS = 4 };

struct search {
    uintptr_t address;
    size_t size;
    struct host_data found;
    bool is_ambiguous;
};

static const struct data_type *part_of(const struct data_type *type, size_t offset, size_t size) {
    offset %= type->size;
    if (!offset && size >= type->size)
        return type;
    for (const struct member *member = type->members; member < type->members + type->count; member++)
        if (member->scalar != SCALAR_NONE && offset >= member->offset &&
            offset + size <= member->offset + member->width * member->count)
            return number_type(scalar_name(member->scalar, member->width), member->scalar, member->width, 1);
    return NULL;
}

static bool agree(const struct data_type *a, const struct data_type *b) {
    return a == b || (!a->is_struct && !b->is_struct && a->members->width == b->members->width &&
                      a->members->scalar == b->members->scalar);
}

static void take_variable(void *data, const struct variable *variable, bool points) {
    struct search *search = data;
    const struct data_type *whole = data_type_from(variable->type);
    const struct data_type *type =
        whole && whole->size ? part_of(whole, points ? 0 : search->address - variable->start, search->size) : NULL;
    if (!type)
        return;
    search->is_ambiguous |= search->found.type && !agree(type, search->found.type);
    if (!search->found.is_certain)
        search->found = (struct host_data){type, variable->name, !points};
}

struct host_data host_data_at(uintptr_t address, size_t size, const void *caller) {
    struct search search = {.address = address, .size = size};
    if (python_is_present())
        numpy_objects_at(address, take_variable, &search);
    else
        variables_at(address, caller, take_variable, &search);
    return search.is_ambiguous ? (struct host_data){0} : search.found;
}

struct looks {
    struct table_entry entry;
    unsigned count;
};

struct host_data host_data_at_first(uint64_t key, uintptr_t address, size_t size, const void *caller) {
    static struct table all_looks;
    struct looks *looks = (struct looks *)table_find(&all_looks, key);
    if (looks && looks->count == MOST_LOOKS)
        return (struct host_data){0};
    if (!looks) {
        looks = arena_allocate(sizeof *looks);
        looks->entry.key = key;
        table_insert(&all_looks, &looks->entry);
    }
    looks->count++;
    return host_data_at(address, size, caller);
}
