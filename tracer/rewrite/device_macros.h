// The macros that the device's compiler predefines. The library finds them out by running a probe that is written here.
#pragma once

#include "build_options.h"

#include <stdbool.h>
#include <stdio.h>

// Takes those answers that were given under these options.
void device_macros_load(char *answers, const struct build_options *options);

// Each notes names that the source's conditionals depend on.
void device_macros_want_from_source(const char *source);
void device_macros_want_from_warnings(const char *warnings);

// Whether any name that is wanted has no answer yet.
// Wants each name in the text, and declines if the device defines one.
void device_macros_rule_out(const char *text);
bool device_macros_are_lacking(void);
void device_macros_write_probe(FILE *out);

// Adds the flags that make the preprocessor choose as the device's would, to an stb array.
void device_macros_add_flags(const char ***flags);
// 0 if it is not defined as a number.
long device_macro_number(const char *name);
