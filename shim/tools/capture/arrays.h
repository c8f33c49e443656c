// Memory arguments as .npy files. The driver reads straight into the file, whose name ends in .part until it has.
#pragma once

#include "device/views.h"
#include "tools/capture/folders.h"

struct array_file;

// NULL if it cannot be made.
struct array_file *array_file_new(struct folder *folder, const char *name, const struct view *view,
                                  const struct work *work);
// Each takes it over, and accepts NULL.
void array_file_fill(struct array_file *file, const struct view *view, struct escort *escort);
void array_file_drop(struct array_file *file);

// Finishes those that have been filled. With a deadline, any others of that context, or for NULL of any, are given up.
void array_files_collect(uint64_t deadline_ns, const struct object *context);
void array_files_after_fork(void);
