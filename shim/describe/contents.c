#include "describe/contents.h"

const struct attachment_kind contents_kind = {sizeof(struct contents)};

struct kernel_view view_through(const struct signature *signature, size_t index, uint64_t items) {
    const struct kernel_parameter *parameter = &signature->parameters[index];
    return (struct kernel_view){parameter->data_type, parameter->facts.uses, items};
}

static bool is_floating(const struct member *member) {
    return member->scalar == SCALAR_FLOATING;
}

// Bytes may be anything, and the host keeps a half in an integer.
static bool are_comparable(const struct member *host, const struct member *device) {
    return host->width > 1 && device->width > 1 && !(is_floating(device) && device->width == 2 && !is_floating(host));
}

static bool numbers_disagree(const struct member *host, const struct member *device, uint64_t size,
                             struct kernel_view view) {
    bool takes_bits = view.uses & USE_TAKES_FOR_BITS, is_unsigned = device->scalar == SCALAR_UNSIGNED;
    // A kernel that only moves data may do so in any unit, but then has a work-item for each of those.
    bool counts_elements = host->width != device->width && view.items == size / host->width / device->count;
    if (!are_comparable(host, device) || !(view.uses & USE_COMPUTES || counts_elements))
        return false;
    if (is_floating(host) != is_floating(device))
        return !takes_bits && !is_unsigned;
    if (host->width == device->width || is_floating(host))
        return host->width != device->width;
    // Words of a larger number, or small ones that are packed into a word.
    return !(is_unsigned && host->scalar == SCALAR_UNSIGNED) && device->count * device->width != host->width &&
           !(takes_bits && (is_unsigned || host->width < device->width));
}

// Whether it is one kind of number throughout, without a gap.
static bool is_uniform(const struct data_type *type) {
    size_t size = 0;
    for (const struct member *member = type->members; member < type->members + type->count; member++) {
        if (member->width != type->members->width || member->scalar != type->members->scalar)
            return false;
        size += member->width * member->count;
    }
    return type->count && (size == type->size || !type->is_struct);
}

static bool is_filler(const struct member *member) {
    return strcasestr(member->path, "pad") || strstr(member->path, "unused") || strstr(member->path, "reserved") ||
           strstr(member->path, "dummy") || member->scalar == SCALAR_NONE;
}

static bool are_alike_in_order(const struct data_type *host, const struct data_type *device) {
    for (size_t i = 0; host->count == device->count && i < host->count; i++) {
        const struct member *a = &host->members[i], *b = &device->members[i];
        if (a->width != b->width || is_floating(a) != is_floating(b) ||
            (a->count != b->count && a->count * b->count != 3L * 4))
            return false;
    }
    return host->count == device->count;
}

static const struct member *counterpart(const struct data_type *host, const struct data_type *device,
                                        const struct member *member) {
    for (const struct member *own = host->members; own < host->members + host->count; own++)
        if (strcmp(own->path, member->path) == 0)
            return own;
    return are_alike_in_order(host, device) ? &host->members[member - device->members] : NULL;
}

// The low bytes of a wider integer come first.
static bool member_differs(const struct member *host, const struct member *device) {
    if (!host || is_filler(device) || is_filler(host))
        return false;
    if (host->offset != device->offset || host->width * host->count < device->width)
        return true;
    return are_comparable(host, device) &&
           (is_floating(host) != is_floating(device) ? device->scalar != SCALAR_UNSIGNED
                                                     : is_floating(host) && host->width != device->width);
}

static bool structs_disagree(const struct data_type *host, uint64_t size, const struct data_type *device) {
    for (const struct member *member = device->members; member < device->members + device->count; member++)
        if (member_differs(counterpart(host, device, member), member))
            return true;
    bool are_regrouped = larger(host->size, device->size) % smaller(host->size, device->size) == 0 &&
                         (!host->count || !are_alike_in_order(host, device));
    return host->size != device->size && size >= 2 * host->size && !are_regrouped;
}

bool types_disagree(const struct data_type *host, uint64_t size, struct kernel_view view) {
    const struct data_type *device = view.type;
    if (!host || !device || !host->size || !device->size || view.uses & USE_RECASTS)
        return false;
    if (host->is_struct && device->is_struct)
        return structs_disagree(host, size, device);
    // A vector of three has the room of four.
    if (host->is_struct && device->members->count == 3 && host->size == 3 * device->members->width && size > host->size)
        return true;
    return is_uniform(host) && is_uniform(device) && numbers_disagree(host->members, device->members, size, view);
}

static void note_layouts(struct finding *finding, const struct data_type *host, const struct data_type *device) {
    enum { COLUMN = 36 };
    LOCAL_TEXT(left, 256);
    text_add(&left, "on the host, %zu bytes", host->size);
    finding_note(finding, "layout", "%-*s in the kernel, %zu bytes", COLUMN, left.data, device->size);
    for (size_t i = 0; i < larger(host->count, device->count); i++) {
        LOCAL_TEXT(right, 256);
        left = text_over(left.data, left.capacity);
        if (i < host->count)
            add_member(&left, &host->members[i]);
        if (i < device->count)
            add_member(&right, &device->members[i]);
        bool differs =
            i < device->count && member_differs(counterpart(host, device, &device->members[i]), &device->members[i]);
        finding_note(finding, "", "%-*s %s%s", right.length ? COLUMN : 0, left.data, right.data,
                     differs ? "  <- differs" : "");
    }
}

void finding_note_types(struct finding *finding, const struct data_type *host, const struct data_type *device) {
    if (!finding)
        return;
    if (!host->is_struct) {
        const char *name = scalar_name(device->members->scalar, device->members->width);
        return finding_note(
            finding, "help",
            "OpenCL does not convert data: use cl_%s, which is NumPy's %s%zu, or change the kernel's type", name,
            is_floating(device->members)               ? "float"
            : device->members->scalar == SCALAR_SIGNED ? "int"
                                                       : "uint",
            8 * device->members->width);
    }
    note_layouts(finding, host, device);
    finding_note(
        finding, "help",
        "the host lays the struct out differently: use the cl_ types, whose sizes and alignments are the device's");
}

bool finding_note_smaller_type(struct finding *finding, const struct object *memory,
                               const struct kernel_parameter *parameter) {
    const struct contents *contents = attachment_of(memory->memory.root, &contents_kind);
    const struct data_type *host = contents ? contents->upload.data.type : NULL, *device = parameter->data_type;
    if (!host || !device || !host->size || host->size >= device->size || contents->upload.size != memory->memory.size ||
        !types_disagree(host, contents->upload.size,
                        (struct kernel_view){device, parameter->facts.uses | USE_COMPUTES, 0}))
        return false;
    finding_note(finding, "help",
                 "the types differ: the buffer was given %lu elements of %s, %zu bytes each, at %s, and the kernel's "
                 "%s takes %zu",
                 contents->upload.size / host->size, host->name, host->size, site_location(contents->upload.site),
                 device->name, device->size);
    return true;
}
