// The timeout option.
#pragma once

// Starts the thread that ends the process when its time is up. The lock must not be held.
void watchdog_start(void);
