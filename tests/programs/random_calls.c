// random_calls SEED STEPS [BAD_STEP]: a random sequence of valid calls on two queues, which prints what it reads.
// At the bad step, one argument is made wrong.
#include "../cases/case.h"

#include <stdbool.h>

enum { SLOTS = 6, QUEUES = 2, MOST_INTS = 3000 };

static struct slot {
    cl_mem buffer;
    size_t count;
    cl_event last; // the command that used it last
} slots[SLOTS];
static cl_command_queue queues[QUEUES];
static cl_kernel kernel;
static int fault = -1;

static size_t pick(size_t choices) {
    return lrand48() % choices;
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

static void renew(struct slot *slot) {
    static const cl_mem_flags flags[] = {0, CL_MEM_READ_WRITE, CL_MEM_ALLOC_HOST_PTR};
    cl_event event = NULL;
    if (slot->buffer)
        clReleaseMemObject(slot->buffer);
    slot->count = 1 + pick(MOST_INTS);
    int *values = ramp(slot->count);
    slot->buffer =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | flags[pick(3)], slot->count * sizeof(int), values, NULL);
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
    printf("%u\n", sum);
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
    enum { READ, WRITE, MAP, COPY, FILL, LAUNCH, RENEW, WAIT, FINISH, KINDS };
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
    else
        require(kind == WAIT ? clWaitForEvents(1, &slot->last) : clFinish(any_queue()));
    conclude(slot, event);
}

int main(int count, char **arguments) {
    if (count < 3)
        return EXIT_FAILURE;
    long seed = strtol(arguments[1], NULL, 10), bad_step = count > 3 ? strtol(arguments[3], NULL, 10) : -1;
    srand48(seed);
    setup();
    queues[0] = queue;
    queues[1] = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    kernel = build_kernel(
        "kernel void stir(global uint *v, int from, int to) { for (int i = from; i < to; i++) v[i] = v[i] * 3 + i; }",
        "stir");
    for (int i = 0; i < SLOTS; i++)
        renew(&slots[i]);
    for (long i = 0, steps = strtol(arguments[2], NULL, 10); i < steps; i++) {
        fault = i == bad_step ? (int)(seed % FAULTS) : -1;
        step();
    }
    for (int i = 0; i < QUEUES; i++)
        require(clFinish(queues[i]));
    return EXIT_SUCCESS;
}
