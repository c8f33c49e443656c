#pragma once

#include "base/output.h"

#include <fcntl.h>
#include <unistd.h>

struct kernel_setting {
    char text[32];
};

// The start of a file in /proc or /sys, to be used in place. It is empty if the file cannot be read.
static inline struct kernel_setting kernel_setting(const char *path) {
    UNCANCELLABLE_SCOPE;
    struct kernel_setting setting = {""};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return setting;
    if (read(file, setting.text, sizeof setting.text - 1) < 0)
        setting.text[0] = '\0';
    close(file);
    return setting;
}
