// The state that a buffer must be in when a command uses it: backed, unmapped, free of host addresses.
#include "checks/subjects.h"

#include "model/accesses.h"
#include "model/kernels.h"

struct use {
    struct call *call;
    struct object *memory;
    int argument;        // or NOT_AN_ARGUMENT
    uint64_t start, end; // in the root
    bool writes;         // for a kernel: may write
};

static COLD void refuse_lost_backing(const struct use *use) {
    struct object *root = use->memory->memory.root;
    struct finding *finding = NULL;
    if (!root->diagnosed)
        finding = finding_open(
            RULE_HOST_IN_USE, root->memory.backing_freed, 0,
            "the %zu bytes behind %s, a CL_MEM_USE_HOST_PTR object, were freed here, and %s uses it afterwards",
            root->memory.size, object_name(root).text, command_name(use->call->command).text);
    root->diagnosed = true;
    finding_note_object(finding, root);
    finding_note_command(finding, "used by", use->call->command);
    finding_note(finding, "help",
                 "keep the memory until the object is released, or create it with CL_MEM_COPY_HOST_PTR");
    refuse(finding, use->call, CL_INVALID_MEM_OBJECT);
}

enum conflict { CONFLICT_NONE, CONFLICT_POSSIBLE, CONFLICT_CERTAIN };

// A mapped buffer may be an argument, as long as the kernel keeps off it.
static enum conflict conflict_with(const struct use *use, const struct mapping *mapping) {
    if (use->call->row->returns_pointer)
        return mapping->writes && use->writes ? CONFLICT_CERTAIN : CONFLICT_NONE;
    if (!mapping->writes && !use->writes)
        return CONFLICT_NONE;
    if (use->argument == NOT_AN_ARGUMENT)
        return CONFLICT_CERTAIN;
    struct parameter_facts how = parameter_facts(use->call->kernel, use->argument);
    if (how.uses & USE_ALWAYS_WRITES || (mapping->writes && how.uses & USE_ALWAYS_READS))
        return CONFLICT_CERTAIN;
    return mapping->writes || how.writes ? CONFLICT_POSSIBLE : CONFLICT_NONE;
}

static void check_unmapped(const struct use *use) {
    bool is_map = use->call->row->returns_pointer;
    const struct intervals *places = &use->memory->memory.root->memory.mapped_places;
    for (struct interval *at = NULL; places->root && (at = intervals_next(places, use->start, use->end, at));) {
        const struct mapping *mapping = LIST_ITEM(at, struct mapping, by_place);
        // Whoever opens a gate may unmap first.
        if (mapping->is_gated || use->call->command->is_gated || mapping->start >= use->end ||
            mapping->end <= use->start)
            continue;
        enum conflict conflict = conflict_with(use, mapping);
        if (conflict == CONFLICT_NONE)
            continue;
        bool is_certain = conflict == CONFLICT_CERTAIN;
        struct finding *finding =
            call_finding_about(use->call, is_certain ? RULE_MAPPED_BUFFER : RULE_MAPPED_ARGUMENT, use->argument,
                               "%s %s %s while it is mapped for %s", user_name(use->call->command, use->argument).text,
                               is_map       ? "maps"
                               : is_certain ? "uses"
                                            : "may use",
                               object_name(use->memory).text, mapping->writes ? "writing" : "reading");
        finding_note_object(finding, use->memory);
        if (finding)
            finding_note(finding, "mapped", "%lu bytes at offset %lu, at %s", mapping->end - mapping->start,
                         mapping->start, site_location(mapping->site));
        finding_note(finding, "help", "enqueue clEnqueueUnmapMemObject first");
        return is_certain ? pass_on(finding, use->call) : finding_close(finding);
    }
}

static void check_host_pointers(const struct use *use) {
    const struct object *root = use->memory->memory.root;
    if (!root->memory.pointers_uploaded || use->argument == NOT_AN_ARGUMENT ||
        use->call->kernel->kernel.reaches_other_memory || (root->context && root->context->as_context.has_system_svm) ||
        !(parameter_facts(use->call->kernel, use->argument).uses & USE_HOLDS_POINTERS))
        return;
    struct finding *finding = finding_open(RULE_HOST_POINTERS, root->memory.pointers_uploaded, 0,
                                           "%s is filled with host addresses here, and %s takes them for pointers",
                                           object_name(root).text, user_name(use->call->command, use->argument).text);
    finding_note_object(finding, root);
    finding_note_command(finding, "used by", use->call->command);
    finding_note(finding, "help",
                 "a device cannot follow the host's pointers; put the data in one buffer and use indices, or use SVM");
    finding_close(finding);
}

static inline void check_use(const struct use *use) {
    if (use->memory->memory.root->memory.backing_freed)
        return refuse_lost_backing(use);
    if (use->argument != NOT_AN_ARGUMENT && work_is_empty(&use->call->command->work))
        return;
    if (!(blind_spots & BLIND_TO_OBJECTS) && memory_shares_coordinates(use->memory))
        check_unmapped(use);
    check_host_pointers(use);
    if (use->argument != NOT_AN_ARGUMENT)
        check_argument_contents(use->call, use->argument);
}

static OUT_OF_LINE void check_unmap(struct call *call) {
    const struct object *memory = call->objects[PARAMETER_INDEX(clEnqueueUnmapMemObject, memory)];
    const void *pointer = call->args.clEnqueueUnmapMemObject.mapped_ptr;
    if (!memory || blind_spots & BLIND_TO_OBJECTS || memory_find_mapping(memory, pointer))
        return;
    // A map that failed returned NULL.
    if (!pointer && any_command_was_rejected)
        return pass_on(NULL, call);
    if (call_is_empty(call))
        return pass_on(empty_call_finding(call), call);
    struct finding *finding = call_finding(
        call, RULE_BAD_UNMAP, "%p is not a pointer that mapping %s returned, or it has been unmapped already", pointer,
        object_name(memory).text);
    finding_note_object(finding, memory);
    LIST_EACH (struct mapping, mapping, &memory->memory.root->memory.mappings, link) {
        if (finding)
            finding_note(finding, "mapped", "%p for %s, at %s", mapping->pointer, object_name(mapping->memory).text,
                         site_location(mapping->site));
    }
    pass_on(finding, call);
}

void check_buffer_use(struct call *call) {
    if (!call->command)
        return;
    if (call->function == FN_clEnqueueUnmapMemObject)
        return check_unmap(call);
    for (size_t i = 0; i < call->transfer.count && call_goes_to_driver(call); i++) {
        const struct region *region = &call->transfer.regions[i];
        uint64_t start = region->memory ? region->memory->memory.root_offset + region->offset : 0;
        if (region->memory)
            check_use(&(struct use){call, region->memory, NOT_AN_ARGUMENT, start, start + region_solid_bytes(region),
                                    region->writes});
    }
    for (size_t i = 0; call->kernel && i < call->command->signature->count && call_goes_to_driver(call); i++) {
        struct object *object = call->kernel->kernel.arguments[i].object;
        if (object && object_is_memory(object) && !object->destroyed)
            check_use(&(struct use){call, object, (int)i, object->memory.root_offset,
                                    object->memory.root_offset + object->memory.size,
                                    !call->command->signature->parameters[i].is_read_only});
    }
}
