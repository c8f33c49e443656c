// churn SEED THREADS JOBS: a correct program whose threads share contexts, queues and inputs, and replace them while
// others use them. Each job makes its own objects, ends in one of several ways, and releases them in any order.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "../cases/case.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { COUNT = 50, BYTES = COUNT * sizeof(int), PAGE = 4096, WORLDS = 2, MOST_THREADS = 16, MOST_LAUNCHES = 3 };

static const char *source =
    "kernel void add(global int *sums, global int *terms) { sums[get_global_id(0)] += terms[get_global_id(0)]; }";

struct world {
    cl_context context;
    cl_program program;
    cl_command_queue queue;
    cl_mem terms;
};

struct job {
    struct world world;
    cl_kernel kernel;
    cl_mem sums;
    cl_event last;
    int launches, results[COUNT];
    size_t release_order;
};

static struct world worlds[WORLDS];
static pthread_mutex_t worlds_mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_long unfinished, wrong;
static long jobs;
static _Thread_local unsigned short random_state[3];

static size_t pick(size_t choices) {
    return nrand48(random_state) % choices;
}

static cl_command_queue new_queue(cl_context owner) {
    static const cl_command_queue_properties flags[] = {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                                        CL_QUEUE_PROFILING_ENABLE};
    cl_command_queue_properties supported = 0;
    clGetDeviceInfo(device, CL_DEVICE_QUEUE_PROPERTIES, sizeof supported, &supported, NULL);
    return clCreateCommandQueue(owner, device, flags[pick(3)] & supported, NULL);
}

static cl_mem new_terms(cl_context owner) {
    int *values = ramp(COUNT);
    cl_mem terms = clCreateBuffer(owner, CL_MEM_COPY_HOST_PTR | (pick(2) ? CL_MEM_READ_ONLY : 0), BYTES, values, NULL);
    free(values);
    return terms;
}

static struct world new_world(void) {
    struct world world = {.context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)};
    world.program = clCreateProgramWithSource(world.context, 1, &source, NULL, NULL);
    require(clBuildProgram(world.program, 0, NULL, NULL, NULL, NULL));
    world.queue = new_queue(world.context);
    world.terms = new_terms(world.context);
    return world;
}

static void release_job(struct job *job) {
    enum { CONTEXT, PROGRAM, QUEUE, TERMS, KERNEL, SUMS, EVENT, PARTS };
    // PARTS is prime, so any stride reaches them all.
    size_t part = job->release_order % PARTS, stride = 1 + job->release_order / PARTS % (PARTS - 1);
    for (size_t i = 0; i < PARTS; i++, part = (part + stride) % PARTS) {
        if (part == CONTEXT)
            require(clReleaseContext(job->world.context));
        else if (part == PROGRAM)
            require(clReleaseProgram(job->world.program));
        else if (part == QUEUE)
            require(clReleaseCommandQueue(job->world.queue));
        else if (part == TERMS)
            require(clReleaseMemObject(job->world.terms));
        else if (job->kernel)
            require(part == KERNEL ? clReleaseKernel(job->kernel)
                    : part == SUMS ? clReleaseMemObject(job->sums)
                                   : clReleaseEvent(job->last));
    }
    free(job);
}

static struct job *new_job(struct world world) {
    struct job *job = calloc(1, sizeof *job);
    job->world = world;
    job->release_order = pick(1000);
    return job;
}

static void replace_world(void) {
    struct world fresh = new_world();
    pthread_mutex_lock(&worlds_mutex);
    struct world *place = &worlds[pick(WORLDS)], old = *place;
    *place = fresh;
    pthread_mutex_unlock(&worlds_mutex);
    release_job(new_job(old));
}

static struct world borrow_world(void) {
    pthread_mutex_lock(&worlds_mutex);
    struct world *shared = &worlds[pick(WORLDS)];
    if (!pick(8)) {
        clReleaseMemObject(shared->terms);
        shared->terms = new_terms(shared->context);
    } else if (!pick(8)) {
        clReleaseCommandQueue(shared->queue);
        shared->queue = new_queue(shared->context);
    }
    struct world world = *shared;
    clRetainContext(world.context);
    clRetainProgram(world.program);
    clRetainMemObject(world.terms);
    if (pick(3))
        clRetainCommandQueue(world.queue);
    else
        world.queue = new_queue(world.context);
    pthread_mutex_unlock(&worlds_mutex);
    return world;
}

static void CL_CALLBACK free_backing(cl_mem buffer, void *backing) {
    (void)buffer;
    free(backing);
}

static cl_mem new_sums(cl_context owner) {
    void *backing = pick(4) ? NULL : aligned_alloc(PAGE, PAGE);
    cl_mem whole = clCreateBuffer(owner, backing ? CL_MEM_USE_HOST_PTR : 0, BYTES, backing, NULL);
    if (backing)
        clSetMemObjectDestructorCallback(whole, free_backing, backing);
    if (pick(4))
        return whole;
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, BYTES}, NULL);
    clReleaseMemObject(whole);
    return part;
}

static void follow(struct job *job, cl_event event) {
    clReleaseEvent(job->last);
    job->last = event;
}

static void launch(struct job *job) {
    size_t count = COUNT;
    cl_event event;
    clSetKernelArg(job->kernel, 0, sizeof(cl_mem), &job->sums);
    clSetKernelArg(job->kernel, 1, sizeof(cl_mem), &job->world.terms);
    require(clEnqueueNDRangeKernel(job->world.queue, job->kernel, 1, NULL, &count, &count, 1, &job->last, &event));
    follow(job, event);
    job->launches++;
}

static void ask_for_a_count(const struct job *job) {
    cl_uint count = 0;
    size_t which = pick(3);
    require(which == 0   ? clGetContextInfo(job->world.context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL)
            : which == 1 ? clGetMemObjectInfo(job->world.terms, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL)
                         : clGetEventInfo(job->last, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL));
    wrong += !count;
}

static void verify(const struct job *job) {
    for (int i = 0; i < COUNT; i++)
        wrong += job->results[i] != i * job->launches;
}

static void CL_CALLBACK count_off(cl_event event, cl_int status, void *job) {
    (void)event;
    wrong += status != CL_COMPLETE;
    if (job)
        verify(job);
    free(job);
    unfinished--;
}

static void finish(struct job *job) {
    enum { BLOCKING_READ, WAIT, FINISH, CALLBACK, ABANDON, ENDINGS };
    size_t ending = pick(ENDINGS);
    struct job *reader = ending == CALLBACK ? memcpy(malloc(sizeof *job), job, sizeof *job) : job;
    cl_event event;
    if (ending != ABANDON) {
        require(clEnqueueReadBuffer(job->world.queue, job->sums, ending == BLOCKING_READ, 0, BYTES, reader->results, 1,
                                    &job->last, &event));
        follow(job, event);
    }
    if (ending >= CALLBACK) {
        unfinished++;
        require(clSetEventCallback(job->last, CL_COMPLETE, count_off, ending == CALLBACK ? reader : NULL));
        return require(clFlush(job->world.queue));
    }
    if (ending != BLOCKING_READ)
        require(ending == WAIT ? clWaitForEvents(1, &job->last) : clFinish(job->world.queue));
    verify(job);
}

static void *work(void *seed) {
    memcpy(random_state, &seed, sizeof random_state);
    for (long done = 0; done < jobs; done++) {
        if (!pick(200))
            replace_world();
        int zero = 0;
        struct job *job = new_job(borrow_world());
        job->kernel = clCreateKernel(job->world.program, "add", NULL);
        job->sums = new_sums(job->world.context);
        require(clEnqueueFillBuffer(job->world.queue, job->sums, &zero, sizeof zero, 0, BYTES, 0, NULL, &job->last));
        for (size_t left = 1 + pick(MOST_LAUNCHES); left; left--)
            launch(job);
        if (!pick(10))
            ask_for_a_count(job);
        finish(job);
        release_job(job);
    }
    return NULL;
}

int main(int count, char **arguments) {
    pthread_t threads[MOST_THREADS];
    long width = count == 4 ? strtol(arguments[2], NULL, 10) : 0;
    if (width < 1 || width > MOST_THREADS)
        return EXIT_FAILURE;
    long seed = strtol(arguments[1], NULL, 10);
    jobs = strtol(arguments[3], NULL, 10);
    setup();
    for (size_t i = 0; i < WORLDS; i++)
        worlds[i] = new_world();
    for (long i = 0; i < width; i++)
        pthread_create(&threads[i], NULL, work, (void *)((seed * MOST_THREADS + i) << 16));
    for (long i = 0; i < width; i++)
        pthread_join(threads[i], NULL);
    while (unfinished)
        usleep(1000);
    for (size_t i = 0; i < WORLDS; i++)
        release_job(new_job(worlds[i]));
    return teardown(!wrong);
}
