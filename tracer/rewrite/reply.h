// Ends the rewriter with a reply that says why there is no checked program.
#pragma once

#include "base/common.h"

void decline(const char *format, ...) PRINTF_LIKE(1) __attribute__((noreturn));
