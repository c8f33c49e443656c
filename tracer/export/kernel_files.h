// Finds the file that a kernel's line is in. A driver is only given text, so it is looked for below the working folder.
#pragma once

#include "trace/trace.h"

struct file_line {
    char *path; // to be freed; NULL unless there is just one such line
    unsigned number;
};

struct file_line find_kernel_line(const struct traced_kernel_line *line);
