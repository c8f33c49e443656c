// The questions about types that libclang leaves open. Each takes a canonical type.
#pragma once

#include <clang-c/Index.h>
#include <stdbool.h>
#include <stddef.h>

// In clang's numbering.
enum space { SPACE_GLOBAL = 1, SPACE_LOCAL, SPACE_CONSTANT, SPACE_PRIVATE, SPACE_GENERIC, SPACES };

bool is_array(CXType type);
// libclang gives a parameter that was declared as an array its declared type, so arrays count as pointers.
bool is_pointer(CXType type);
CXType pointee_of(CXType type);
bool is_vector(CXType type);
bool is_image(CXType type);
bool is_floating(CXType type); // or a vector of such
bool holds_pointers(CXType type);

// 0 if it has none.
size_t size_of(CXType type);
// A scalar is its own one lane.
CXType lane_of(CXType type);
size_t lane_count(CXType type);
// "uint4", without qualifiers. NULL unless it is a number or a vector.
const char *number_type_name(CXType type);

// Of an object of this type.
enum space space_of(CXType type);
// Of what a pointer points to, or of an array.
enum space pointee_space(CXType type);
const char *space_name(enum space space);
