// What commands do to memory objects: their maps, and their recent accesses.
#pragma once

#include "model/commands.h"

struct mapping {
    struct link link;
    struct interval by_place, by_pointer; // neither is empty
    struct object *memory;                // the object that was mapped, which may be a view of the root
    void *pointer;
    uint64_t start, end; // in the root
    bool writes;
    bool is_gated; // it waits for a user event, so it may not be in force yet
    struct site *site;
    struct host_use *use;
};

// Since OpenCL 2.1 such a launch succeeds. It runs no work-item, and so touches nothing.
static inline bool work_is_empty(const struct work *work) {
    return !work->global[0] || !work->global[1] || !work->global[2];
}

// Notes what a command that has just been enqueued does to memory.
void memory_note_command(const struct call *call, struct command *command);

// In the coordinates of the argument's own object, which must be memory.
struct access argument_access(struct command *command, const struct kernel *kernel, size_t index);

void memory_forget_accesses(struct object *root);
void memory_forget_mappings(const struct object *memory);

struct mapping *memory_find_mapping(const struct object *memory, const void *pointer);
// A command on this root that the host has not waited for, or NULL.
struct command *memory_pending_command(const struct object *root);
// The driver has shown that it is done with the object.
void memory_await_commands(struct object *memory);

// Images over buffers have coordinates of their own, which say nothing about the root's bytes.
static inline bool memory_shares_coordinates(const struct object *memory) {
    return memory->kind != OBJECT_IMAGE || memory->memory.root == memory;
}
