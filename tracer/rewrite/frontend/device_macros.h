// The macros that the device's compiler predefines. They are found out by a probe, which is written here and which the
// library runs, or else guessed from what the device says of itself.
#pragma once

#include "rewrite/frontend/build_options.h"

#include <stdbool.h>

// Starts afresh, with those answers that were given under these options.
void device_macros_load(const char *answers, const struct build_options *options);

// Each notes names that the source's conditionals depend on.
void device_macros_want_from_source(const char *source);
void device_macros_want_from_warnings(const char *warnings);
// Wants each name in the text, and declines if the device defines one.
void device_macros_rule_out(const char *text);

// An stb array of the names that are wanted and have no answer yet.
const char **device_macros_lacking(void);
const char *device_macros_probe(void);
// `value` is NULL if it is not defined. One that is only assumed may be tested, but not used as a number.
void device_macros_answer(const char *name, const char *value, bool is_assumed);

// Adds the flags that make the preprocessor choose as the device's would, to an stb array.
void device_macros_add_flags(const char ***flags);
// 0 if it is not defined as a number.
long device_macro_number(const char *name);
