// A treap ordered by start and then by node address, whose priorities are hashes of the node addresses.
#include "base/intervals.h"

#include "base/hash.h"

static bool comes_after(const struct interval *a, const struct interval *b) {
    return a->start != b->start ? a->start > b->start : (uintptr_t)a > (uintptr_t)b;
}

static bool outranks(const struct interval *a, const struct interval *b) {
    return hash_mix(hash_mix(0, (uintptr_t)a), 0) > hash_mix(hash_mix(0, (uintptr_t)b), 0);
}

static struct interval *refreshed(struct interval *node) {
    node->furthest_end = node->end;
    for (int side = 0; side < 2; side++)
        if (node->children[side])
            node->furthest_end = larger(node->furthest_end, node->children[side]->furthest_end);
    return node;
}

static struct interval *inserted(struct interval *node, struct interval *added) {
    if (!node)
        return refreshed(added);
    int side = comes_after(added, node);
    struct interval *child = node->children[side] = inserted(node->children[side], added);
    if (!outranks(child, node))
        return refreshed(node);
    node->children[side] = child->children[!side];
    child->children[!side] = refreshed(node);
    return refreshed(child);
}

static struct interval *joined(struct interval *left, struct interval *right) {
    if (!left || !right)
        return left ? left : right;
    if (outranks(left, right)) {
        left->children[1] = joined(left->children[1], right);
        return refreshed(left);
    }
    right->children[0] = joined(left, right->children[0]);
    return refreshed(right);
}

static struct interval *removed(struct interval *node, const struct interval *gone) {
    if (!node)
        return NULL;
    if (node == gone)
        return joined(node->children[0], node->children[1]);
    int side = comes_after(gone, node);
    node->children[side] = removed(node->children[side], gone);
    return refreshed(node);
}

static struct interval *first_overlap(struct interval *node, uintptr_t start, uintptr_t end,
                                      const struct interval *previous) {
    for (; node && node->furthest_end > start; node = node->children[1]) {
        if (previous && !comes_after(node, previous))
            continue;
        struct interval *found = first_overlap(node->children[0], start, end, previous);
        if (found || node->start >= end)
            return found;
        if (node->end > start)
            return node;
    }
    return NULL;
}

void intervals_insert(struct intervals *set, struct interval *interval) {
    interval->children[0] = interval->children[1] = NULL;
    set->root = inserted(set->root, interval);
}

void intervals_remove(struct intervals *set, struct interval *interval) {
    set->root = removed(set->root, interval);
}

OUT_OF_LINE struct interval *intervals_next(const struct intervals *set, uintptr_t start, uintptr_t end,
                                            const struct interval *previous) {
    return first_overlap(set->root, start, end, previous);
}
