// A launch's memory argument as an array of numbers.
#pragma once

#include "device/escort.h"
#include "model/kernels.h"

struct view {
    struct object *memory;
    uint64_t start, size;         // bytes of the root; for an image, of its packed pixels
    const struct data_type *type; // NULL for an image, or if it is not known
    enum scalar scalar;           // SCALAR_NONE for a struct of several kinds of number
    size_t width, lanes;          // of one number, and how many an element has room for
    uint64_t filled_lanes;        // as bits: those that are no padding. Beyond 64 lanes, all are filled.
};

// Returns false unless the argument is a buffer, an image of known shape, or in a shared allocation.
bool view_of(const struct kernel *kernel, size_t index, struct view *view);
// Makes it a part of the root that holds it and the other.
void view_widen(struct view *view, const struct view *other);

// Where a command can read the bytes.
struct source {
    cl_mem buffer;
    size_t offset;
    const char *shared; // if there is no buffer
    cl_mem copy;        // to be released once the commands that read it have been enqueued
};

// An image is first copied to a buffer.
struct source view_source(const struct view *view, struct escort *escort);
