// The trace's place on the disk: its name, the way to it, and how large it may grow.
// No descriptor stays open, because programs close or count them. Functions that return an int return an errno.
#pragma once

#include "record/format.h"

typedef int file_work(int file, void *argument);

// Both open the file for as long as `work` takes, even in a process that has no descriptor to spare.
int disk_create_file(file_work *work, void *argument);
int disk_reopen_file(file_work *work, void *argument);

const char *disk_file_path(void);
size_t disk_file_size(void);

// Lengthens the file to `wanted` bytes, or to as many whole blocks as its share of the disk allows, if that is at least
// `needed`. The space is taken at once, since a store to a mapping with no disk behind it is a SIGBUS.
int disk_extend_file(int file, size_t needed, size_t wanted);
int disk_trim_file(int file, size_t size);
