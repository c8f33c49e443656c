// The one lock, which covers the arena, the model, findings and the trace. A thread may take it repeatedly.
// It is never held across a call to the driver or the dynamic linker: both call back with locks of their own.
#pragma once

#include "base/common.h"

void lock(void);
void unlock(void);
bool lock_is_mine(void);

// For signal handlers. The holder may never come back, so after a while this goes ahead without it.
void lock_in_emergency(void);

// Lets go completely, and returns what lock_resume needs to undo that.
unsigned lock_suspend(void);
void lock_resume(unsigned depth);
