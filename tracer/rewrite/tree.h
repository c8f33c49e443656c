// libclang's view of the expanded source, as plain nodes, and the questions that its interface leaves open.
#pragma once

#include "preprocess.h"
#include "tools/instrument/protocol.h"

#include <clang-c/Index.h>

// In clang's numbering.
enum space { SPACE_GLOBAL = 1, SPACE_LOCAL, SPACE_CONSTANT, SPACE_PRIVATE, SPACE_GENERIC, SPACES };

struct node {
    enum CXCursorKind kind;
    CXCursor cursor;
    CXType type; // canonical
    size_t start, end;
    struct node **children; // an stb array

    // Marks for accesses.c, which are set before it gets here.
    bool is_checked;         // this lvalue
    bool pointee_is_checked; // what this pointer points to
    enum action action;
    bool may_diverge;           // this statement
    bool may_be_left_unevenly;  // this loop, by a jump
    const char *before, *after; // what is to stand around this condition
};

extern struct expanded source;

// Parses `source`, and returns an stb array of its declarations. Declines if there is an error.
struct node **parse_source(long version, bool has_generic_space);

const char *name_of(CXCursor cursor);
// Where a declaration's name is, which serves as its identity.
size_t position_of(CXCursor cursor);
bool is_kernel(const struct node *function);

// libclang gives a parameter that was declared as an array its declared type, so arrays count as pointers.
bool is_pointer(CXType type);
CXType pointee_of(CXType type);
bool is_true_array(const struct node *node);
bool is_vector(CXType type);
// Of an object of this type.
enum space space_of(CXType type);
// Of what a pointer points to, or of an array.
enum space pointee_space(CXType type);
const char *space_name(enum space space);

bool is_implicit_conversion(const struct node *node);
bool is_swizzle(const struct node *node);
bool is_prefix(const struct node *node, const char *operator_text);
bool is_assignment(const struct node *node);
bool is_loop(const struct node *node);
// What an assignment, an increment or a decrement changes, or NULL for any other node.
struct node *stores_to(const struct node *node);
// Or a decrement, of either kind.
bool is_increment(const struct node *node);
// Without the parentheses and the implicit conversions between pointers around it.
struct node *bare(struct node *node);
// The first character at or after an offset that is not blank.
size_t skip_blanks(size_t offset);
