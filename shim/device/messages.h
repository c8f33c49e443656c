// Keeps the driver's complaints about clsan's own work from the program's context callback.
#pragma once

#include "base/common.h"

// Around a call that may well fail, for a driver that complains from another thread.
void messages_mute(void);
void messages_unmute(bool failed);

// Whether a message that comes now, on this thread, is likely to be about clsan's work.
bool message_is_about_own_work(void);
