// Every handle must be a live object of the right kind. An unknown one is never followed.
#include "checks/subjects.h"

#include "base/peek.h"
#include "model/devices.h"
#include "model/memory.h"

#include <stdio.h>

// cl_khr_external_memory, under a name that has changed between versions of the headers.
enum { DEVICE_HANDLE_LIST = 0x2051 };

// Values that a finding has accounted for: stray handles, and what failed calls left in their outputs.
static const void *explained[64];

static struct failed_creation {
    enum function function;
    cl_int status;
    struct site *site;
    bool reported;
} failed_creations[OBJECT_KINDS];

static void note_explained(const void *value) {
    static size_t next;
    explained[next++ % COUNT_OF(explained)] = value;
}

static bool is_explained(const void *value) {
    for (size_t i = 0; i < COUNT_OF(explained); i++)
        if (explained[i] == value)
            return true;
    return false;
}

static enum object_kind first_kind(unsigned kinds) {
    return __builtin_ctz(kinds);
}

COLD void note_failed_outputs(struct call *call) {
    unsigned kinds = call->row->result_kinds;
    int output = call->row->roles.event_out ? call->row->roles.event_out : call->row->roles.handles_out;
    if (output && call_array(call, output) && call_count(call, output)) {
        kinds = call->row->parameters[output].kinds;
        if (call->reported)
            note_explained((void *)*call_array(call, output));
    }
    if (kinds) {
        struct failed_creation *failure = &failed_creations[first_kind(kinds)];
        *failure =
            (struct failed_creation){call->function, call->status, call->site, failure->reported || call->reported};
    }
}

static const struct failed_creation *failure_to_create(unsigned kinds) {
    return &failed_creations[kinds & MEMORY_KINDS ? OBJECT_BUFFER : first_kind(kinds)];
}

cl_int status_for_invalid(unsigned kinds) {
    static const cl_int statuses[OBJECT_KINDS] = {
        CL_INVALID_PLATFORM,   CL_INVALID_DEVICE,     CL_INVALID_CONTEXT,    CL_INVALID_COMMAND_QUEUE,
        CL_INVALID_MEM_OBJECT, CL_INVALID_MEM_OBJECT, CL_INVALID_MEM_OBJECT, CL_INVALID_SAMPLER,
        CL_INVALID_PROGRAM,    CL_INVALID_KERNEL,     CL_INVALID_EVENT,      CL_INVALID_COMMAND_BUFFER_KHR};
    return statuses[first_kind(kinds)];
}

static const char *wanted_name(unsigned kinds) {
    static const char *const names[OBJECT_KINDS] = {"a platform", "a device", "a context", "a command queue",
                                                    "a buffer",   "an image", "a pipe",    "a sampler",
                                                    "a program",  "a kernel", "an event",  "a command buffer"};
    return kinds == MEMORY_KINDS ? "a memory object" : names[first_kind(kinds)];
}

static void list_devices(struct finding *finding, const struct object *platform) {
    size_t count = 0;
    while (device_at(platform, count))
        count++;
    finding_note(finding, "", "  it has %zu device%s%s", count, plural(count), count ? ":" : "");
    for (size_t i = 0; i < count; i++) {
        const struct object *device = device_at(platform, i);
        if (device)
            finding_note(finding, "", "    [%zu] %s, %s", i, device->device.name->text,
                         value_name(NAMES_DEVICE_TYPE, device->device.type).text);
    }
}

static void list_platforms(struct finding *finding, bool with_devices) {
    size_t count = 0;
    while (platform_at(count))
        count++;
    finding_note(finding, "note", "there %s %zu platform%s%s", count == 1 ? "is" : "are", count, plural(count),
                 count ? ":" : "");
    for (size_t i = 0; i < count; i++) {
        const struct object *platform = platform_at(i);
        char name[256] = "";
        if (!platform)
            continue;
        DRIVER_ASK(clGetPlatformInfo, &name, object_handle(platform), CL_PLATFORM_NAME);
        finding_note(finding, "", "[%zu] %s", i, name);
        if (with_devices)
            list_devices(finding, platform);
    }
}

static void note_likely_cause(struct finding *finding, const struct handle_use *use) {
    const struct failed_creation *failure = failure_to_create(use->kinds);
    const void *inside = NULL;
    const struct object *pointed_to = peek(&inside, use->handle, sizeof inside) ? object_find(inside) : NULL;
    if (pointed_to && use->kinds >> pointed_to->kind & 1)
        finding_note(finding, "help", "that address holds the handle of %s; leave out the &",
                     object_name(pointed_to).text);
    else if (failure->site)
        finding_note(finding, "note", "%s failed with %s at %s", function_rows[failure->function].name,
                     status_name(failure->status).text, site_location(failure->site));
    if (use->kinds & (KIND(PLATFORM) | KIND(DEVICE)))
        list_platforms(finding, use->kinds == KIND(DEVICE));
    if (!(use->kinds & MEMORY_KINDS) || !use->handle)
        return;
    for (const struct object *object = NULL; (object = object_next(object));) {
        if (!object->destroyed && object_is_memory(object) && object->memory.host_pointer == use->handle) {
            finding_note(finding, "help", "%s was made from this host memory; pass that instead",
                         object_name(object).text);
            return finding_note_object(finding, object);
        }
    }
}

static struct finding *report_unknown(struct call *call, const struct handle_use *use) {
    LOCAL_TEXT(nature, 512);
    struct extent extent;
    char byte;
    const struct object *shared = shared_allocation_at((uintptr_t)use->handle);
    if (!use->handle) {
        text_add(&nature, "NULL");
    } else if (shared) {
        text_add(&nature, "%p, a pointer into %s", use->handle, object_name(shared).text);
    } else if (extent_at((uintptr_t)use->handle, &extent)) {
        text_add(&nature, "%p, a host address in ", use->handle);
        add_extent(&nature, &extent);
    } else {
        text_add(&nature, "%p, %s", use->handle,
                 peek(&byte, use->handle, 1) ? "a host address" : "which OpenCL never created");
    }
    struct finding *finding = call_finding(call, RULE_INVALID_HANDLE, "%s needs %s for %s, but got %s", call->row->name,
                                           wanted_name(use->kinds), use->what, nature.data);
    if (finding)
        note_likely_cause(finding, use);
    return finding;
}

static struct finding *report_known(struct call *call, const struct handle_use *use, struct object *object) {
    struct finding *finding = NULL;
    if (!(use->kinds >> object->kind & 1))
        finding = call_finding(call, RULE_INVALID_HANDLE, "%s needs %s for %s, but got %s", call->row->name,
                               wanted_name(use->kinds), use->what, object_name(object).text);
    else if (object->diagnosed)
        return NULL;
    else if (call->row->kind == FUNCTION_RELEASE)
        finding = call_finding(call, RULE_OVER_RELEASE, "%s releases %s, to which the program has no reference left",
                               call->row->name, object_name(object).text);
    else
        finding = call_finding(call, RULE_RELEASED_HANDLE, "%s is given %s as its %s, but that has been destroyed",
                               call->row->name, object_name(object).text, use->what);
    object->diagnosed |= object->destroyed || !object->references;
    finding_note_object(finding, object);
    return finding;
}

static bool is_good(const struct object *object, unsigned kinds) {
    return object && !object->destroyed && kinds >> object->kind & 1;
}

bool require_handle(struct call *call, const struct handle_use *use) {
    struct object *object = object_find(use->handle);
    if (is_good(object, use->kinds))
        return true;
    if (use->handle && !object && use->kinds & (KIND(PLATFORM) | KIND(DEVICE))) {
        devices_learn_all();
        if (is_good(object = object_find(use->handle), use->kinds))
            return true;
    }
    if (blind_spots & BLIND_TO_OBJECTS && (!object || object->destroyed) && looks_like_handle(use->handle))
        return true;
    struct finding *finding = NULL;
    if (object) {
        finding = report_known(call, use, object);
    } else if (use->handle ? !is_explained(use->handle) : !failure_to_create(use->kinds)->reported) {
        finding = report_unknown(call, use);
        note_explained(use->handle);
    }
    refuse(finding, call, use->status);
    return false;
}

static void check_list(struct call *call, int index) {
    const struct parameter *parameter = &call->row->parameters[index];
    const uint64_t *handles = call_array(call, index);
    for (size_t i = 0; handles && i < call_count(call, index) && call_goes_to_driver(call); i++) {
        if (is_good(object_find((void *)handles[i]), parameter->kinds))
            continue;
        char what[64];
        snprintf(what, sizeof what, "%s[%zu]", parameter->name, i);
        // A native kernel may be given null buffers.
        if (handles[i] || call->function != FN_clEnqueueNativeKernel || parameter->role == ROLE_WAIT_LIST)
            require_handle(call, &(struct handle_use){(void *)handles[i], parameter->kinds, what,
                                                      parameter->role == ROLE_WAIT_LIST
                                                          ? CL_INVALID_EVENT_WAIT_LIST
                                                          : status_for_invalid(parameter->kinds)});
    }
}

static void check_properties(struct call *call, const uint64_t *list) {
    bool of_context = call->row->result_kinds == KIND(CONTEXT) || call->function == FN_clGetGLContextInfoKHR;
    for (; list && *list && call_goes_to_driver(call); list += 2) {
        if (of_context && *list == CL_CONTEXT_PLATFORM) {
            struct handle_use use = {(void *)list[1], KIND(PLATFORM), "CL_CONTEXT_PLATFORM", CL_INVALID_PLATFORM};
            // Some loaders take NULL for their default platform, and none crashes on it.
            if (use.handle)
                require_handle(call, &use);
            else if (!failure_to_create(use.kinds)->reported)
                pass_on(report_unknown(call, &use), call);
        } else if (*list == DEVICE_HANDLE_LIST && call->row->result_kinds == MEMORY_KINDS) {
            while (*++list && call_goes_to_driver(call))
                require_handle(
                    call, &(struct handle_use){(void *)*list, KIND(DEVICE), "the list of devices", CL_INVALID_DEVICE});
            return;
        }
    }
}

static void check_parameter(struct call *call, int index) {
    const struct parameter *parameter = &call->row->parameters[index];
    const void *handle = (void *)call->args.words[index];
    // Every loader answers a query about NULL with an error, and a failed query is no finding.
    if (!handle && (parameter->optional || call->row->kind == FUNCTION_QUERY))
        return;
    if (!handle && call_is_empty(call))
        return refuse(failure_to_create(parameter->kinds)->reported ? NULL : empty_call_finding(call), call,
                      status_for_invalid(parameter->kinds));
    // The driver is left to say that it lacks the feature, without a stray handle to follow.
    if (has_no_valid_value(call, index)) {
        call->forwarded.words[index] = 0;
        return;
    }
    if (require_handle(call, &(struct handle_use){handle, parameter->kinds, parameter->name,
                                                  status_for_invalid(parameter->kinds)}) &&
        is_good(object_find(handle), parameter->kinds))
        call->objects[index] = object_pin(object_find(handle));
}

static OUT_OF_LINE void check_parameters(struct call *call, unsigned parameters) {
    EACH_PARAMETER (i, parameters) {
        enum role role = call->row->parameters[i].role;
        if (!call_goes_to_driver(call))
            return;
        if (role == ROLE_HANDLE)
            check_parameter(call, i);
        else if (role == ROLE_PROPERTIES)
            check_properties(call, call_array(call, i));
        else
            check_list(call, i);
    }
}

// The reference that this would drop belongs to some other object.
static COLD void refuse_release(struct call *call, struct object *object) {
    struct finding *finding = report_known(call, &(struct handle_use){.kinds = 1U << object->kind}, object);
    refuse(finding, call, status_for_invalid(1U << object->kind));
}

static OUT_OF_LINE void check_image_parent(struct call *call) {
    const cl_image_desc *description = CALL_POINTER(call, "desc");
    if (description && description->mem_object)
        require_handle(call, &(struct handle_use){description->mem_object, KIND(BUFFER) | KIND(IMAGE),
                                                  "desc->mem_object", CL_INVALID_IMAGE_DESCRIPTOR});
}

STAGE void check_handles(struct call *call, const struct function_row *row) {
    unsigned doubtful = call->unresolved | (row->roles.handle_lists & call->given_pointers);
    if (UNLIKELY(doubtful))
        check_parameters(call, doubtful);
    if (!call_goes_to_driver(call))
        return;
    struct object *first = call->objects[0];
    if (row->kind == FUNCTION_RELEASE && first && !first->references && !(blind_spots & BLIND_TO_OBJECTS))
        refuse_release(call, first);
    else if (creates_image(row->function))
        check_image_parent(call);
}
