// patterns NAME COUNT: ordinary ways to use OpenCL. It prints the nanoseconds that one pass took.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "../cases/case.h"

#include "base/clock.h"

#include <pthread.h>

enum { ITEMS = 256, BYTES = ITEMS * sizeof(float), BATCH = 50, SIDE = 16, MOST_THREADS = 8, WARM_PASSES = 200 };

static const char *source =
    "kernel void blend(global const float *a, global const float *b, global float *out, float x, float y, int count) "
    "{\n"
    "    int i = get_global_id(0);\n"
    "    if (i < count) out[i] = x * a[i] + y * b[i];\n"
    "}\n"
    "kernel void paint(write_only image2d_t image) { write_imagef(image, (int2)(get_global_id(0) % 16, "
    "get_global_id(0) / 16), 1); }\n";

struct worker {
    cl_command_queue queue;
    cl_kernel blend, paint;
    cl_mem a, b, out, whole, image;
    float *shared, host[ITEMS * 4];
    cl_event last;
};

static cl_program program;
static long passes;
static void (*pass)(struct worker *);
static pthread_barrier_t start;

static void set_arguments(const struct worker *worker, cl_kernel kernel, cl_mem out) {
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &worker->a);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &worker->b);
    clSetKernelArg(kernel, 2, sizeof(cl_mem), &out);
    clSetKernelArg(kernel, 3, sizeof(float), &(float){2});
    clSetKernelArg(kernel, 4, sizeof(float), &(float){3});
    clSetKernelArg(kernel, 5, sizeof(int), &(int){ITEMS});
}

static void launch(const struct worker *worker, cl_kernel kernel) {
    require(clEnqueueNDRangeKernel(worker->queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL));
}

static void blend_into(const struct worker *worker, cl_mem out) {
    set_arguments(worker, worker->blend, out);
    launch(worker, worker->blend);
}

static void six_arguments(struct worker *worker) {
    blend_into(worker, worker->out);
}

static void event_chain(struct worker *worker) {
    cl_event before = worker->last;
    require(clEnqueueNDRangeKernel(worker->queue, worker->blend, 1, NULL, &(size_t){ITEMS}, NULL, !!before,
                                   before ? &before : NULL, &worker->last));
    if (before)
        clReleaseEvent(before);
}

static void new_kernel(struct worker *worker) {
    cl_kernel kernel = clCreateKernel(program, "blend", NULL);
    set_arguments(worker, kernel, worker->out);
    launch(worker, kernel);
    clReleaseKernel(kernel);
}

static void temporary_buffer(struct worker *worker) {
    cl_mem out = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    blend_into(worker, out);
    clReleaseMemObject(out);
}

static void small_read(struct worker *worker) {
    launch(worker, worker->blend);
    require(clEnqueueReadBuffer(worker->queue, worker->out, CL_TRUE, 0, sizeof(float), worker->host, 0, NULL, NULL));
}

static void sub_buffer(struct worker *worker) {
    cl_mem part =
        clCreateSubBuffer(worker->whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){BYTES, BYTES}, NULL);
    blend_into(worker, part);
    clReleaseMemObject(part);
}

static void map_and_unmap(struct worker *worker) {
    float *mapped = clEnqueueMapBuffer(worker->queue, worker->a, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, NULL);
    mapped[0] = 1;
    require(clEnqueueUnmapMemObject(worker->queue, worker->a, mapped, 0, NULL, NULL));
}

static void fill_and_copy(struct worker *worker) {
    require(clEnqueueFillBuffer(worker->queue, worker->a, &(float){1}, sizeof(float), 0, BYTES, 0, NULL, NULL));
    require(clEnqueueCopyBuffer(worker->queue, worker->a, worker->b, 0, 0, BYTES, 0, NULL, NULL));
}

static void small_image(struct worker *worker) {
    require(clEnqueueWriteImage(worker->queue, worker->image, CL_FALSE, (size_t[3]){0}, (size_t[]){SIDE, SIDE, 1}, 0, 0,
                                worker->host, 0, NULL, NULL));
    launch(worker, worker->paint);
}

static void shared_memory(struct worker *worker) {
    clSetKernelArgSVMPointer(worker->blend, 2, worker->shared);
    launch(worker, worker->blend);
    require(clEnqueueSVMMap(worker->queue, CL_TRUE, CL_MAP_READ, worker->shared, BYTES, 0, NULL, NULL));
    require(clEnqueueSVMUnmap(worker->queue, worker->shared, 0, NULL, NULL));
}

static void run_passes(struct worker *worker, long count) {
    for (long i = 1; i <= count; i++) {
        pass(worker);
        if (i % BATCH == 0 || i == count)
            clFinish(worker->queue);
    }
}

static cl_mem float_buffer(size_t size) {
    static float zeros[2 * ITEMS];
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, zeros, NULL);
}

static void prepare(struct worker *worker) {
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
    *worker = (struct worker){clCreateCommandQueue(context, device, 0, NULL),
                              clCreateKernel(program, "blend", NULL),
                              clCreateKernel(program, "paint", NULL),
                              float_buffer(BYTES),
                              float_buffer(BYTES),
                              float_buffer(BYTES),
                              float_buffer(2L * BYTES),
                              clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, NULL, NULL),
                              .shared = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0)};
    // NVIDIA moves each sub-buffer to the device and back until a command has used its parent.
    require(clEnqueueFillBuffer(worker->queue, worker->whole, &(float){0}, sizeof(float), 0, BYTES, 0, NULL, NULL));
    set_arguments(worker, worker->blend, worker->out);
    clSetKernelArg(worker->paint, 0, sizeof(cl_mem), &worker->image);
    run_passes(worker, WARM_PASSES);
}

static void *work(void *worker) {
    pthread_barrier_wait(&start);
    run_passes(worker, passes);
    return NULL;
}

static double time_on_threads(int count) {
    static struct worker workers[MOST_THREADS];
    pthread_t threads[MOST_THREADS];
    pthread_barrier_init(&start, NULL, count);
    for (int i = 0; i < count; i++)
        prepare(&workers[i]);
    for (int i = 1; i < count; i++)
        pthread_create(&threads[i], NULL, work, &workers[i]);
    uint64_t began = now_ns();
    work(&workers[0]);
    for (int i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    return (double)(now_ns() - began);
}

int main(int word_count, char **words) {
#define PATTERN(name) \
    { #name, name, 1 }
    static const struct {
        const char *name;
        void (*pass)(struct worker *);
        int threads;
    } patterns[] = {PATTERN(six_arguments),
                    PATTERN(event_chain),
                    PATTERN(new_kernel),
                    PATTERN(temporary_buffer),
                    PATTERN(small_read),
                    PATTERN(sub_buffer),
                    PATTERN(map_and_unmap),
                    PATTERN(fill_and_copy),
                    PATTERN(small_image),
                    PATTERN(shared_memory),
                    {"two_threads", six_arguments, 2},
                    {"eight_threads", six_arguments, 8}};
    for (size_t i = 0; word_count == 3 && i < sizeof patterns / sizeof *patterns; i++) {
        if (strcmp(words[1], patterns[i].name) != 0)
            continue;
        pass = patterns[i].pass;
        passes = strtol(words[2], NULL, 10) / patterns[i].threads;
        setup();
        program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        require(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        printf("%f\n", time_on_threads(patterns[i].threads) / (double)(passes * patterns[i].threads));
        return EXIT_SUCCESS;
    }
    return EXIT_FAILURE;
}
