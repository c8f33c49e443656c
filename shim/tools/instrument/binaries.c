// A binary cannot be rewritten. So when the program saves one, the checked program is kept under the binary's hash.
#include "call/answer.h"
#include "tools/instrument/internal.h"

// One for each device of a program that was made from binaries.
struct binary {
    struct attachment attachment;
    const struct object *device;
    char key[128];
};

static const struct attachment_kind binary_kind = {sizeof(struct binary)};

static struct binary describe_binary(const struct object *device, const void *bytes, size_t size) {
    struct binary binary = {.device = device};
    struct text key = text_over(binary.key, sizeof binary.key);
    // The source was preprocessed with this device's macros.
    uint64_t of_device = hash_string(hash_string(0, device->device.name->text), device->device.extensions);
    text_add(&key, "%zu %016lx %016lx", size, hash_bytes(of_device, bytes, size), hash_bytes(~of_device, bytes, size));
    return binary;
}

const char *binary_key_of(const struct object *program, const struct object *device) {
    for (const struct attachment *attachment = program->attachments; attachment; attachment = attachment->next)
        if (attachment->kind == &binary_kind && ((const struct binary *)attachment)->device == device)
            return ((const struct binary *)attachment)->key;
    return NULL;
}

void binaries_loaded(const struct call *call) {
    const __auto_type args = &call->args.clCreateProgramWithBinary;
    for (size_t i = 0; call->created && i < args->num_devices; i++) {
        const struct object *device = object_find(args->devices[i]);
        if (!device)
            continue;
        struct binary binary = describe_binary(device, args->binaries[i], args->lengths[i]);
        attach(call->created, &binary_kind, arena_copy(&binary, sizeof binary));
    }
}

void binaries_saved(const struct call *call) {
    const struct object *program = call->objects[0];
    struct query query = call_query(call);
    if (query.name != CL_PROGRAM_BINARIES || !query.value || !program->context)
        return;
    size_t count = program->context->held_count, *sizes = arena_allocate(count * sizeof *sizes), listed = 0;
    cl_device_id *devices = arena_allocate(count * sizeof(cl_device_id));
    DRIVER(clGetProgramInfo, object_handle(program), CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL);
    DRIVER(clGetProgramInfo, object_handle(program), CL_PROGRAM_DEVICES, count * sizeof(cl_device_id), devices,
           &listed);
    for (size_t i = 0; i < smaller(count, smaller(listed, query.capacity) / sizeof(void *)); i++) {
        const struct object *device = object_find(devices[i]);
        const void *bytes = ((void *const *)query.value)[i];
        struct checked_program *checked = device && bytes && sizes[i] ? checked_program_of(program, device) : NULL;
        // A later clCompileProgram would have left it behind.
        if (checked && checked->recipe && checked->build == program->program.builds)
            keep_rewritten(checked, describe_binary(device, bytes, sizes[i]).key);
    }
    arena_free(devices);
    arena_free(sizes);
}
