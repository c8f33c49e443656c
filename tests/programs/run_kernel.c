// Runs a file of tests/kernels/, and prints the buffers. With a second argument, the parameter `bad` is 1.
//
//     // build: OPTIONS
//     // launch: KERNEL GLOBAL[xROWS] LOCAL[xROWS]     any number of these; without one, "probe 8 8"
//     // buffer: NAME INTS [unset]                     without one, 64 ints that count from 0, or 4 for `table`
//
// Parameters of one name share a buffer, and so does NAME_again. A local one has an int for each work-item, an image
// has 6 x 5 pixels, and a sampler clamps unless it is named `plain`.
#include "../cases/case.h"

#include <stdbool.h>

enum { SKIPPED = 77, MOST_BUFFERS = 16, LONGEST = 256 };

static char *source;
static struct buffer {
    char name[LONGEST];
    cl_mem handle;
    size_t count;
    bool is_unset;
} buffers[MOST_BUFFERS];

static const char *directive(const char *from, const char *start) {
    const char *found = strstr(from, start);
    return found ? found + strlen(start) : NULL;
}

static cl_mem buffer_named(char *name) {
    if (strstr(name, "_again"))
        *strstr(name, "_again") = '\0';
    struct buffer *buffer = buffers;
    while (buffer->handle && strcmp(buffer->name, name) != 0)
        buffer++;
    if (buffer->handle)
        return buffer->handle;
    char start[2 * LONGEST], *rest = "";
    snprintf(start, sizeof start, "// buffer: %s ", strcpy(buffer->name, name));
    const char *wish = directive(source, start);
    buffer->count = wish ? strtoul(wish, &rest, 10) : strcmp(name, "table") == 0 ? 4 : 64;
    buffer->is_unset = strncmp(rest, " unset", strlen(" unset")) == 0;
    // Untyped, since a kernel may take it for anything.
    void *contents = buffer->is_unset ? NULL : ramp(buffer->count);
    buffer->handle =
        clCreateBuffer(context, contents ? CL_MEM_COPY_HOST_PTR : 0, buffer->count * sizeof(int), contents, NULL);
    free(contents);
    return buffer->handle;
}

static cl_mem new_image(void) {
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 6, .image_height = 5};
    cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &shape,
                                 ramp(30), NULL);
    if (!image)
        exit(SKIPPED);
    return image;
}

static void set_argument(cl_kernel kernel, cl_uint index, size_t group, int bad) {
    char name[LONGEST], type[LONGEST];
    cl_kernel_arg_address_qualifier space;
    require(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, sizeof name, name, NULL));
    require(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL));
    require(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL));
    void *handle = NULL;
    if (strstr(type, "image"))
        handle = new_image();
    else if (strstr(type, "sampler"))
        handle =
            clCreateSampler(context, CL_FALSE, strcmp(name, "plain") == 0 ? CL_ADDRESS_NONE : CL_ADDRESS_CLAMP_TO_EDGE,
                            CL_FILTER_NEAREST, NULL);
    else if (space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT)
        handle = buffer_named(name);
    require(handle                                 ? clSetKernelArg(kernel, index, sizeof handle, &handle)
            : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? clSetKernelArg(kernel, index, group * sizeof(int), NULL)
                                                   : clSetKernelArg(kernel, index, sizeof bad, &bad));
}

static cl_uint read_sizes(char **text, size_t sizes[2]) {
    sizes[0] = strtoul(*text, text, 10);
    bool has_rows = **text == 'x';
    sizes[1] = has_rows ? strtoul(*text + 1, text, 10) : 1;
    return 1 + has_rows;
}

static void launch(cl_program program, const char *wish, int bad) {
    char *rest = strchr(wish, ' '), *name = strndup(wish, rest - wish);
    size_t global[2], local[2];
    cl_uint dimensions = read_sizes(&rest, global), count = 0;
    read_sizes(&rest, local);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (cl_uint i = 0; i < count; i++)
        set_argument(kernel, i, local[0] * local[1], bad);
    require(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, NULL));
    free(name);
}

static cl_program build(void) {
    const char *wish = directive(source, "// build: ");
    char options[2 * LONGEST];
    snprintf(options, sizeof options, "-cl-kernel-arg-info %.*s", wish ? (int)strcspn(wish, "\n") : 0,
             wish ? wish : "");
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&source, NULL, NULL);
    // Not every device has every version of the language.
    if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS)
        exit(strstr(options, "-cl-std") ? SKIPPED : EXIT_FAILURE);
    return program;
}

int main(int count, char **arguments) {
    FILE *file = count > 1 ? fopen(arguments[1], "r") : NULL;
    if (!file || getdelim(&source, &(size_t){0}, '\0', file) < 0)
        return EXIT_FAILURE;
    setup();
    cl_program program = build();
    const char *wish = directive(source, "// launch: ");
    for (wish = wish ? wish : "probe 8 8"; wish; wish = directive(wish, "// launch: "))
        launch(program, wish, count > 2);
    require(clFinish(queue));
    for (const struct buffer *buffer = buffers; buffer->handle; buffer++) {
        printf("%s", buffer->name);
        for (size_t i = 0; !buffer->is_unset && i < buffer->count; i++)
            printf(" %d", int_at(buffer->handle, i));
        printf("\n");
    }
    return EXIT_SUCCESS;
}
