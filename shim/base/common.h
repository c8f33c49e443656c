#pragma once

#include "processor/processor.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CLSAN_VERSION "0.2.0"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define EXPORTED __attribute__((visibility("default")))
// For a small part of the path of every call: all that it calls is inlined, except what is out of line.
#define FLATTENED __attribute__((flatten))
// A step of that path that asks what kind of call it is. It is inlined, at link time, into each copy that
// entry/intercept.c makes of the path, where its `row` is a constant and most of its questions go away.
#define STAGE inline __attribute__((always_inline))
// For what few calls need, so that the others do not pay for its registers and its stack.
#define OUT_OF_LINE __attribute__((noinline))
#define COLD __attribute__((noinline, cold))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
// The default model may call malloc on first use, which the malloc hooks and signal handlers cannot afford.
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define CACHE_LINE 64
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

static inline uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

// The same without a division, for a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & -alignment;
}

// Sizes come from the program and may be anything, so arithmetic on them sticks at the maximum.
static inline uint64_t saturating_add(uint64_t a, uint64_t b) {
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t saturating_multiply(uint64_t a, uint64_t b) {
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

// For a constant multiple of 8 bytes. gcc makes a string instruction of such a memset, which is slow to start.
static inline void zero_small(void *bytes, size_t size) {
    typedef uint64_t pair __attribute__((vector_size(16), aligned(8)));
#pragma GCC unroll 32
    for (size_t at = 0; at < size; at += sizeof(pair))
        *(volatile pair *)((char *)bytes + smaller(at, size - sizeof(pair))) = (pair){0};
}

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

// A file of the checkout, as a string.
#define EMBEDDED_TEXT(name, path) \
    extern const char name[]; \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ": .incbin \"" path \
            "\"\n.byte 0\n.popsection")
