// libFuzzer's entry point. replay.c calls it too, on the inputs that are kept in corpus/.
#pragma once

#include "base/common.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
