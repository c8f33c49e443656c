// Where the pass `values` keeps what is unset: beside a variable in a register, and in the marks of memory.
// A taint is an expression of type clsan_taint, and NULL stands for one that is certainly clean.
#pragma once

#include "rewrite/frontend/lanes.h"
#include "rewrite/passes/pass.h"

enum { WIDEST_TAINT = 64 };

extern const struct companion taint_companion;

const char *or_clean(const char *taint);
// The bytes of a value that hold something, as bits.
uint64_t bytes_of(CXType type);
// Each lane of the result is tainted as a whole if the selected one is.
const char *taint_of_lanes(const char *taint, size_t from_size, size_t to_size, size_t count, uint64_t selectors);
// Of the result of arithmetic on the operands. With `only_if_whole`, a number that is partly set counts as set.
const char *operand_taint(const char *taint, CXType operand, CXType result, bool only_if_whole);
const char *computed(const char *operands, CXType result);
const char *in_any(const char *first, const char *second);
// An expression that reports a use of the subject.
const char *use_of(const char *taint, const struct node *subject);

// Gives the current function's variables their taints and marks, and its parameters those of the arguments.
void begin_taints(void);
// Once it has been declared. `value` is its initialiser's taint.
void taint_declared(const struct variable *variable, const char *value);

// Each of these is for a node whose operands have been visited, and returns the taint of the node's own value.
const char *taint_of_load(struct node *node);
const char *taint_store(struct node *node, const char *value);
// For +=, ++ and their like. `operand` is from operand_taint.
const char *taint_update(struct node *node, const char *operand, bool only_if_whole);
void taint_atomic(struct operation *atomic);
void taint_copy(struct operation *operation);
