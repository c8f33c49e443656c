// Asks the driver how far the commands have got, in a process that is being ended from outside.
#pragma once

// The lock must be frozen. It gives up after half a second, since the driver's own locks may be held for good.
void ask_last_questions(void);
