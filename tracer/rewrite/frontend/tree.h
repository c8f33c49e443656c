// libclang's view of the source, as plain nodes.
#pragma once

#include "rewrite/frontend/source.h"
#include "rewrite/frontend/types.h"
#include "rewrite/support.h"

struct node {
    enum CXCursorKind kind;
    CXCursor cursor;
    CXType type; // canonical
    size_t start, end;
    unsigned depth;
    struct node *parent, **children; // an stb array
    char symbol[4];                  // of an operator
    bool is_reinterpretation;        // as_TYPE(its child)

    struct operation *operation; // that it performs, from operations.h
    bool may_diverge;            // this statement, from uniformity.h
    bool may_be_left_unevenly;   // this loop, by a jump
};

// Parses the joined units, and returns an stb array of their declarations. Declines if there is an error.
struct node **parse_units(struct unit **units, int address_bits);

// An stb array of what clang has said about unset variables and formats.
extern struct compiler_warning {
    size_t offset;
    const char *message;
} * *compiler_warnings;

const char *name_of(CXCursor cursor);
// Where a declaration's name is, which serves as its identity. SIZE_MAX for one of OpenCL's own.
size_t position_of(CXCursor cursor);
const char *text_of(const struct node *node);
// An integer constant's value.
bool evaluate(const struct node *node, long long *value);

bool is_implicit_conversion(const struct node *node);
bool is_swizzle(const struct node *node);
bool is_true_array(const struct node *node);
// `symbols` are separated by spaces.
bool is_unary(const struct node *node, const char *symbols);
bool is_binary(const struct node *node, const char *symbols);
// What an assignment, an increment or a decrement changes, or NULL for any other node.
struct node *stores_to(const struct node *node);
// A variable's, or NULL.
struct node *initialiser_of(const struct node *declaration);

// Whether nothing takes an expression's value.
bool is_discarded(const struct node *node);

struct node *without_parentheses(struct node *node);
// Without those and the implicit conversions.
struct node *bare(struct node *node);

// libclang leaves out the parts of a `for` that are missing. NULL stands for those here.
struct loop {
    struct node *start, *condition, *step, *body;
};

bool is_loop(const struct node *node);
struct loop loop_parts(const struct node *statement);

// Whether the test holds for the node or for any inside it.
bool contains(const struct node *node, bool (*test)(const struct node *node));
