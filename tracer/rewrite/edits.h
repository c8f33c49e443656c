// Changes to the source. Those at one offset apply in the order in which they were made.
#pragma once

#include "tree.h"

#include <stdio.h>

struct edit {
    size_t offset, removed;
    const char *text;
    const char *unevaluated; // what stands for it inside sizeof and __typeof__, where only the types matter
    size_t sequence;
};

// An edit that changes nothing until it is filled in, which may be after those inside it have been made.
struct edit *reserve_edit(size_t offset);
struct edit *insert(size_t offset, const char *format, ...) PRINTF_LIKE(2);
// A node's text for sizeof and __typeof__. `opening` is an edit that was made before any inside the node.
const char *unevaluated_text(const struct node *node, const struct edit *opening);
void write_edited(FILE *out);
