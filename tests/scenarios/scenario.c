#include "scenario.h"

#include "base/common.h"

cl_platform_id platform;
cl_device_id device;
cl_context context;
cl_command_queue queue;

EMBEDDED_TEXT(samples, "kernels/samples.cl");

void skip_unless(bool possible) {
    if (!possible)
        exit(SKIPPED);
}

void expect_that(bool holds, const char *text, int line) {
    if (!holds && IS_FIXED) {
        fprintf(stderr, "line %d: expected %s\n", line, text);
        exit(EXIT_FAILURE);
    }
}

cl_program program_from(const char *source) {
    return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

cl_program program_from_binary(cl_program original, const char *options) {
    size_t size;
    clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    unsigned char *binary = malloc(size);
    clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
    cl_program program =
        clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&binary, NULL, NULL);
    require(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    free(binary);
    return program;
}

cl_program sample_program(const char *options) {
    cl_program program = program_from(samples);
    require(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

cl_kernel sample_kernel(const char *name) {
    static cl_program program;
    if (!program)
        program = sample_program(NULL);
    return clCreateKernel(program, name, NULL);
}

cl_int launch_on(cl_command_queue on, cl_kernel kernel, size_t items, cl_uint waits, const cl_event *wait_list,
                 cl_event *event) {
    return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, waits, wait_list, event);
}

cl_kernel kernel_from(const char *source, ...) {
    cl_kernel kernel = build_kernel(source, "k");
    va_list buffers;
    va_start(buffers, source);
    cl_uint index = 0;
    for (cl_mem buffer; (buffer = va_arg(buffers, cl_mem));)
        require(SET(kernel, index++, buffer));
    va_end(buffers);
    return kernel;
}

cl_mem buffer_holding(void *bytes, size_t size) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, bytes, NULL);
}

cl_mem blank_buffer(size_t size) {
    return clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL);
}

cl_kernel adder_for(cl_mem buffer) {
    cl_kernel kernel = sample_kernel("add_one");
    require(SET(kernel, 0, buffer));
    return kernel;
}

cl_kernel with_buffer_and(const char *name, cl_mem buffer, int number) {
    cl_kernel kernel = sample_kernel(name);
    SET(kernel, 0, buffer);
    SET(kernel, 1, number);
    return kernel;
}

cl_command_queue new_queue(cl_command_queue_properties properties) {
    cl_command_queue_properties supported = 0;
    clGetDeviceInfo(device, CL_DEVICE_QUEUE_PROPERTIES, sizeof supported, &supported, NULL);
    skip_unless(!(properties & ~supported));
    return clCreateCommandQueue(context, device, properties, NULL);
}

cl_mem new_image(cl_mem_flags flags, size_t width, size_t height, void *pixels) {
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
    return clCreateImage(context, flags | (pixels ? CL_MEM_COPY_HOST_PTR : 0),
                         &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &shape, pixels, NULL);
}

cl_mem sub_buffer(cl_mem parent, size_t origin, size_t size) {
    return clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, NULL);
}

int *shared_ints(size_t count) {
    cl_device_svm_capabilities capabilities = 0;
    clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof capabilities, &capabilities, NULL);
    skip_unless(capabilities);
    int *values = clSVMAlloc(context, CL_MEM_READ_WRITE, count * sizeof(int), 0), zero = 0;
    require(clEnqueueSVMMemFill(queue, values, &zero, sizeof zero, count * sizeof(int), 0, NULL, NULL));
    require(clFinish(queue));
    return values;
}

void *map_pages(size_t size, int protection) {
    return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void *extension_function(const char *name) {
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    skip_unless(function);
    return function;
}

bool device_is(cl_device_type type) {
    cl_device_type own = 0;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof own, &own, NULL);
    return own & type;
}

bool platform_is(const char *wanted) {
    char name[64] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    return strcmp(name, wanted) == 0;
}

void run_on_thread(void *(*routine)(void *), void *argument) {
    pthread_t thread;
    pthread_create(&thread, NULL, routine, argument);
    pthread_join(thread, NULL);
}

void show(const char *question, cl_int status, const unsigned char *answer, size_t size) {
    printf("%s: %d:", question, status);
    for (size_t i = 0; status == CL_SUCCESS && i < size; i++)
        printf(" %02x", answer[i]);
    printf("\n");
}

// A line for each, so a pattern's line breaks are given as returns.
static void list(const struct scenario *scenario) {
    printf("%s\t%s\t%d\t%d\t%s\t", scenario->name, scenario->rule ? scenario->rule : "", scenario->signal,
           scenario->needs_fake, scenario->options ? scenario->options : "");
    for (const char *at = scenario->expect; at && *at; at++)
        putchar(*at == '\n' ? '\r' : *at);
    putchar('\n');
}

int main(int count, char **arguments) {
    extern const struct scenario *const __start_scenarios[], *const __stop_scenarios[];
    for (const struct scenario *const *link = __start_scenarios; link < __stop_scenarios; link++) {
        const struct scenario *scenario = *link;
        if (count == 1) {
            list(scenario);
        } else if (strcmp(arguments[1], scenario->name) == 0) {
            if (scenario->fake)
                strchr(scenario->fake, '=') ? putenv((char *)scenario->fake) : setenv(scenario->fake, "1", true);
            setup();
            scenario->run();
            // Some drivers crash if the process exits under a running command.
            return queue && clFinish(queue) != CL_SUCCESS && IS_FIXED;
        }
    }
    return count > 1;
}
