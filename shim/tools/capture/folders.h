// The folders of dumps and captures, which only their owner can read. Nothing is ever overwritten.
#pragma once

#include "base/file_names.h"

struct folder {
    unsigned users;
    uint64_t bytes;
    bool is_removed;
    char path[];
};

// STEM.ENDING beside the trace, or if that is taken STEM.2.ENDING and so on. NULL once writing has stopped.
struct folder *folder_new(const char *stem, const char *ending);
void folder_let_go(struct folder *folder);
void folder_remove(struct folder *folder);

// A file of `size` bytes that starts with the text. With `mapping`, it is mapped there. A failure gets a notice, and
// stops all writing.
bool folder_add(struct folder *folder, const char *name, const char *text, size_t length, size_t size, void **mapping);
void folder_rename(const struct folder *folder, const char *from, const char *to);
