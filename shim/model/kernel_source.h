// What a kernel's source shows that it does through a pointer parameter. The reading is shallow and modest:
// anything that it does not fully understand, such as a macro or a pointer passed along, yields no claim.
// It is done only once a check has a suspicion.
#pragma once

#include "model/kernels.h"

// In increasing order of knowledge. A work-item's id is get_global_id(0), or get_local_id(0) for local memory.
enum touch {
    TOUCH_NOT_SHOWN,  // not at all, or only under some condition
    TOUCH_SOMEWHERE,  // at an index that is not understood, or in a loop
    TOUCH_FIRST_ITEM, // at its id, below some bound
    TOUCH_EVERY_ITEM, // at its id, by every work-item
};

struct parameter_use {
    enum touch reads, writes;
    bool always_reads, always_writes; // under no condition and in no loop, at whatever index
    bool may_overwrite;               // it may store without having read
    bool holds_pointers;              // what it points to has pointers in it
};

struct parameter_use parameter_use(const struct object *kernel, size_t index);
