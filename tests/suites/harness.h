// Runs commands for the tests. Each test has its own process and its own empty working folder, and one runs on each
// core. In a command, $BUILD and $ROOT are the build folder and the checkout, $LIB is the library, and `clsan` and the
// programs of tests/programs are on the PATH.
#pragma once

#include "base/common.h"

#include <check.h>
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REFERENCE_DRIVER "/etc/OpenCL/vendors/pocl.icd"
#define PRELOAD "LD_PRELOAD=$LIB "
#define FAULTY "$BUILD/tests/faulty/"
#define FIXED "$BUILD/tests/fixed/"

struct result {
    int status; // as a shell gives it: 128 more than the signal that ended it
    const char *out, *err;
};

struct result shell(const char *format, ...) PRINTF_LIKE(1);
const char *read_file(const char *path);
const char *formatted(const char *format, ...) PRINTF_LIKE(1);

// Extended regular expressions that ignore case, in which . also matches a line break.
bool matches(const char *text, const char *pattern);
// The ids of the findings in some output, in order and separated by spaces.
const char *rules_in(const char *output);

// Check limits the length of a message.
#define ASSERT_MATCHES(text, pattern) \
    ck_assert_msg(matches(text, pattern), "no match for /%s/ in:\n%.3000s", pattern, text)
#define ASSERT_STATUS(result, expected) \
    ck_assert_msg((result).status == (expected), "status %d, not %d:\n%.1500s\n%.1500s", (result).status, expected, \
                  (result).out, (result).err)

void assert_same_output(const char *bare, const char *with_clsan);

// Every trace in the working folder, exported as JSON lines and parsed into an array.
json_t *exported_lines(void);
const char *string_at(const json_t *object, const char *key);
// How many calls of a function there are, and how many of those have device times.
size_t count_calls(const json_t *lines, const char *function);
size_t count_timed(const json_t *lines, const char *function);

// The status of a program that the device cannot run.
enum { SKIPPED = 77 };

// A test case, with the fixture and the time limit, for one test or for one index of a loop test.
void add_test(Suite *suite, const char *name, const TTest *test, int index);
#define ADD(suite, test) add_test(suite, (test)->name, test, 0)
#define ADD_EACH(suite, test, table) \
    for (size_t i_ = 0; i_ < COUNT_OF(table); i_++) \
    add_test(suite, (test)->name, test, (int)i_)

// A command, its status, and patterns for its output and its errors. A NULL pattern matches anything.
struct expectation {
    const char *command;
    int status;
    const char *out, *err;
};

// Adds a test for each row, named after the table and the row's index.
void add_expectations(Suite *suite, const char *name, const struct expectation *table, size_t count);
#define EXPECT_EACH(suite, table) add_expectations(suite, #table, table, COUNT_OF(table))

// Defines the function that fills a suite, and has main run it.
#define SUITE(name) \
    static void fill_##name(Suite *suite); \
    static __attribute__((constructor)) void register_##name(void) { \
        register_suite(#name, fill_##name); \
    } \
    static void fill_##name(Suite *suite)
void register_suite(const char *name, void (*fill)(Suite *suite));
