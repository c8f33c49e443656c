// Recognises host addresses in data that is meant for a device.
#pragma once

#include "base/common.h"

// How many words from the start each point to a live heap block, the stack or a static variable.
// The memory must be readable.
size_t count_leading_pointers(uintptr_t start, size_t size);

// Whether any of the first few words is the address of a live heap block. Cheap enough for every upload.
bool holds_host_pointers(uintptr_t start, size_t size);
