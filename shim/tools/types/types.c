// Follows the type of what each buffer holds, through uploads, copies and launches. checks/types.c judges by it.
#include "describe/contents.h"
#include "tools/tool.h"

static struct contents *contents_if_any(const struct object *memory) {
    return attachment_of(memory->memory.root, &contents_kind);
}

static void forget(const struct object *memory) {
    struct contents *contents = contents_if_any(memory);
    if (contents)
        *contents = (struct contents){contents->attachment, .is_diagnosed = contents->is_diagnosed};
}

static void note_upload(struct call *call, struct object *buffer, uint64_t offset, const struct region *host) {
    size_t size = region_solid_bytes(host);
    struct host_data data = host_data_at_first(call->site->id, host->base + host->offset, size, call->caller);
    if (!data.type)
        return;
    struct contents *contents = attachment_for(buffer->memory.root, &contents_kind);
    contents->upload = (struct upload){
        data,
        buffer->memory.root_offset + offset,
        size,
        call->site,
        appearance_bears_out(appearance_of(host->base + host->offset, size), data.type, data.is_certain),
        true};
}

static void note_copy(const struct region *to, const struct region *from) {
    const struct contents *source = contents_if_any(from->memory);
    uint64_t start = from->memory->memory.root_offset + from->offset, size = region_solid_bytes(to);
    if (!source)
        return;
    struct contents *copy = attachment_for(to->memory->memory.root, &contents_kind);
    if (source->upload.start == start && source->upload.size >= size)
        copy->upload = source->upload;
    if (source->store.start == start)
        copy->store = source->store;
    copy->upload.start = copy->store.start = to->memory->memory.root_offset + to->offset;
    copy->upload.size = size;
    copy->is_diagnosed |= source->is_diagnosed;
}

static void note_transfer(struct call *call) {
    const struct region *regions = call->transfer.regions;
    for (size_t i = 0; i < call->transfer.count; i++) {
        const struct region *to = &regions[i], *from = call->transfer.count == 2 ? &regions[!i] : NULL;
        if (!to->memory || !to->writes)
            continue;
        forget(to->memory);
        if (!from || to->memory->kind != OBJECT_BUFFER || call->command->is_gated)
            continue;
        if (!from->memory)
            note_upload(call, to->memory, to->offset, from);
        else if (from->memory->kind == OBJECT_BUFFER)
            note_copy(to, from);
    }
}

static void note_launch(const struct call *call) {
    const struct kernel *kernel = &call->kernel->kernel;
    for (size_t i = 0; i < kernel->signature->count; i++) {
        const struct kernel_parameter *parameter = &kernel->signature->parameters[i];
        struct object *root = parameter_may_write(parameter) ? argument_root(kernel, i) : NULL;
        if (!root || root->kind != OBJECT_BUFFER)
            continue;
        struct contents *contents = attachment_for(root, &contents_kind);
        contents->upload.is_current = false;
        contents->store = (struct store){kernel->signature->has_facts ? parameter->data_type : NULL,
                                         kernel->signature->name,
                                         parameter->name,
                                         parameter->facts.uses,
                                         kernel->arguments[i].object->memory.root_offset,
                                         work_items(&call->command->work),
                                         call->site};
    }
}

STAGE void *types_prepare(struct call *call, const struct function_row *row) {
    (void)call, (void)row;
    return NULL;
}

STAGE void types_commit(struct call *call, const struct function_row *row, void *state) {
    (void)state;
    if (call_command(call, row) && call->kernel)
        note_launch(call);
    else if (call_command(call, row))
        note_transfer(call);
    else if (creates_buffer(row->function) && call->created && call->transfer.count && !call->transfer.regions->memory)
        note_upload(call, call->created, 0, call->transfer.regions);
}

WITHOUT_ROLLBACK(types)
WITHOUT_SETTLED(types)
WITHOUT_AFTER_FORK(types)
