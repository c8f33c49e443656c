// The functions that a capture's main.c calls. Each argument of the kernel is given by one call, in order.
// `replay [DEVICE [TIMES [TOLERANCE]]]` exits with 0 if the outputs are the recorded ones, with 1 if they are not, and
// with 2 if it cannot run them. `clsan replay` reads main.c, and makes the same calls.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include "arrays.h"

#include <CL/cl.h>
#include <stdarg.h>

enum { STATUS_OTHER_OUTPUTS = 1, STATUS_CANNOT_RUN = 2, MOST_OF_EACH = 256 };

static struct replay {
    const char *wanted_device, *edited_source; // may be NULL
    size_t times;
    double tolerance;
    int has_tolerance;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program programs[MOST_OF_EACH];
    cl_uint program_count, argument_count;
    cl_kernel kernel;
    size_t offset[3], global[3], local[3];
    struct memory {
        const char *name;
        cl_mem handle;
        struct array before, after;
        size_t region[3];    // of an image
        const char *padding; // NULL unless it is an output
        uint64_t first_hash;
    } memories[MOST_OF_EACH];
    size_t memory_count;
} replay;

static inline __attribute__((noreturn, format(printf, 1, 2))) void cannot(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("replay: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(STATUS_CANNOT_RUN);
}

static inline void check(cl_int status, const char *function) {
    if (status != CL_SUCCESS)
        cannot("%s failed with error %d, after %u of the kernel's arguments", function, status, replay.argument_count);
}

#define CALL(function, ...) check(function(__VA_ARGS__), #function)

static inline void begin(int count, char **words) {
    char *end = "";
    replay.wanted_device = count > 1 && *words[1] ? words[1] : NULL;
    replay.times = count > 2 && *words[2] ? strtoul(words[2], &end, 10) : 1;
    if (*end || !replay.times || replay.times > INT32_MAX)
        cannot("the number of times must be from 1 up, and is '%s'", words[2]);
    replay.has_tolerance = count > 3 && *words[3];
    replay.tolerance = replay.has_tolerance ? strtod(words[3], &end) : USUAL_TOLERANCE;
    if (*end || !(replay.tolerance >= 0))
        cannot("the tolerance must be a share such as 1e-4, and is '%s'", words[3]);
}

static inline cl_uint list_devices(cl_device_id *devices, char (*names)[256]) {
    cl_platform_id platforms[MOST_OF_EACH];
    cl_uint platform_count = 0, count = 0;
    clGetPlatformIDs(MOST_OF_EACH, platforms, &platform_count);
    for (cl_uint i = 0, more; i < platform_count && i < MOST_OF_EACH && count < MOST_OF_EACH; i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_OF_EACH - count, devices + count, &more) ==
            CL_SUCCESS)
            count += more < MOST_OF_EACH - count ? more : MOST_OF_EACH - count;
    for (cl_uint i = 0; i < count; i++)
        clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof *names, names[i], NULL);
    return count;
}

// The device is the one asked for, by its number or a part of its name; or else that one, or the first. On that one,
// no rounding is allowed for.
static inline void recorded_on(const char *recorded) {
    static char names[MOST_OF_EACH][256];
    cl_device_id devices[MOST_OF_EACH];
    const char *wanted = replay.wanted_device ? replay.wanted_device : recorded;
    cl_uint count = list_devices(devices, names), chosen = 0;
    cl_int status;
    if (*wanted && !wanted[strspn(wanted, "0123456789")])
        chosen = strlen(wanted) < 4 ? (cl_uint)strtoul(wanted, NULL, 10) : count;
    else
        while (chosen < count && !strstr(names[chosen], wanted))
            chosen++;
    chosen = chosen < count || replay.wanted_device ? chosen : 0;
    for (cl_uint i = 0; chosen >= count && i < count; i++)
        fprintf(stderr, "device %u: %s\n", i, names[i]);
    if (chosen >= count)
        cannot(count ? "there is no device '%s'" : "there is no OpenCL device at all, not even '%s'", wanted);
    if (!replay.has_tolerance && strcmp(names[chosen], recorded) == 0)
        replay.tolerance = 0;
    printf("on %s\n", names[chosen]);
    replay.device = devices[chosen];
    replay.context = clCreateContext(NULL, 1, &replay.device, NULL, NULL, &status);
    check(status, "clCreateContext");
    replay.queue = clCreateCommandQueue(replay.context, replay.device, 0, &status);
    check(status, "clCreateCommandQueue");
}

static inline cl_program read_program(const char *path) {
    path = replay.edited_source && !replay.program_count ? replay.edited_source : path;
    FILE *file = fopen(path, "r");
    char *source = NULL;
    size_t room = 0;
    cl_int status;
    if (!file || getdelim(&source, &room, '\0', file) < 0)
        cannot("%s: %s", path, file && feof(file) ? "it is empty" : strerror(errno));
    if (replay.program_count == MOST_OF_EACH - 1)
        cannot("there are too many sources");
    fclose(file);
    const char *text = source + (strncmp(source, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    cl_program program = replay.programs[replay.program_count++] =
        clCreateProgramWithSource(replay.context, 1, &text, NULL, &status);
    check(status, "clCreateProgramWithSource");
    free(source);
    return program;
}

static inline void check_build(cl_int status, cl_program program, const char *path) {
    static char log[1 << 20];
    if (status != CL_SUCCESS && program)
        clGetProgramBuildInfo(program, replay.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    if (status != CL_SUCCESS)
        cannot("%s does not build, with error %d:\n%s", replay.edited_source ? replay.edited_source : path, status,
               log);
}

static inline void build(const char *path, const char *options) {
    cl_program program = read_program(path);
    check_build(clBuildProgram(program, 0, NULL, options, NULL, NULL), program, path);
}

static inline void compile(const char *path, const char *options) {
    cl_program program = read_program(path);
    check_build(clCompileProgram(program, 0, NULL, options, 0, NULL, NULL, NULL, NULL), program, path);
}

static inline void link_all(const char *options) {
    cl_int status;
    cl_program program = clLinkProgram(replay.context, 0, NULL, *options ? options : NULL, replay.program_count,
                                       replay.programs, NULL, NULL, &status);
    check_build(status, program, "the linked program");
    replay.programs[0] = program;
}

static inline void kernel(const char *name) {
    cl_int status;
    replay.kernel = clCreateKernel(replay.programs[0], name, &status);
    if (status != CL_SUCCESS)
        cannot("%s has no such kernel as main.c names: error %d",
               replay.edited_source ? replay.edited_source : "kernel.cl", status);
}

static inline void argument(size_t size, const void *value) {
    CALL(clSetKernelArg, replay.kernel, replay.argument_count, size, value);
    replay.argument_count++;
}

static inline const char *array_path(const char *name, const char *ending) {
    static char path[4096];
    snprintf(path, sizeof path, "%s.%s", name, ending);
    return path;
}

// Its contents are in NAME.before.npy.
static inline struct memory *memory_named(const char *name) {
    struct memory *memory = replay.memories;
    while (memory < replay.memories + replay.memory_count && strcmp(memory->name, name) != 0)
        memory++;
    if (memory == replay.memories + MOST_OF_EACH)
        cannot("there are too many buffers");
    const char *problem = memory->name ? NULL : array_open(&memory->before, array_path(name, "before.npy"));
    if (problem)
        cannot("%s: %s", array_path(name, "before.npy"), problem);
    replay.memory_count += !memory->name;
    memory->name = name;
    return memory;
}

// Several arguments may be parts of one.
static inline void buffer(const char *name, cl_mem_flags flags, size_t offset, size_t size) {
    struct memory *memory = memory_named(name);
    cl_buffer_region region = {offset, size};
    cl_int status = CL_SUCCESS;
    if (offset > memory->before.size || size > memory->before.size - offset)
        cannot("%s: it has %zu bytes, and main.c wants more", array_path(name, "before.npy"), memory->before.size);
    if (!memory->handle)
        memory->handle = clCreateBuffer(replay.context, flags, memory->before.size, NULL, &status);
    check(status, "clCreateBuffer");
    cl_mem handle = size == memory->before.size
                        ? memory->handle
                        : clCreateSubBuffer(memory->handle, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    check(status, "clCreateSubBuffer");
    argument(sizeof(cl_mem), &handle);
}

// An array of images has their number in the place of its next dimension.
static inline void image(const char *name, cl_mem_object_type type, cl_channel_order order, cl_channel_type channels,
                         size_t width, size_t height, size_t depth, size_t pixel_size) {
    struct memory *memory = memory_named(name);
    cl_image_format format = {order, channels};
    cl_image_desc shape = {.image_type = type, .image_width = width, .image_height = height, .image_depth = depth};
    cl_int status = CL_SUCCESS;
    if (width * height * depth * pixel_size != memory->before.size)
        cannot("%s: it has %zu bytes, which do not make the image of main.c", array_path(name, "before.npy"),
               memory->before.size);
    shape.image_array_size = type == CL_MEM_OBJECT_IMAGE1D_ARRAY   ? height
                             : type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? depth
                                                                   : 0;
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        shape.buffer = clCreateBuffer(replay.context, 0, memory->before.size, NULL, NULL);
    if (!memory->handle)
        memory->handle = clCreateImage(replay.context, CL_MEM_READ_WRITE, &format, &shape, NULL, &status);
    check(status, "clCreateImage");
    memcpy(memory->region, (size_t[]){width, height, depth}, sizeof memory->region);
    argument(sizeof(cl_mem), &memory->handle);
}

static inline void sampler(cl_bool is_normalised, cl_addressing_mode addressing, cl_filter_mode filter) {
    cl_int status;
    cl_sampler handle = clCreateSampler(replay.context, is_normalised, addressing, filter, &status);
    check(status, "clCreateSampler");
    argument(sizeof(cl_sampler), &handle);
}

static inline void local_memory(size_t size) {
    argument(size, NULL);
}

static inline void null_buffer(void) {
    argument(sizeof(cl_mem), NULL);
}

static inline void integer(int64_t value, size_t size) {
    argument(size < sizeof value ? size : sizeof value, &value);
}

static inline void real(double value, size_t size) {
    float single = (float)value;
    argument(size == sizeof value ? size : sizeof single, size == sizeof value ? (void *)&value : &single);
}

// In hexadecimal, in the order of memory.
static inline void bytes(const char *digits) {
    size_t size = strlen(digits) / 2;
    unsigned char *value = calloc(size + 1, 1);
    for (size_t i = 0; value && i < size; i++)
        value[i] = (unsigned char)strtoul((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16);
    argument(size, value);
    free(value);
}

// The output is in NAME.after.npy, unless the launch never ended. `padding` has - for each such byte of an element.
static inline void expect(const char *name, const char *padding) {
    struct memory *memory = memory_named(name);
    const char *problem = array_open(&memory->after, array_path(name, "after.npy"));
    if (!problem && memory->after.size != memory->before.size)
        problem = "it has another size than the input";
    if (problem && access(array_path(name, "after.npy.part"), F_OK) != 0)
        cannot("%s: %s", array_path(name, "after.npy"), problem);
    memory->padding = padding;
}

static inline void global_offset(size_t x, size_t y, size_t z) {
    memcpy(replay.offset, (size_t[]){x, y, z}, sizeof replay.offset);
}

static inline void global_size(size_t x, size_t y, size_t z) {
    memcpy(replay.global, (size_t[]){x, y, z}, sizeof replay.global);
}

static inline void local_size(size_t x, size_t y, size_t z) {
    memcpy(replay.local, (size_t[]){x, y, z}, sizeof replay.local);
}

static inline void upload(const struct memory *memory) {
    if (memory->region[0])
        CALL(clEnqueueWriteImage, replay.queue, memory->handle, CL_TRUE, (size_t[3]){0}, memory->region, 0, 0,
             memory->before.bytes, 0, NULL, NULL);
    else
        CALL(clEnqueueWriteBuffer, replay.queue, memory->handle, CL_TRUE, 0, memory->before.size, memory->before.bytes,
             0, NULL, NULL);
}

static inline unsigned char *download(const struct memory *memory) {
    unsigned char *found = malloc(memory->before.size);
    if (!found)
        cannot("there is no memory for %s", memory->name);
    if (memory->region[0])
        CALL(clEnqueueReadImage, replay.queue, memory->handle, CL_TRUE, (size_t[3]){0}, memory->region, 0, 0, found, 0,
             NULL, NULL);
    else
        CALL(clEnqueueReadBuffer, replay.queue, memory->handle, CL_TRUE, 0, memory->before.size, found, 0, NULL, NULL);
    return found;
}

// FNV-1a, without the padding.
static inline uint64_t hash_of(const struct memory *memory, const unsigned char *found) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0, period = strlen(memory->padding); i < memory->before.size; i++)
        hash = (hash ^ (period && memory->padding[i % period] == '-' ? 0 : found[i])) * 0x100000001b3;
    return hash;
}

struct outcome {
    int differs, is_rounded, varies, is_unrecorded;
};

static inline void judge(struct memory *memory, size_t run, int shows, struct outcome *outcome) {
    unsigned char *found = download(memory);
    const struct array *after = &memory->after;
    uint64_t hash = replay.times > 1 ? hash_of(memory, found) : 0;
    memory->first_hash = run ? memory->first_hash : hash;
    outcome->varies |= hash != memory->first_hash;
    outcome->is_unrecorded |= !after->mapping;
    if (after->mapping) {
        struct array_comparison comparison = {
            after, found, memory->padding,
            tolerance_for(after->kind, after->width, replay.tolerance, replay.has_tolerance),
            array_typical_size(after)};
        struct differences differences = find_differences(&comparison);
        if (differences.count && shows)
            print_differences(&comparison, memory->name, &differences);
        outcome->differs |= differences.count != 0;
        outcome->is_rounded |= differences.rounded != 0;
    }
    free(found);
}

static inline int launch(cl_uint dimensions) {
    struct outcome total = {0};
    struct memory *end = replay.memories + replay.memory_count;
    for (size_t run = 0; run < replay.times; run++) {
        struct outcome outcome = {0};
        for (struct memory *memory = replay.memories; memory < end; memory++)
            upload(memory);
        CALL(clEnqueueNDRangeKernel, replay.queue, replay.kernel, dimensions, replay.offset, replay.global,
             replay.local[0] ? replay.local : NULL, 0, NULL, NULL);
        CALL(clFinish, replay.queue);
        for (struct memory *memory = replay.memories; memory < end; memory++)
            if (memory->padding)
                judge(memory, run, !total.differs, &outcome);
        total = (struct outcome){total.differs + outcome.differs, total.is_rounded | outcome.is_rounded,
                                 total.varies + outcome.varies, outcome.is_unrecorded};
    }
    if (replay.times > 1)
        printf(total.varies ? "the result varies: %d of %zu runs differ from the first\n"
                            : "%d of %zu runs differ from the first\n",
               total.varies, replay.times);
    if (total.differs)
        printf("the outputs are not the recorded ones, in %d of %zu run%s\n", total.differs, replay.times,
               replay.times > 1 ? "s" : "");
    else if (total.is_unrecorded)
        printf("there are no outputs to compare with: the launch had not ended when its process did, and left only "
               ".part files\n");
    else
        printf("the outputs are the recorded ones%s\n", total.is_rounded ? ", but for rounding" : "");
    return total.differs || total.is_unrecorded ? STATUS_OTHER_OUTPUTS : EXIT_SUCCESS;
}
