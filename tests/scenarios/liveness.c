// clsan's own commands must not hold up the program, nor touch what it has taken back. Here a kernel fills the device
// until the host lets it go, so a call that waits for the device never returns.
#include "scenario.h"

#include <semaphore.h>

#define IN_EVERY_MODE(name) \
    static void name##_body(void); \
    SCENARIO(name) { \
        name##_body(); \
    } \
    SCENARIO(padded_##name, AS_GPU) { \
        name##_body(); \
    } \
    SCENARIO(exact_##name, .options = "kernels=exact") { \
        name##_body(); \
    } \
    static void name##_body(void)

static volatile int *flags; // the host's to the kernel, and the kernel's to the host
static cl_kernel spinner;

// Without CL_MEM_SVM_ATOMICS, which would make some of clsan's checks stand down.
static void prepare_spinner(void) {
    clSVMFree(context, shared_ints(1));
    flags = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof(int), 0);
    skip_unless(flags);
    flags[0] = flags[1] = 0;
    spinner =
        build_kernel("kernel void spin(volatile global int *flags) { flags[1] = 1; while (!flags[0]) {} }", "spin");
    clSetKernelArgSVMPointer(spinner, 0, (void *)flags);
}

static void occupy_device(cl_command_queue on) {
    size_t items = 1024, one = 1;
    require(clEnqueueNDRangeKernel(on, spinner, 1, NULL, &items, &one, 0, NULL, NULL));
    clFlush(on);
    while (!flags[1])
        usleep(1000);
    // For the device's other threads to join in.
    usleep(100000);
}

static void free_device(cl_command_queue on) {
    flags[0] = 1;
    require(clFinish(on));
}

IN_EVERY_MODE(wait_for_earlier_launch_returns) {
    cl_event done;
    prepare_spinner();
    cl_mem buffer = ramp_buffer(250);
    launch_on(queue, adder_for(buffer), 250, 0, NULL, &done);
    occupy_device(queue);
    EXPECT(clWaitForEvents(1, &done) == CL_SUCCESS);
    free_device(queue);
    EXPECT(int_at(buffer, 1) == 2);
}

IN_EVERY_MODE(query_and_free_of_shared_memory_return) {
    cl_event done;
    cl_int status = CL_QUEUED;
    prepare_spinner();
    int *cells = shared_ints(COUNT);
    cl_kernel kernel = sample_kernel("add_one");
    clSetKernelArgSVMPointer(kernel, 0, cells);
    launch_on(queue, kernel, COUNT, 0, NULL, &done);
    occupy_device(queue);
    while (status > CL_COMPLETE)
        clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    clSVMFree(context, cells);
    free_device(queue);
}

IN_EVERY_MODE(finish_and_releases_return_while_another_context_is_busy) {
    static int zeros[COUNT];
    prepare_spinner();
    cl_command_queue busy = queue;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = new_queue(0);
    cl_mem from = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, BYTES, zeros, NULL),
           to = ramp_buffer(COUNT);
    cl_kernel kernel = build_kernel("kernel void first(global int *to, global int *from) { *to = *from; }", "first");
    SET(kernel, 0, to);
    SET(kernel, 1, from);
    LAUNCH(kernel, 1);
    clFlush(queue);
    // Enough to compile and run it, without telling clsan.
    sleep(3);
    occupy_device(busy);
    EXPECT(clFinish(queue) == CL_SUCCESS);
    clReleaseMemObject(from);
    clReleaseMemObject(to);
    clReleaseKernel(kernel);
    teardown(true);
    free_device(queue = busy);
}

SCENARIO(exact_build_returns_on_a_busy_device, .options = "kernels=exact") {
    prepare_spinner();
    occupy_device(queue);
    build_kernel("#if defined(cl_made_up) || MADE_UP\n#error\n#endif\nkernel void late(global int *out) { *out = 1; }",
                 "late");
    free_device(queue);
}

static void overrun_before_busy_spell(void) {
    cl_event done;
    prepare_spinner();
    launch_on(queue, with_buffer_and("store_at", ramp_buffer(250), PICK(250, 0)), 1, 0, NULL, &done);
    occupy_device(queue);
    clWaitForEvents(1, &done);
    free_device(queue);
}

FAULT(padded_finding_comes_once_the_device_is_free, "kernel-out-of-bounds", "store_at writes cells\\[250\\]", AS_GPU) {
    overrun_before_busy_spell();
}

FAULT(exact_finding_comes_once_the_device_is_free, "kernel-out-of-bounds", "store_at writes cells\\[250\\]",
      .options = "kernels=exact") {
    overrun_before_busy_spell();
}

enum { LENT_BYTES = 1 << 20 };

static struct {
    cl_mem buffer;
    void *memory;
    bool is_reused;
    sem_t returned;
} loan;

static void CL_CALLBACK take_memory_back(cl_event event, cl_int status, void *unused) {
    (void)event, (void)status, (void)unused;
    clReleaseMemObject(loan.buffer);
    if (loan.is_reused)
        memset(loan.memory, 0xff, LENT_BYTES);
    else
        munmap(loan.memory, LENT_BYTES);
    sem_post(&loan.returned);
}

IN_EVERY_MODE(read_only_memory_may_be_taken_back_in_a_callback) {
    cl_kernel kernel = sample_kernel("copy");
    cl_mem to = ramp_buffer(COUNT);
    sem_init(&loan.returned, false, 0);
    for (int round = 0; round < 2; round++) {
        cl_event done;
        loan.is_reused = round;
        loan.memory = map_pages(LENT_BYTES, PROT_READ | PROT_WRITE);
        loan.buffer = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, LENT_BYTES, loan.memory, NULL);
        SET(kernel, 0, to);
        SET(kernel, 1, loan.buffer);
        launch_on(queue, kernel, COUNT, 0, NULL, &done);
        clSetEventCallback(done, CL_COMPLETE, take_memory_back, NULL);
        clFlush(queue);
        sem_wait(&loan.returned);
        EXPECT(int_at(to, 5) == 0);
    }
}

FAULT(store_into_read_only_host_memory, "read-only-written", "the kernel wrote to it at offset 12") {
    skip_unless(device_is(CL_DEVICE_TYPE_CPU));
    void *memory = map_pages(BYTES, PROT_READ | PROT_WRITE);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR | PICK(CL_MEM_READ_ONLY, 0), BYTES, memory, NULL);
    LAUNCH(with_buffer_and("store_at", buffer, 3), 1);
}

FAULT(store_into_read_only_that_is_refilled, "read-only-written", "the kernel wrote to it at offset 12") {
    static int zeros[COUNT];
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | PICK(CL_MEM_READ_ONLY, 0), BYTES, zeros, NULL);
    LAUNCH(with_buffer_and("store_at", buffer, 3), 1);
    WRITE(buffer, BYTES, zeros);
}

FAULT(shared_memory_lives_until_its_free_can_run, "shared-pointer", "freed") {
    int *cells = shared_ints(COUNT), first = 0;
    cl_command_queue cleanup = new_queue(0);
    cl_event finished = clCreateUserEvent(context, NULL);
    cl_kernel kernel = sample_kernel("add_one");
    clSetKernelArgSVMPointer(kernel, 0, cells);
    require(clEnqueueSVMFree(cleanup, 1, (void **)&cells, NULL, NULL, 1, &finished, NULL));
    EXPECT(LAUNCH(kernel, COUNT) == CL_SUCCESS);
    EXPECT(clEnqueueSVMMemcpy(queue, CL_TRUE, &first, cells, sizeof first, 0, NULL, NULL) == CL_SUCCESS && first == 1);
    clSetUserEventStatus(finished, CL_COMPLETE);
    clFinish(cleanup);
    if (!IS_FIXED)
        clSVMFree(context, cells);
}

static void CL_CALLBACK note_start(cl_event event, cl_int status, void *started) {
    (void)event, (void)status;
    sem_post(started);
}

SCENARIO(running_command_shows_that_earlier_ones_are_over) {
    cl_mem buffer = ramp_buffer(COUNT);
    cl_event event;
    sem_t started;
    int *source = ramp(COUNT);
    sem_init(&started, false, 0);
    WRITE_LATER(buffer, BYTES, source, NULL);
    launch_on(queue, adder_for(buffer), COUNT, 0, NULL, &event);
    clSetEventCallback(event, CL_RUNNING, note_start, &started);
    clFlush(queue);
    sem_wait(&started);
    free(source);
}

SCENARIO(so_does_a_query_that_says_running) {
    cl_int status = CL_QUEUED;
    cl_event event;
    int *source = ramp(COUNT);
    prepare_spinner();
    WRITE_LATER(ramp_buffer(COUNT), BYTES, source, NULL);
    launch_on(queue, spinner, 1, 0, NULL, &event);
    clFlush(queue);
    while (status > CL_RUNNING)
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    free(source);
    free_device(queue);
}
