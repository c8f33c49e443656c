// How far the memory at a host address reaches. What cannot be known is let through. The caller holds the lock.
#pragma once

#include "base/text.h"
#include "host/mappings.h"

enum extent_kind { EXTENT_HEAP, EXTENT_FREED, EXTENT_STACK, EXTENT_STATIC, EXTENT_SHARED, EXTENT_MAPPING };

struct extent {
    enum extent_kind kind;
    uintptr_t start;
    size_t size;
    size_t available;       // from the address that was asked about
    const char *name;       // of a variable, if known
    enum obstacle obstacle; // what ends a mapping
};

// Uses the dynamic linker, so the lock must not be held.
void extent_find_sanitizer(void);

// Set while the program has a SIGSEGV handler, with which it may open protected pages as they are touched.
extern _Atomic bool protection_may_be_lifted;
// Set once the program has protected pages of a heap block.
extern _Atomic bool heap_has_protected_pages;
// Set once it has made any page unreadable.
extern _Atomic bool has_unreadable_pages;

// For an address that was readable before: whether it is static or on this thread's stack, and can be read in place.
bool extent_is_readable_variable(uintptr_t address);

struct host_access {
    uintptr_t address;
    size_t size;
    bool writes, is_string;
    const void *caller, *anchor; // of the OpenCL call; together they stand for the layout of the stack
};

// If the access is certainly out of bounds, returns false and says what it runs out of.
bool extent_allows(const struct host_access *access, struct extent *limit);
// A quick yes, or no answer. Needs no lock.
bool extent_is_known_to_allow(const struct host_access *access);
// Likewise for a string, whose length is put in the access, with the terminator.
bool extent_allows_string(struct host_access *access, struct extent *limit);

// The heap block or variable at an address, if there is one.
bool extent_at(uintptr_t address, struct extent *extent);

// "a 2400-byte heap block"
void add_extent(struct text *text, const struct extent *extent);
