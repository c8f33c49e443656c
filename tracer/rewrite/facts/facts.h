// The rows of the reply `facts`.
#pragma once

// The E rows, from the joined units.
const char *extension_rows(void);
// The K and P rows, from the program that has been read.
const char *kernel_rows(void);
