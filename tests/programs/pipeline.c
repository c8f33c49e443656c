// Three kernels in a row, over a buffer, a sub-buffer, an image and SVM, with a mistake for each word that is given:
//
//     zero      an input of 0, which the second kernel makes a NaN of
//     other     one different element in the upload
//     warm      an extra first launch
//     groups    another local size
//     overrun   the last kernel is launched over too many elements
//     crash     it stores far away
//     gated     all of it waits for a user event, in two queues, and the upload comes last
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "../cases/case.h"

#include <stdbool.h>

enum { WIDTH = 32, HEIGHT = 16, COUNT = WIDTH * HEIGHT, BYTES = COUNT * sizeof(float), SKIPPED = 77 };

static const char *source =
    "#include \"weights.h\"\n"
    "kernel void scale(global const float *in, global float *scaled, float gain) {\n"
    "    size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);\n"
    "    scaled[i] = gain * in[i];\n"
    "}\n"
    "kernel void shade(global const float *scaled, write_only image2d_t picture) {\n"
    "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "    float value = scaled[at.y * WIDTH + at.x];\n"
    "    write_imagef(picture, at, (float4)(sin(value) / value));\n"
    "}\n"
    "typedef struct { int x, stride; } cursor;\n"
    "kernel void gather(read_only image2d_t picture, sampler_t sampler, global float *out, local float *unused, cursor "
    "start) {\n"
    "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "    out[(long)at.y * start.stride + at.x] = WEIGHT * read_imagef(picture, sampler, at).x + start.x;\n"
    "}\n";

static char **words;

static bool has(const char *word) {
    for (char **given = words; *given; given++)
        if (strcmp(*given, word) == 0)
            return true;
    return false;
}

static cl_program build(void) {
    FILE *header = fopen("weights.h", "w");
    fputs("#define WEIGHT 0.5f\n", header);
    fclose(header);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    require(clBuildProgram(program, 0, NULL, "-I. -DWIDTH=32", NULL, NULL));
    return program;
}

static cl_event launch(cl_command_queue on, cl_kernel kernel, size_t rows, cl_event after) {
    cl_event done;
    require(clEnqueueNDRangeKernel(on, kernel, 2, NULL, (size_t[]){WIDTH, rows}, (size_t[]){has("groups") ? 4 : 8, 1},
                                   !!after, after ? &after : NULL, &done));
    clFlush(on);
    return done;
}

int main(int count, char **arguments) {
    float values[COUNT];
    words = arguments + !!count;
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)(i + 1) / 64;
    values[37] = has("zero") ? 0 : has("other") ? 9 : values[37];
    setup();
    cl_program program = build();
    cl_command_queue second = has("gated") ? clCreateCommandQueue(context, device, 0, NULL) : queue;
    cl_event gate = has("gated") ? clCreateUserEvent(context, NULL) : NULL;
    cl_mem whole = clCreateBuffer(context, 0, 2L * BYTES, NULL, NULL),
           out = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    cl_mem in = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){BYTES, BYTES}, NULL);
    cl_mem picture = clCreateImage(
        context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT},
        &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT}, NULL,
        NULL);
    cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
    float *scaled = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0), gain = 0.1F;
    if (!scaled || !picture)
        return SKIPPED;
    cl_kernel scale = clCreateKernel(program, "scale", NULL), shade = clCreateKernel(program, "shade", NULL),
              gather = clCreateKernel(program, "gather", NULL);
    clSetKernelArg(scale, 0, sizeof(cl_mem), &in);
    clSetKernelArgSVMPointer(scale, 1, scaled);
    clSetKernelArg(scale, 2, sizeof gain, &gain);
    clSetKernelArgSVMPointer(shade, 0, scaled);
    clSetKernelArg(shade, 1, sizeof(cl_mem), &picture);
    clSetKernelArg(gather, 0, sizeof(cl_mem), &picture);
    clSetKernelArg(gather, 1, sizeof(cl_sampler), &sampler);
    clSetKernelArg(gather, 2, sizeof(cl_mem), &out);
    clSetKernelArg(gather, 3, 64, NULL);
    clSetKernelArg(gather, 4, 2 * sizeof(int), (int[]){1, has("crash") ? 1 << 30 : WIDTH});
    if (!gate)
        require(clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
    if (has("warm"))
        launch(queue, scale, HEIGHT, NULL);
    cl_event done = launch(queue, gather, HEIGHT + has("overrun"),
                           launch(second, shade, HEIGHT, launch(queue, scale, HEIGHT, gate)));
    if (gate) {
        require(clEnqueueWriteBuffer(clCreateCommandQueue(context, device, 0, NULL), in, CL_TRUE, 0, BYTES, values, 0,
                                     NULL, NULL));
        clSetUserEventStatus(gate, CL_COMPLETE);
    }
    require(clEnqueueReadBuffer(second, out, CL_TRUE, 0, BYTES, values, 1, &done, NULL));
    clSVMFree(context, scaled);
    printf("%.4f %.4f\n", values[0], values[COUNT - 1]);
    return EXIT_SUCCESS;
}
