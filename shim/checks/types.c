// The host's type for a buffer's contents, or for a query's answer, against the other side's.
#include "checks/subjects.h"

#include "base/peek.h"
#include "call/answer.h"
#include "describe/contents.h"

static COLD void report_upload(struct call *call, size_t index, const struct upload *upload) {
    const struct signature *signature = call->command->signature;
    struct finding *finding =
        call_finding_about(call, RULE_TYPE_MISMATCH, index, "%s is given a buffer that the host has filled with %s",
                           argument_name(signature, index).text, upload->data.type->name);
    finding_note(finding, "filled", "from %s, at %s", upload->data.name, site_location(upload->site));
    finding_note_object(finding, call->kernel->kernel.arguments[index].object);
    finding_note_types(finding, upload->data.type, signature->parameters[index].data_type);
    finding_close(finding);
}

// A buffer of which the upload is a lesser part may hold several types.
void check_argument_contents(struct call *call, size_t index) {
    const struct memory *memory = &call->kernel->kernel.arguments[index].object->memory;
    struct contents *contents = attachment_of(memory->root, &contents_kind);
    if (LIKELY(!contents || !contents->upload.is_current) || contents->is_diagnosed)
        return;
    const struct upload *upload = &contents->upload;
    struct kernel_view view = view_through(call->command->signature, index, work_items(&call->command->work));
    if (upload->is_borne_out && upload->start == memory->root_offset && upload->size > memory->size / 2 &&
        view.uses & USE_MAY_READ && types_disagree(upload->data.type, upload->size, view)) {
        contents->is_diagnosed = true;
        report_upload(call, index, upload);
    }
}

void check_download(struct call *call) {
    const struct region *from = &call->transfer.regions[0], *to = &call->transfer.regions[1];
    struct contents *contents =
        call->transfer.count == 2 && from->memory ? attachment_of(from->memory->memory.root, &contents_kind) : NULL;
    if (!contents || !contents->store.type || contents->is_diagnosed || to->memory ||
        contents->store.start != from->memory->memory.root_offset + from->offset ||
        to->row_bytes <= from->memory->memory.size / 2)
        return;
    struct store store = contents->store;
    struct host_data data = host_data_at_first(call->site->id, to->base, to->row_bytes, call->caller);
    if (!types_disagree(data.type, to->row_bytes, (struct kernel_view){store.type, store.uses, store.items}) ||
        !(call->blocks ? appearance_bears_out(appearance_of(to->base, to->row_bytes), store.type, data.is_certain)
                       : data.is_certain))
        return;
    contents->is_diagnosed = true;
    struct finding *finding =
        call_finding(call, RULE_TYPE_MISMATCH, "%s reads as %s what kernel %s has stored as %s, through %s",
                     call->row->name, data.type->name, store.kernel->text, store.type->name, store.parameter->text);
    finding_involves(finding, NULL, store.kernel->text);
    finding_note(finding, "into", "%s", data.name);
    finding_note(finding, "stored", "at %s", site_location(store.site));
    finding_note_object(finding, from->memory);
    finding_note_types(finding, data.type, store.type);
    finding_close(finding);
}

// An integer that starts as 0 gets the right value all the same.
OUT_OF_LINE void check_answer_width(struct call *call, size_t size) {
    struct query query = call_query(call);
    struct host_data data = host_data_at_first(hash_pair((uintptr_t)call->caller, query.name), (uintptr_t)query.value,
                                               query.capacity, call->caller);
    uint64_t value = 0;
    if (!data.type || data.type->is_struct || data.type->size != query.capacity || data.type->members->count != 1 ||
        !peek(&value, query.value, query.capacity))
        return;
    bool is_wrong = value >> 8 * size || data.type->members->scalar == SCALAR_FLOATING;
    struct finding *finding =
        call_finding_about(call, is_wrong ? RULE_ANSWER_WIDTH : RULE_NARROW_ANSWER, query.name,
                           "%s has %zu bytes, and is stored in %s, which has %zu",
                           value_name(NAMES_CONSTANT, query.name).text, size, data.name, query.capacity);
    finding_note(finding, "value", "%lu; its other bytes keep what they held", value);
    finding_note(finding, "help", "declare it cl_uint, or as whatever the specification gives for this query");
    finding_close(finding);
}
