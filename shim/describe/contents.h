// The type of what a buffer holds, and whether two types can mean the same bytes.
#pragma once

#include "finding/finding.h"
#include "host/types.h"
#include "model/attachments.h"
#include "model/kernels.h"

// What a sample of some bytes looks like.
struct appearance {
    bool is_blank;
    bool is_floating;
    uint8_t width; // 0 if it looks like nothing
};

struct appearance appearance_of(uintptr_t address, size_t size);
// Whether a type that is only declared is borne out.
bool appearance_bears_out(struct appearance appearance, const struct data_type *type, bool is_certain);

// Of a root; tools/types/ keeps it.
struct contents {
    struct attachment attachment;
    struct upload {
        struct host_data data;
        uint64_t start, size;
        struct site *site;
        bool is_borne_out, is_current;
    } upload;
    struct store {
        const struct data_type *type; // NULL if the last write was no kernel's, or is of no known type
        const struct interned *kernel, *parameter;
        unsigned uses;
        uint64_t start, items;
        struct site *site;
    } store;
    bool is_diagnosed;
};

extern const struct attachment_kind contents_kind;

// How a kernel uses some of the host's bytes.
struct kernel_view {
    const struct data_type *type;
    unsigned uses; // enum parameter_use
    uint64_t items;
};

struct kernel_view view_through(const struct signature *signature, size_t index, uint64_t items);
// Only where that cannot well be meant. `size` is that of the host's data.
bool types_disagree(const struct data_type *host, uint64_t size, struct kernel_view view);
// The layouts side by side, if they are structs, and the remedy.
void finding_note_types(struct finding *finding, const struct data_type *host, const struct data_type *device);
// For an overrun: says so if the buffer was sized for a smaller type. Returns whether it was.
bool finding_note_smaller_type(struct finding *finding, const struct object *memory,
                               const struct kernel_parameter *parameter);
