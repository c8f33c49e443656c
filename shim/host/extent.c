#include "host/extent.h"

#include "base/linker.h"
#include "host/heap.h"
#include "host/memo.h"
#include "host/variables.h"
#include "stack/unwind.h"

#define SMALLEST_PAGE (4 * KIB)

_Atomic bool protection_may_be_lifted, heap_has_protected_pages, has_unreadable_pages;

static struct {
    void *(*region_is_poisoned)(uintptr_t start, size_t size);
    const char *(*locate_address)(uintptr_t address, char *name, size_t name_size, uintptr_t *start, size_t *size);
} asan;

void extent_find_sanitizer(void) {
    asan.locate_address = linker_find(RTLD_DEFAULT, "__asan_locate_address");
    asan.region_is_poisoned = linker_find(RTLD_DEFAULT, "__asan_region_is_poisoned");
}

static struct extent bounded(enum extent_kind kind, uintptr_t start, size_t size, uintptr_t address, const char *name) {
    return (struct extent){kind, start, size, .available = kind == EXTENT_FREED ? 0 : start + size - address,
                           .name = name};
}

bool extent_is_readable_variable(uintptr_t address) {
    // A memory checker, which takes the heap from clsan, would object to the padding in a struct.
    return heap_allocator != ALLOCATOR_UNSEEN && !has_unreadable_pages &&
           (is_on_live_stack(address) || linker_object_at((void *)address));
}

static OUT_OF_LINE bool stack_extent(uintptr_t address, struct extent *extent) {
    struct stack_object object;
    if (!stack_object_at(address, &object))
        return false;
    const struct variable *variable = &object.variable;
    *extent = (struct extent){EXTENT_STACK, variable->name ? variable->start : address,
                              variable->name ? variable->size : object.limit - address,
                              .available = object.limit - address, .name = variable->name};
    return true;
}

static bool static_extent(uintptr_t address, struct extent *extent) {
    struct module *module = module_at(address);
    struct variable variable;
    if (!module || !static_variable_at(module, address, &variable))
        return false;
    *extent = bounded(EXTENT_STATIC, variable.start, variable.size, address, variable.name);
    return true;
}

static OUT_OF_LINE bool sanitizer_extent(uintptr_t address, struct extent *extent) {
    char name[128];
    uintptr_t start = 0;
    size_t size = 0;
    const char *kind = asan.locate_address(address, name, sizeof name, &start, &size);
    if (address - start >= size)
        return false;
    if (strcmp(kind, "heap") == 0)
        *extent = bounded(asan.region_is_poisoned(start, 1) ? EXTENT_FREED : EXTENT_HEAP, start, size, address, NULL);
    else
        *extent = bounded(strcmp(kind, "stack") == 0 ? EXTENT_STACK : EXTENT_STATIC, start, size, address,
                          intern(name)->text);
    return true;
}

bool extent_at(uintptr_t address, struct extent *extent) {
    struct heap_block block;
    if (asan.region_is_poisoned)
        return sanitizer_extent(address, extent);
    if (is_on_live_stack(address) && stack_extent(address, extent))
        return true;
    if (heap_find(address, &block) && heap_confirms(&block, address)) {
        *extent = bounded(block.freed ? EXTENT_FREED : EXTENT_HEAP, block.start, block.size, address, NULL);
        return true;
    }
    return static_extent(address, extent);
}

static bool mappings_allow(const struct host_access *access, struct extent *limit) {
    struct reach reach = mappings_reach(access->address, access->size, access->writes);
    if (reach.obstacle == OBSTACLE_NONE || (reach.obstacle != OBSTACLE_UNMAPPED && protection_may_be_lifted))
        return true;
    *limit = (struct extent){EXTENT_MAPPING, access->address, reach.bytes, reach.bytes, .obstacle = reach.obstacle};
    return false;
}

// The stack's depth tells apart most of the ways to one call site.
static uint64_t layout_of(const struct host_access *access) {
    return hash_mix((uintptr_t)access->caller, (thread_stack.high - (uintptr_t)access->anchor) << 32);
}

static uint64_t memo_key(const struct host_access *access, bool is_on_stack) {
    return is_on_stack ? hash_mix(layout_of(access), access->address - (uintptr_t)access->anchor)
                       : hash_pair(access->writes, access->address);
}

// Walking the stack is slow, and a call site mostly passes the same variables each time, or parts of one array.
static bool stack_allows(const struct host_access *access, struct extent *limit) {
    static struct {
        uint64_t layout;
        uintptr_t start, end; // from the anchor
    } arrays[256];
    uint64_t key = memo_key(access, true), layout = layout_of(access);
    if (memo_allows(key, access->size))
        return true;
    __auto_type array = &arrays[layout % COUNT_OF(arrays)];
    uintptr_t offset = access->address - (uintptr_t)access->anchor;
    if (array->layout == layout && offset >= array->start && saturating_add(offset, access->size) <= array->end) {
        memo_allow(key, array->end - offset);
        return true;
    }
    bool known = stack_extent(access->address, limit);
    if (known ? access->size > limit->available : !mappings_allow(access, limit))
        return false;
    memo_allow(key, known ? limit->available : access->size);
    if (known && limit->available > access->size)
        *array = (__typeof__(*array)){layout, limit->start - (uintptr_t)access->anchor, offset + limit->available};
    return true;
}

static bool static_allows(const struct host_access *access, struct extent *limit) {
    if ((static_extent(access->address, limit) && access->size > limit->available) || !mappings_allow(access, limit))
        return false;
    memo_allow(memo_key(access, false), access->size);
    return true;
}

static bool heap_allows(const struct host_access *access, const struct heap_block *block, struct extent *limit) {
    *limit = bounded(block->freed ? EXTENT_FREED : EXTENT_HEAP, block->start, block->size, access->address, NULL);
    if (access->size <= limit->available)
        return !heap_has_protected_pages || mappings_allow(access, limit);
    if (heap_confirms(block, access->address))
        return false;
    // A large block's pages go back to the kernel when it is freed.
    struct extent as_block = *limit;
    mappings_forget(access->address, access->size);
    if (mappings_allow(access, limit))
        return true;
    if (block->freed && !limit->available && limit->obstacle == OBSTACLE_UNMAPPED)
        *limit = as_block;
    return false;
}

bool extent_allows(const struct host_access *access, struct extent *limit) {
    struct heap_block block;
    if (!access->size)
        return true;
    if (UNLIKELY(asan.region_is_poisoned)) {
        bool poisoned = access->size > INT64_MAX / 2 || asan.region_is_poisoned(access->address, access->size);
        if (poisoned && sanitizer_extent(access->address, limit) && access->size > limit->available)
            return false;
        return mappings_allow(access, limit);
    }
    if (is_on_live_stack(access->address))
        return stack_allows(access, limit);
    if (linker_object_at((void *)access->address))
        return static_allows(access, limit);
    return heap_find(access->address, &block) ? heap_allows(access, &block, limit) : mappings_allow(access, limit);
}

bool extent_is_known_to_allow(const struct host_access *access) {
    struct heap_block block;
    if (is_on_live_stack(access->address))
        return memo_allows(memo_key(access, true), access->size);
    if (linker_object_at((void *)access->address))
        return memo_allows(memo_key(access, false), access->size);
    return !heap_has_protected_pages && heap_find(access->address, &block) && !block.freed &&
           access->size <= block.start + block.size - access->address;
}

bool extent_allows_string(struct host_access *access, struct extent *limit) {
    const char *string = (const char *)access->address;
    struct heap_block block;
    bool in_block = !linker_object_at(string) && heap_find(access->address, &block) && !block.freed;
    size_t inside = in_block ? block.start + block.size - access->address : 0;
    access->size = inside ? strnlen(string, inside) : 0;
    if (access->size < inside || (in_block && heap_confirms(&block, access->address))) {
        access->size++;
        return extent_allows(access, limit);
    }
    // Elsewhere, search each page that can be read. AddressSanitizer's strnlen would stop the program at a redzone.
    for (access->size = 0;;) {
        uintptr_t at = access->address + access->size;
        struct host_access page = {.address = at, .size = SMALLEST_PAGE - at % SMALLEST_PAGE};
        size_t length = 0;
        if (is_on_live_stack(at) || mappings_allow(&page, limit))
            while (length < page.size && ((const volatile char *)at)[length])
                length++;
        access->size += length;
        if (length < page.size) {
            access->size++;
            return extent_allows(access, limit);
        }
    }
}

void add_extent(struct text *text, const struct extent *extent) {
    static const char *const obstacles[] = {[OBSTACLE_UNMAPPED] = "unmapped memory",
                                            [OBSTACLE_NO_ACCESS] = "protected memory (PROT_NONE)",
                                            [OBSTACLE_READ_ONLY] = "read-only memory"};
    switch (extent->kind) {
    case EXTENT_HEAP:
        return text_add(text, "a %zu-byte heap block", extent->size);
    case EXTENT_FREED:
        return text_add(text, "a freed %zu-byte heap block", extent->size);
    case EXTENT_SHARED:
        return text_add(text, "a %zu-byte shared allocation", extent->size);
    case EXTENT_STATIC:
        return text_add(text, "the %zu-byte static variable %s", extent->size, extent->name);
    case EXTENT_STACK:
        if (extent->name)
            return text_add(text, "the %zu-byte stack variable %s", extent->size, extent->name);
        return text_add(text, "a stack object of at most %zu bytes", extent->size);
    case EXTENT_MAPPING:
        if (extent->size)
            text_add(text, "a range that after %zu bytes runs into ", extent->size);
        return text_add(text, "%s", obstacles[extent->obstacle]);
    }
}
