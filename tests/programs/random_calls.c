// random_calls SEED STEPS [BAD_STEP]: a random sequence of valid calls on two queues, which prints what it reads.
// At the bad step, one argument is made wrong. With THREADS=N in the environment, N sequences share the queues.
#include "../cases/case.h"

#include <pthread.h>
#include <stdbool.h>

enum { SLOTS = 6, QUEUES = 2, MOST_INTS = 3000, MOST_THREADS = 16 };

static _Thread_local struct slot {
    cl_mem buffer;
    size_t count;
    cl_event last; // the command that used it last
} slots[SLOTS];
static cl_command_queue queues[QUEUES];
static cl_program program;
static long steps, bad_step;
static _Thread_local cl_kernel kernel;
static _Thread_local int fault = -1;

static _Thread_local struct sequence {
    pthread_t thread;
    long seed;
    unsigned short random[3];
    FILE *output;
    char *text;
    size_t length;
} * sequence;

static size_t pick(size_t choices) {
    return nrand48(sequence->random) % choices;
}

enum { STRAY_QUEUE, RELEASED_BUFFER, HOST_AS_BUFFER, WRONG_KIND, STRAY_EVENT, PAST_THE_END, SHORT_BLOCK, FAULTS };

static cl_command_queue any_queue(void) {
    cl_command_queue chosen = queues[pick(QUEUES)];
    return fault == STRAY_QUEUE ? (cl_command_queue)0x1230 : chosen;
}

static cl_mem handle_of(const struct slot *slot) {
    static int host_array[64];
    if (fault == RELEASED_BUFFER) {
        cl_mem gone = clCreateBuffer(context, 0, MOST_INTS * sizeof(int), NULL, NULL);
        clReleaseMemObject(gone);
        return gone;
    }
    return fault == HOST_AS_BUFFER ? (cl_mem)host_array : fault == WRONG_KIND ? (cl_mem)kernel : slot->buffer;
}

static const cl_event *wait_list(const struct slot *slot) {
    static cl_event stray = (cl_event)0x4560;
    return fault == STRAY_EVENT ? &stray : &slot->last;
}

// Each command waits for the last one on its buffers, which orders all that conflict.
static void follow(struct slot *slot, cl_event event) {
    if (!event)
        return;
    clRetainEvent(event);
    if (slot->last)
        clReleaseEvent(slot->last);
    slot->last = event;
}

static void conclude(struct slot *slot, cl_event event) {
    follow(slot, event);
    if (event)
        clReleaseEvent(event);
    for (int i = 0; i < QUEUES; i++)
        clFlush(queues[i]);
}

static void CL_CALLBACK free_backing(cl_mem buffer, void *values) {
    (void)buffer;
    free(values);
}

static void renew(struct slot *slot) {
    static const cl_mem_flags flags[] = {0, CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR};
    bool is_lent = !pick(4);
    cl_event event = NULL;
    if (slot->buffer)
        clReleaseMemObject(slot->buffer);
    slot->count = 1 + pick(MOST_INTS);
    int *values = ramp(slot->count);
    slot->buffer = clCreateBuffer(context, is_lent ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR | flags[pick(3)],
                                  slot->count * sizeof(int), values, NULL);
    if (is_lent)
        clSetMemObjectDestructorCallback(slot->buffer, free_backing, values);
    else
        free(values);
    if (!pick(3)) {
        cl_mem whole = slot->buffer;
        slot->count = 1 + pick(slot->count);
        slot->buffer = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                         &(cl_buffer_region){0, slot->count * sizeof(int)}, NULL);
        clReleaseMemObject(whole);
    }
    clEnqueueMarkerWithWaitList(queues[0], 0, NULL, &event);
    conclude(slot, event);
}

static void print_sum(const int *values, size_t count) {
    unsigned sum = 0;
    for (size_t i = 0; values && i < count; i++)
        sum = sum * 31 + values[i];
    fprintf(sequence->output, "%u\n", sum);
}

static void transfer(struct slot *slot, size_t offset, size_t size, bool reads) {
    cl_event event = NULL;
    int *values = ramp(size / sizeof(int) - (fault == SHORT_BLOCK));
    if (!reads)
        clEnqueueWriteBuffer(any_queue(), handle_of(slot), CL_TRUE, offset, size, values, 1, wait_list(slot), &event);
    else if (!clEnqueueReadBuffer(any_queue(), handle_of(slot), CL_TRUE, offset, size, values, 1, wait_list(slot),
                                  &event))
        print_sum(values, size / sizeof(int));
    free(values);
    conclude(slot, event);
}

static void CL_CALLBACK free_source(cl_event event, cl_int status, void *values) {
    (void)event, (void)status;
    free(values);
}

// The program learns that it is over in one of four ways.
static void transfer_later(struct slot *slot, size_t offset, size_t size) {
    enum { CALLBACK, WAIT, POLL, MARKER, WAYS };
    cl_event event, marker;
    cl_int status = CL_QUEUED;
    int *values = ramp(size / sizeof(int));
    size_t way = pick(WAYS);
    bool reads = way != CALLBACK && pick(2);
    require(
        reads
            ? clEnqueueReadBuffer(any_queue(), slot->buffer, CL_FALSE, offset, size, values, 1, &slot->last, &event)
            : clEnqueueWriteBuffer(any_queue(), slot->buffer, CL_FALSE, offset, size, values, 1, &slot->last, &event));
    conclude(slot, event);
    if (way == CALLBACK)
        return require(clSetEventCallback(event, CL_COMPLETE, free_source, values));
    if (way == WAIT)
        require(clWaitForEvents(1, &event));
    while (way == POLL && status != CL_COMPLETE && sched_yield() == 0)
        require(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    if (way == MARKER) {
        require(clEnqueueMarkerWithWaitList(any_queue(), 1, &event, &marker));
        require(clWaitForEvents(1, &marker));
        clReleaseEvent(marker);
    }
    print_sum(values, size / sizeof(int));
    values[0] = -1;
    free(values);
}

// Holds the buffer's next commands back behind a user event for a moment.
static void gate(struct slot *slot) {
    cl_event event, waits[] = {slot->last, clCreateUserEvent(context, NULL)};
    int zero = 0;
    require(clEnqueueFillBuffer(any_queue(), slot->buffer, &zero, sizeof zero, 0, sizeof zero, 2, waits, &event));
    conclude(slot, event);
    clSetUserEventStatus(waits[1], CL_COMPLETE);
    clReleaseEvent(waits[1]);
}

static void map(struct slot *slot, size_t offset, size_t size) {
    cl_event event = NULL;
    int *values = clEnqueueMapBuffer(any_queue(), handle_of(slot), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, offset, size, 1,
                                     wait_list(slot), NULL, NULL);
    if (!values)
        return;
    print_sum(values, size / sizeof(int));
    values[0] ^= 5;
    clEnqueueUnmapMemObject(any_queue(), slot->buffer, values, 0, NULL, &event);
    conclude(slot, event);
}

static void copy(struct slot *slot, size_t offset, size_t size) {
    struct slot *from = &slots[(slot - slots + 1 + pick(SLOTS - 1)) % SLOTS];
    cl_event event = NULL, waits[] = {*wait_list(slot), from->last};
    size = size < from->count * sizeof(int) || fault == PAST_THE_END ? size : from->count * sizeof(int);
    clEnqueueCopyBuffer(any_queue(), from->buffer, handle_of(slot), 0, offset, size, 2, waits, &event);
    follow(from, event);
    conclude(slot, event);
}

static void launch(struct slot *slot, size_t offset, size_t size) {
    cl_event event = NULL;
    cl_mem buffer = handle_of(slot);
    size_t one = 1;
    int numbers[] = {(int)(offset / sizeof(int)), (int)((offset + size) / sizeof(int))};
    if (clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer) != CL_SUCCESS)
        return;
    clSetKernelArg(kernel, 1, sizeof(int), &numbers[0]);
    clSetKernelArg(kernel, 2, sizeof(int), &numbers[1]);
    clEnqueueNDRangeKernel(any_queue(), kernel, 1, NULL, &one, &one, 1, wait_list(slot), &event);
    conclude(slot, event);
}

static void step(void) {
    enum { READ, WRITE, MAP, COPY, FILL, LAUNCH, RENEW, LATER, GATE, WAIT, FINISH, KINDS };
    struct slot *slot = &slots[pick(SLOTS)];
    size_t first = pick(slot->count), offset = first * sizeof(int);
    size_t size = (fault == PAST_THE_END ? slot->count - first + 1 : 1 + pick(slot->count - first)) * sizeof(int);
    // An overrun into the rest of a sub-buffer's parent takes kernels=exact.
    size_t kind = pick(fault < 0 ? KINDS : fault == SHORT_BLOCK ? MAP : fault == PAST_THE_END ? LAUNCH : RENEW);
    cl_event event = NULL;
    if (kind == READ || kind == WRITE)
        transfer(slot, offset, size, kind == READ);
    else if (kind == MAP || kind == COPY || kind == LAUNCH)
        (kind == MAP ? map : kind == COPY ? copy : launch)(slot, offset, size);
    else if (kind == FILL)
        clEnqueueFillBuffer(any_queue(), handle_of(slot), &first, sizeof(int), offset, size, 1, wait_list(slot),
                            &event);
    else if (kind == RENEW)
        renew(slot);
    else if (kind == LATER)
        transfer_later(slot, offset, size);
    else if (kind == GATE)
        gate(slot);
    else
        require(kind == WAIT ? clWaitForEvents(1, &slot->last) : clFinish(any_queue()));
    conclude(slot, event);
}

static void *run_sequence(void *own) {
    sequence = own;
    sequence->random[1] = sequence->seed;
    sequence->output = open_memstream(&sequence->text, &sequence->length);
    kernel = clCreateKernel(program, "stir", NULL);
    for (int i = 0; i < SLOTS; i++)
        renew(&slots[i]);
    for (long i = 0; i < steps; i++) {
        fault = i == bad_step ? (int)(sequence->seed % FAULTS) : -1;
        step();
    }
    for (int i = 0; i < QUEUES; i++)
        require(clFinish(queues[i]));
    fclose(sequence->output);
    return NULL;
}

int main(int count, char **arguments) {
    static struct sequence sequences[MOST_THREADS];
    const char *threads = getenv("THREADS");
    long width = threads ? strtol(threads, NULL, 10) : 1;
    if (count < 3 || width > MOST_THREADS)
        return EXIT_FAILURE;
    steps = strtol(arguments[2], NULL, 10);
    bad_step = count > 3 ? strtol(arguments[3], NULL, 10) : -1;
    setup();
    queues[0] = queue;
    queues[1] = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_kernel first = build_kernel(
        "kernel void stir(global uint *v, int from, int to) { for (int i = from; i < to; i++) v[i] = v[i] * 3 + i; }",
        "stir");
    clGetKernelInfo(first, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    for (long i = 0; i < width; i++) {
        sequences[i].seed = strtol(arguments[1], NULL, 10) + 1000 * i;
        pthread_create(&sequences[i].thread, NULL, run_sequence, &sequences[i]);
    }
    for (long i = 0; i < width; i++) {
        pthread_join(sequences[i].thread, NULL);
        fputs(sequences[i].text, stdout);
        free(sequences[i].text);
    }
    return EXIT_SUCCESS;
}
