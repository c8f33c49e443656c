// Among barriers a check may not branch, and recording at each access is dear. So a loop's checks record after it.
#pragma once

#include "rewrite/passes/pass.h"

// The start of a call to a device function that has a form `defer`: "clsan_steer_NAME(clsan, ".
const char *call_to_check(const char *name, const struct operation *access);
