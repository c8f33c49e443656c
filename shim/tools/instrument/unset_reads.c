// The host reading elements that nothing has written.
#include "describe/notes.h"
#include "device/readback.h"
#include "model/written.h"
#include "tools/instrument/shadows.h"

struct host_read {
    struct command *command; // pinned
    struct region region;    // its memory likewise
    size_t element;
};

struct unset_elements {
    uint64_t count, first, last; // the two are byte offsets in the object
};

void finding_note_writers(struct finding *finding, struct object *root, const struct command *apart_from) {
    const struct writer *writers = shadow_of(root)->writers;
    const char *label = "written";
    for (const struct writer *writer = writers; finding && writer < writers + REMEMBERED_WRITERS && writer->name;
         writer++) {
        if (apart_from && writer->site == apart_from->site && writer->name == apart_from->signature->name->text)
            continue;
        finding_note(finding, label, "in part, by %s at %s", writer->name, site_location(writer->site));
        label = "";
    }
    if (*label)
        finding_note(finding, label, "by nothing%s", apart_from ? " before this launch" : "");
}

// One that is partly set has padding, or a lane, that is not.
static void find_in_row(struct unset_elements *found, const uint8_t *marks, uint64_t offset, size_t size,
                        size_t element) {
    for (size_t at = (element - offset % element) % element; at + element <= size; at += element) {
        const uint8_t *unset = memchr(marks + at, MARK_UNSET, size - at);
        if (!unset)
            return;
        at += (unset - marks - at) / element * element;
        if (at + element > size || memchr(marks + at, 0, element))
            continue;
        found->first = found->count++ ? found->first : offset + at;
        found->last = offset + at;
    }
}

static void report(const struct host_read *read, struct unset_elements found) {
    struct object *memory = read->region.memory;
    struct finding *finding =
        finding_open(RULE_UNINITIALISED_READ, read->command->site, 0,
                     "%s reads %lu %zu-byte element%s of %s that nothing has written", command_name(read->command).text,
                     found.count, read->element, plural(found.count), object_name(memory).text);
    finding_note(finding, "unset", "the first is element %lu, and the last element %lu", found.first / read->element,
                 found.last / read->element);
    finding_note_object(finding, memory);
    finding_note_writers(finding, memory->memory.root, NULL);
    finding_note(finding, "help",
                 "does the launch cover every element, or copy unset values into some? Otherwise read only those that "
                 "are written");
    finding_close(finding);
}

static void take_marks(void *owner, const uint8_t *marks) {
    struct host_read *read = owner;
    const struct region *region = &read->region;
    struct shadow *shadow = shadow_of(region->memory->memory.root);
    struct unset_elements found = {0};
    for (uint64_t row = 0; marks && row < region->rows * region->slices; row++) {
        uint64_t start = row / region->rows * region->slice_pitch + row % region->rows * region->row_pitch;
        find_in_row(&found, marks + start, region->offset + start, region->row_bytes, read->element);
    }
    if (found.count && !shadow->read_was_reported) {
        shadow->read_was_reported = true;
        report(read, found);
    }
    object_unpin(region->memory);
    command_unpin(read->command);
    arena_free(read);
}

// One that nothing has written at all has a finding of its own.
void check_host_read(const struct call *call, const struct region *region) {
    struct object *root = region->memory->memory.root;
    const struct shadow *shadow = shadow_of(root);
    if (!may_be_unset(root) || !shadow->marks || shadow->read_was_reported || !is_written_in_part(&root->memory))
        return;
    struct shadow_buffer *marks = shadow_buffer_hold(shadow->marks);
    struct host_read *read = arena_allocate(sizeof *read);
    *read = (struct host_read){command_pin(call->command), *region, shadow->element ? shadow->element : sizeof(cl_int)};
    object_pin(region->memory);
    struct read_request request = {root->context,
                                   call->queue->queue.device,
                                   call,
                                   marks->handle,
                                   .offset = region->memory->memory.root_offset + region->offset,
                                   .size = region_span(region)};
    if (!readback_begin(&request, take_marks, read))
        take_marks(read, NULL);
    shadow_buffer_let_go(marks);
}
