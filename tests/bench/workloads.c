// workloads NAME [COUNT [ARGUMENT]]: prints the nanoseconds that one operation took, and the peak resident KiB.
#include "../cases/case.h"

#include "base/clock.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

EMBEDDED_TEXT(source, "kernels/bench.cl");

static long count, argument;
static uint64_t started;

static void start_clock(void) {
    started = now_ns();
}

static void launch(cl_kernel kernel, size_t items, cl_event *event) {
    require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, event));
}

static cl_kernel warm_tiny_kernel(void) {
    cl_kernel kernel = build_kernel(source, "tiny");
    cl_mem cell = ramp_buffer(1);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &cell);
    for (int i = 0; i < 10; i++) {
        launch(kernel, 1, NULL);
        clFinish(queue);
    }
    return kernel;
}

static void tiny_launches(void) {
    cl_kernel kernel = warm_tiny_kernel();
    start_clock();
    for (long i = 1; i <= count; i++) {
        launch(kernel, 1, NULL);
        if (i % 100 == 0)
            clFinish(queue);
    }
}

static void profiled_launches(void) {
    cl_event events[100];
    queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_kernel kernel = warm_tiny_kernel();
    start_clock();
    for (long done = 0; done < count; done += 100) {
        for (int i = 0; i < 100; i++)
            launch(kernel, 1, &events[i]);
        clFinish(queue);
        for (int i = 0; i < 100; i++) {
            cl_ulong stamp;
            for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; name++)
                clGetEventProfilingInfo(events[i], name, sizeof stamp, &stamp, NULL);
            clReleaseEvent(events[i]);
        }
    }
}

// The program paces itself by the clock, so it has no backlog although it never waits.
static void unawaited_launches(void) {
    cl_kernel kernel = warm_tiny_kernel();
    start_clock();
    for (long i = 1; i <= count; i++) {
        launch(kernel, 1, NULL);
        if (i % 200 == 0 && clFlush(queue) == CL_SUCCESS)
            usleep(1000);
    }
}

// The argument is how many commands are held back behind a user event first.
static void launches_behind_backlog(void) {
    cl_kernel kernel = warm_tiny_kernel();
    cl_event gate = clCreateUserEvent(context, NULL);
    clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);
    for (long i = 0; i < argument; i++)
        launch(kernel, 1, NULL);
    start_clock();
    for (long i = 0; i < count; i++)
        launch(kernel, 1, NULL);
    uint64_t held = now_ns();
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(queue);
    started += now_ns() - held;
}

// The argument is the number of threads.
static void on_threads(void *(*routine)(void *), void *const *data) {
    pthread_t threads[2];
    start_clock();
    for (long i = 0; i < argument && i < 2; i++)
        pthread_create(&threads[i], NULL, routine, data[i]);
    for (long i = 0; i < argument && i < 2; i++)
        pthread_join(threads[i], NULL);
}

static void *set_repeatedly(void *kernel) {
    cl_mem values = ramp_buffer(1);
    for (int i = 0; i < count; i += 2) {
        clSetKernelArg(kernel, 0, sizeof(cl_mem), &values);
        clSetKernelArg(kernel, 1, sizeof i, &i);
    }
    return NULL;
}

static void argument_settings(void) {
    on_threads(set_repeatedly, (void *[]){build_kernel(source, "spin"), build_kernel(source, "spin")});
}

static void *allocate_repeatedly(void *unused) {
    void *held[64] = {0};
    for (long i = 0; i < count; i++) {
        free(held[i % 64]);
        held[i % 64] = malloc(16 + i % 8 * 24);
    }
    for (int i = 0; i < 64; i++)
        free(held[i]);
    return unused;
}

static void allocations(void) {
    on_threads(allocate_repeatedly, (void *[2]){0});
}

// The argument is how many buffers are made first and kept.
static void buffer_creations(void) {
    cl_mem *kept = calloc(argument + 1, sizeof(cl_mem));
    for (long i = 0; i < argument; i++)
        kept[i] = clCreateBuffer(context, 0, 4096, NULL, NULL);
    start_clock();
    for (long i = 0; i < count; i++)
        clReleaseMemObject(clCreateBuffer(context, 0, 4096, NULL, NULL));
    uint64_t held = now_ns();
    for (long i = 0; i < argument; i++)
        clReleaseMemObject(kept[i]);
    free(kept);
    started += now_ns() - held;
}

// The argument is their size. They are all alive at once, and filled.
static void live_buffers(void) {
    cl_mem *buffers = calloc(count, sizeof(cl_mem));
    void *contents = calloc(argument, 1);
    start_clock();
    for (long i = 0; i < count; i++)
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, argument, contents, NULL);
    for (long i = 0; i < count; i++)
        clReleaseMemObject(buffers[i]);
    free(buffers);
    free(contents);
}

// The argument is their mean size. Three are alive at a time, and filled.
static void varied_buffers(void) {
    void *contents = ramp(argument / 2);
    cl_mem buffers[3] = {ramp_buffer(1), ramp_buffer(1), ramp_buffer(1)};
    start_clock();
    for (long i = 0; i < count; i++) {
        size_t size = argument / 2 + lrand48() % argument;
        clReleaseMemObject(buffers[i % 3]);
        buffers[i % 3] = clCreateBuffer(context, 0, size, NULL, NULL);
        clEnqueueWriteBuffer(queue, buffers[i % 3], CL_TRUE, 0, size, contents, 0, NULL, NULL);
    }
    free(contents);
}

// The argument is the size.
static void transfers(void) {
    int *values = ramp(argument / sizeof(int));
    cl_mem buffer = ramp_buffer(argument / sizeof(int));
    for (long i = -2; i < count; i++) {
        if (!i)
            start_clock();
        clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, argument, values, 0, NULL, NULL);
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, argument, values, 0, NULL, NULL);
    }
    free(values);
}

// The argument is the size of an array, which is written 64 bytes at a time without waiting for each.
static void write_in_slices(const char *values) {
    cl_mem buffer = ramp_buffer(argument / sizeof(int));
    start_clock();
    for (long i = 1; i <= count; i++) {
        size_t offset = i * 4096 % argument;
        clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, 64, values + offset, 0, NULL, NULL);
        if (i % 100 == 0)
            clFinish(queue);
    }
    clFinish(queue);
}

static void sliced_writes(void) {
    int *values = ramp(argument / sizeof(int));
    write_in_slices((char *)values);
    free(values);
}

static void sliced_writes_from_mapping(void) {
    write_in_slices(mmap(NULL, argument, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0));
}

// All are open at once.
static void open_mappings(void) {
    cl_mem buffer = ramp_buffer(count * 32);
    void **pointers = calloc(count, sizeof *pointers);
    start_clock();
    for (long i = 0; i < count; i++)
        pointers[i] = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_WRITE, i * 128, 128, 0, NULL, NULL, NULL);
    clFinish(queue);
    for (long i = 0; i < count; i++)
        clEnqueueUnmapMemObject(queue, buffer, pointers[i], 0, NULL, NULL);
    free(pointers);
}

static void CL_CALLBACK do_nothing(cl_mem buffer, void *data) {
    (void)buffer, (void)data;
}

// Each buffer is released behind a launch that is held back.
static void destructors(void) {
    cl_kernel kernel = warm_tiny_kernel();
    cl_event gate = clCreateUserEvent(context, NULL);
    clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);
    start_clock();
    for (long i = 0; i < count; i++) {
        cl_mem cell = ramp_buffer(1);
        clSetMemObjectDestructorCallback(cell, do_nothing, NULL);
        clSetKernelArg(kernel, 0, sizeof(cl_mem), &cell);
        launch(kernel, 1, NULL);
        clReleaseMemObject(cell);
    }
    clSetUserEventStatus(gate, CL_COMPLETE);
}

// The argument is how many buffers are alive.
static void forks(void) {
    for (long i = 0; i < argument; i++)
        ramp_buffer(64);
    start_clock();
    for (long i = 0; i < count; i++) {
        if (!fork())
            _exit(EXIT_SUCCESS);
        wait(NULL);
    }
}

// The argument is how many heap blocks are made first and kept.
static void transfers_among_blocks(void) {
    static void *volatile last;
    for (long i = 0; i < argument; i++)
        last = malloc(24);
    argument = last ? 64 : 4;
    transfers();
}

// The argument is the kernel's rounds. Each launch is waited for.
static void long_kernels(void) {
    cl_kernel kernel = build_kernel(source, "spin");
    cl_mem values = ramp_buffer(64);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &values);
    for (long i = -10; i < count; i++) {
        int rounds = i < 0 ? 1 : (int)argument;
        if (!i)
            start_clock();
        clSetKernelArg(kernel, 1, sizeof rounds, &rounds);
        launch(kernel, 1, NULL);
        clFinish(queue);
    }
}

int main(int word_count, char **words) {
#define WORKLOAD(name) \
    { #name, name }
    static const struct {
        const char *name;
        void (*run)(void);
    } workloads[] = {WORKLOAD(tiny_launches),
                     WORKLOAD(profiled_launches),
                     WORKLOAD(unawaited_launches),
                     WORKLOAD(launches_behind_backlog),
                     WORKLOAD(argument_settings),
                     WORKLOAD(allocations),
                     WORKLOAD(buffer_creations),
                     WORKLOAD(live_buffers),
                     WORKLOAD(transfers),
                     WORKLOAD(transfers_among_blocks),
                     WORKLOAD(long_kernels),
                     WORKLOAD(varied_buffers),
                     WORKLOAD(sliced_writes),
                     WORKLOAD(sliced_writes_from_mapping),
                     WORKLOAD(open_mappings),
                     WORKLOAD(destructors),
                     WORKLOAD(forks)};
    count = word_count > 2 ? strtol(words[2], NULL, 10) : 1;
    argument = word_count > 3 ? strtol(words[3], NULL, 10) : 0;
    for (size_t i = 0; word_count > 1 && i < sizeof workloads / sizeof *workloads; i++) {
        if (strcmp(words[1], workloads[i].name) != 0)
            continue;
        struct rusage usage;
        setup();
        workloads[i].run();
        clFinish(queue);
        double elapsed = (double)(now_ns() - started);
        getrusage(RUSAGE_SELF, &usage);
        printf("%f %ld\n", elapsed / (double)count, usage.ru_maxrss);
        return EXIT_SUCCESS;
    }
    return EXIT_FAILURE;
}
