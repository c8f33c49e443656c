#include "rewrite/frontend/lanes.h"

#include <ctype.h>

static uint64_t selector(uint64_t selectors, size_t index) {
    return selectors >> 4 * index & 15;
}

static size_t lane_named(const char *name, size_t index, size_t count) {
    if (is_one_of(name, "lo hi"))
        return index + (*name == 'h' ? count : 0);
    if (is_one_of(name, "even odd"))
        return 2 * index + (*name == 'o');
    if (tolower(*name) == 's')
        return strtoul((char[]){name[1 + index], '\0'}, NULL, 16);
    const char *letters = strchr("xyzw", name[index]) ? "xyzw" : "rgba";
    return strcspn(letters, (char[]){name[index], '\0'});
}

struct lanes lanes_of(struct node *expression) {
    expression = without_parentheses(expression);
    bool is_element = expression->kind == CXCursor_ArraySubscriptExpr && is_vector(expression->children[0]->type);
    if (!is_element && !is_swizzle(expression))
        return (struct lanes){0};
    struct node *base = expression->children[0];
    struct lanes outer = lanes_of(base), own = {.vector = outer.vector ? outer.vector : without_parentheses(base),
                                                .count = lane_count(expression->type),
                                                .size = size_of(lane_of(expression->type))};
    long long index = 0;
    if ((outer.vector && !outer.count) || (is_element && !evaluate(expression->children[1], &index)))
        own.count = 0;
    const char *name = text_between(base->end, expression->end);
    name += strspn(name, ".-> \t\r\n");
    for (size_t i = 0; i < own.count; i++) {
        size_t lane = (is_element ? (size_t)index : lane_named(name, i, own.count)) & 15;
        own.selectors |= (outer.vector ? selector(outer.selectors, lane) : lane) << 4 * i;
    }
    return own;
}

uint64_t bytes_of_lanes(struct lanes lanes) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < lanes.count; i++)
        bytes |= ((UINT64_C(1) << lanes.size) - 1) << selector(lanes.selectors, i) * lanes.size % 64;
    return bytes;
}
