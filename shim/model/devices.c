#include "model/devices.h"

#include "base/arena.h"
#include "base/peek.h"
#include "base/text.h"

enum { MOST_LISTED = 256 };

static struct object *platforms;

struct object *platform_learn(cl_platform_id handle) {
    struct object *platform = object_find(handle);
    if (!handle || (platform && platform->kind == OBJECT_PLATFORM))
        return platform;
    platform = object_create(OBJECT_PLATFORM, handle, NULL, NULL, NULL);
    platform->platform = platform;
    peek(&platform->as_platform.dispatch, handle, sizeof platform->as_platform.dispatch);
    platform->as_platform.next = platforms;
    platforms = platform;
    char name[sizeof platform->as_platform.name] = "";
    DRIVER_ASK(clGetPlatformInfo, &name, handle, CL_PLATFORM_NAME);
    memcpy(platform->as_platform.name, name, sizeof name);
    return platform;
}

bool platform_has_version(const struct object *platform, unsigned major, unsigned minor) {
    // The query is as old as OpenCL 3.0, and earlier platforms leave the 0.
    cl_version version = 0;
    DRIVER_ASK(clGetPlatformInfo, &version, object_handle(platform), CL_PLATFORM_NUMERIC_VERSION);
    return version >= CL_MAKE_VERSION(major, minor, 0);
}

bool looks_like_handle(const void *address) {
    const void *dispatch;
    if (!peek(&dispatch, address, sizeof dispatch))
        return false;
    for (const struct object *platform = platforms; platform; platform = platform->as_platform.next)
        if (platform->as_platform.dispatch == dispatch)
            return true;
    return false;
}

// As base/rewriter_protocol.h has it.
static struct interned *describe_for_rewriter(cl_device_id handle, const struct device *device) {
    char *version = DRIVER_ASK_STRING(clGetDeviceInfo, handle, CL_DEVICE_VERSION);
    char *driver = DRIVER_ASK_STRING(clGetDeviceInfo, handle, CL_DRIVER_VERSION);
    cl_uint bits = 0, has_images = 0, is_little_endian = 0;
    DRIVER_ASK(clGetDeviceInfo, &bits, handle, CL_DEVICE_ADDRESS_BITS);
    DRIVER_ASK(clGetDeviceInfo, &has_images, handle, CL_DEVICE_IMAGE_SUPPORT);
    DRIVER_ASK(clGetDeviceInfo, &is_little_endian, handle, CL_DEVICE_ENDIAN_LITTLE);
    size_t capacity = strlen(device->extensions) + 4 * KIB;
    struct text text = text_over(arena_allocate(capacity), capacity);
    const char *number = strlen(version) >= strlen("OpenCL 1.2") ? version + strlen("OpenCL ") : "1.2";
    text_add(&text, "%c%c0 %u %u %u %s \n%s, %s, %s", number[0], number[2], bits, has_images, is_little_endian,
             device->extensions, device->name->text, version, driver);
    struct interned *description = intern(text.data);
    arena_free(text.data);
    arena_free(driver);
    arena_free(version);
    return description;
}

static struct device ask_about_device(cl_device_id handle) {
    struct device device = {.max_allocation = UINT64_MAX, .local_memory = UINT64_MAX, .max_constant = UINT64_MAX};
    char *name = DRIVER_ASK_STRING(clGetDeviceInfo, handle, CL_DEVICE_NAME);
    device.name = intern(name);
    arena_free(name);
    device.extensions = DRIVER_ASK_STRING(clGetDeviceInfo, handle, CL_DEVICE_EXTENSIONS);
    device.description = describe_for_rewriter(handle, &device);
    cl_uint alignment_bits = 0;
    DRIVER_ASK(clGetDeviceInfo, &device.type, handle, CL_DEVICE_TYPE);
    DRIVER_ASK(clGetDeviceInfo, &device.max_allocation, handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    DRIVER_ASK(clGetDeviceInfo, &device.global_memory, handle, CL_DEVICE_GLOBAL_MEM_SIZE);
    DRIVER_ASK(clGetDeviceInfo, &device.local_memory, handle, CL_DEVICE_LOCAL_MEM_SIZE);
    DRIVER_ASK(clGetDeviceInfo, &device.max_constant, handle, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    DRIVER_ASK(clGetDeviceInfo, &device.svm, handle, CL_DEVICE_SVM_CAPABILITIES);
    DRIVER_ASK(clGetDeviceInfo, &device.max_group, handle, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    DRIVER_ASK(clGetDeviceInfo, &device.max_items, handle, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    DRIVER_ASK(clGetDeviceInfo, &alignment_bits, handle, CL_DEVICE_MEM_BASE_ADDR_ALIGN);
    device.base_alignment = larger(alignment_bits / 8, 1);
    return device;
}

static struct object *known_device(cl_device_id handle) {
    struct object *device = object_find(handle);
    return device && device->kind == OBJECT_DEVICE && !device->destroyed ? device : NULL;
}

struct object *sub_device_created(cl_device_id handle, struct object *parent, struct site *site) {
    struct device facts = ask_about_device(handle);
    cl_platform_id platform = NULL;
    DRIVER_ASK(clGetDeviceInfo, &platform, handle, CL_DEVICE_PLATFORM);
    struct object *known_platform = platform_learn(platform);
    // Another thread may have learnt of a root device while the lock was let go.
    struct object *learnt = parent ? NULL : known_device(handle);
    if (learnt) {
        arena_free(facts.extensions);
        return learnt;
    }
    struct object *device = object_create(OBJECT_DEVICE, handle, NULL, parent, site);
    device->platform = known_platform;
    device->device = facts;
    object_record(device);
    return device;
}

struct object *device_learn(cl_device_id handle) {
    struct object *device = known_device(handle);
    return device ? device : sub_device_created(handle, NULL, NULL);
}

struct object *platform_at(size_t index) {
    cl_platform_id handles[MOST_LISTED];
    cl_uint count = 0;
    if (DRIVER(clGetPlatformIDs, MOST_LISTED, handles, &count) != CL_SUCCESS || index >= smaller(count, MOST_LISTED))
        return NULL;
    return platform_learn(handles[index]);
}

struct object *device_at(const struct object *platform, size_t index) {
    // "All" leaves out custom devices.
    static const cl_device_type types[] = {CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CUSTOM};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        cl_device_id handles[MOST_LISTED];
        cl_uint count = 0;
        if (DRIVER(clGetDeviceIDs, object_handle(platform), types[i], MOST_LISTED, handles, &count) != CL_SUCCESS)
            continue;
        count = smaller(count, MOST_LISTED);
        if (index < count)
            return device_learn(handles[index]);
        index -= count;
    }
    return NULL;
}

void devices_learn_all(void) {
    const struct object *platform;
    for (size_t i = 0; (platform = platform_at(i)); i++)
        for (size_t j = 0; device_at(platform, j);)
            j++;
}

bool device_has_extension(const struct object *device, const char *name, size_t length) {
    for (const char *at = device->device.extensions; *(at += strspn(at, " ")); at += strcspn(at, " "))
        if (strcspn(at, " ") == length && memcmp(at, name, length) == 0)
            return true;
    return false;
}

cl_device_svm_capabilities context_svm(const struct object *context) {
    cl_device_svm_capabilities capabilities = 0;
    for (size_t i = 0; i < context->held_count; i++)
        capabilities |= context->held[i]->device.svm;
    return capabilities;
}

bool context_has_device(const struct object *context, const struct object *device) {
    for (size_t i = 0; i < context->held_count; i++)
        if (context->held[i] == device)
            return true;
    return false;
}

// Whether its kernels can follow any of the host's pointers.
static bool reaches_system_memory(const struct object *device) {
    static const char extension[] = "cl_intel_unified_shared_memory";
    cl_device_unified_shared_memory_capabilities_intel unified = 0;
    if (device_has_extension(device, extension, strlen(extension)))
        DRIVER_ASK(clGetDeviceInfo, &unified, object_handle(device), CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL);
    return unified || device->device.svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
}

struct object *context_created(struct call *call) {
    cl_context handle = (cl_context)call->result;
    struct object *context = object_create(OBJECT_CONTEXT, handle, NULL, NULL, call->site);
    cl_device_id listed[MOST_LISTED];
    const cl_device_id *handles = call->args.clCreateContext.devices;
    size_t count = call->args.clCreateContext.num_devices;
    if (call->function == FN_clCreateContextFromType) {
        size_t size = 0;
        DRIVER(clGetContextInfo, handle, CL_CONTEXT_DEVICES, sizeof listed, listed, &size);
        handles = listed;
        count = smaller(size / sizeof(void *), MOST_LISTED);
    }
    struct object **devices = arena_allocate(count * sizeof(void *));
    for (size_t i = 0; i < count; i++) {
        const struct object *device = devices[i] = device_learn(handles[i]);
        context->platform = device->platform;
        context->as_context.max_allocation = larger(context->as_context.max_allocation, device->device.max_allocation);
        context->as_context.has_system_svm |= reaches_system_memory(device);
    }
    object_hold_many(context, devices, count);
    arena_free(devices);
    return context;
}

cl_command_queue_properties queue_flags_requested(const struct call *call) {
    if (call->function == FN_clCreateCommandQueue)
        return call->args.clCreateCommandQueue.properties;
    const cl_queue_properties *property = call->args.clCreateCommandQueueWithProperties.properties;
    while (property && *property && *property != CL_QUEUE_PROPERTIES)
        property += 2;
    return property && *property ? property[1] : 0;
}

struct object *queue_created(struct call *call) {
    cl_command_queue_properties flags = queue_flags_requested(call);
    struct object *queue = object_find((void *)call->result);
    // Creating the default device queue again only retains it.
    if (flags & CL_QUEUE_ON_DEVICE_DEFAULT && queue && queue->kind == OBJECT_QUEUE && !queue->destroyed) {
        queue->references++;
        return queue;
    }
    queue = object_create(OBJECT_QUEUE, (void *)call->result, call->objects[0], NULL, call->site);
    queue->queue.device = object_pin(call->objects[1]);
    queue->queue.flags = flags;
    object_record(queue);
    return queue;
}
