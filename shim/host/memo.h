// Remembers how many bytes were found to be allowed at a place. It may forget, and can be read without the lock.
#pragma once

#include "base/common.h"

bool memo_allows(uint64_t key, size_t size);
void memo_allow(uint64_t key, size_t size);
