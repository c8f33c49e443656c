#pragma once

#include <string.h>
#include <sys/stat.h>

// Makes the folders that a file is to be in. A failure shows when the file is opened.
static inline void make_folders_for(char *path, mode_t mode) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, mode);
        *slash = '/';
    }
}
