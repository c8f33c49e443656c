// Changes to the source. They nest as their nodes do, in whatever order they are made.
#pragma once

#include "rewrite/frontend/tree.h"

// From the inside out, for those around one node. Within a layer, a later one goes around an earlier one.
enum layer {
    LAYER_PLACE,    // it may be an lvalue, and stays one
    LAYER_VALUE,    // it stays an expression of the same type
    LAYER_ARGUMENT, // it may reach over the commas of a call
};

void wrap(const struct node *node, enum layer layer, const char *before, const char *after);
// For a node that has no edits inside.
void replace(const struct node *node, const char *text);
// Between the wraps that end at the offset and those that start there.
void splice(size_t offset, size_t removed, const char *text);

// The text between two offsets, with its edits.
const char *edited_text(size_t start, size_t end);
