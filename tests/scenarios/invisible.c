// What a correct program could ask in order to notice clsan. The answers are compared with those of a bare run.
#include "scenario.h"

#include <errno.h>
#include <sys/wait.h>

SCENARIO(queue_properties_and_profiling) {
    const cl_queue_properties empty[] = {0}, plain[] = {CL_QUEUE_PROPERTIES, 0, 0},
                              profiled[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    const cl_queue_properties *lists[] = {NULL, empty, plain, profiled};
    for (size_t i = 0; i < 5; i++) {
        cl_command_queue own = i < 4 ? clCreateCommandQueueWithProperties(context, device, lists[i], NULL) : queue;
        cl_event done;
        cl_ulong end;
        SHOW(clGetCommandQueueInfo, own, CL_QUEUE_PROPERTIES);
        SHOW(clGetCommandQueueInfo, own, CL_QUEUE_PROPERTIES_ARRAY);
        launch_on(own, adder_for(ramp_buffer(COUNT)), COUNT, 0, NULL, &done);
        clWaitForEvents(1, &done);
        printf("%d\n", clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    }
}

SCENARIO(build_options_and_argument_info) {
    const char *options[] = {NULL, "", "-DWIDTH=4", "-cl-kernel-arg-info -w"};
    for (size_t i = 0; i < 4; i++) {
        cl_program program = program_from("kernel void answer(global int *out) { *out = 42; }");
        char byte;
        require(clBuildProgram(program, 0, NULL, options[i], NULL, NULL));
        SHOW(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS);
        printf("%d\n", clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, 1, &byte, NULL));
        SHOW(clGetKernelArgInfo, clCreateKernel(program, "answer", NULL), 0, CL_KERNEL_ARG_NAME);
        SHOW(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
    }
}

SCENARIO(reference_counts) {
    cl_mem buffer = ramp_buffer(COUNT);
    cl_kernel kernel = adder_for(buffer);
    cl_event gate = clCreateUserEvent(context, NULL), done;
    launch_on(queue, kernel, COUNT, 1, &gate, &done);
    LAUNCH(kernel, COUNT);
    SHOW(clGetEventInfo, done, CL_EVENT_REFERENCE_COUNT);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(queue);
    // Drivers let go of their own references a little after the wait.
    usleep(200000);
    SHOW(clGetEventInfo, done, CL_EVENT_REFERENCE_COUNT);
    clReleaseEvent(done);
    SHOW(clGetCommandQueueInfo, queue, CL_QUEUE_REFERENCE_COUNT);
    SHOW(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT);
    SHOW(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT);
    SHOW(clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT);
}

static atomic_bool context_is_gone;

static void CL_CALLBACK note_context_gone(cl_context gone, void *unused) {
    (void)gone, (void)unused;
    context_is_gone = true;
}

SCENARIO(context_dies_without_a_wait) {
    cl_mem buffer = ramp_buffer(COUNT);
    clSetContextDestructorCallback(context, note_context_gone, NULL);
    clEnqueueFillBuffer(queue, buffer, "abcd", 4, 0, BYTES, 0, NULL, NULL);
    clReleaseMemObject(buffer);
    teardown(true);
    queue = NULL;
    for (int tries = 0; tries < 200 && !context_is_gone; tries++)
        usleep(10000);
    printf("%d\n", context_is_gone);
}

static atomic_bool all_is_released;

static void CL_CALLBACK outlive_the_releases(cl_event event, cl_int status, void *main_thread) {
    (void)event, (void)status;
    while (!all_is_released && !pthread_equal(pthread_self(), *(pthread_t *)main_thread))
        usleep(1000);
}

SCENARIO(context_dies_with_its_last_callback, AS_GPU) {
    static pthread_t self;
    cl_mem buffer = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    cl_event gate = clCreateUserEvent(context, NULL), done;
    self = pthread_self();
    // Other drivers' releases may wait for the callback.
    skip_unless(platform_is("Portable Computing Language"));
    clSetContextDestructorCallback(context, note_context_gone, NULL);
    clEnqueueFillBuffer(queue, buffer, "abcd", 4, 0, BYTES, 1, &gate, &done);
    clSetEventCallback(done, CL_COMPLETE, outlive_the_releases, &self);
    clReleaseMemObject(buffer);
    clReleaseEvent(done);
    teardown(true);
    queue = NULL;
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    all_is_released = true;
    for (int tries = 0; tries < 200 && !context_is_gone; tries++)
        usleep(10000);
    printf("%d\n", context_is_gone);
}

SCENARIO(no_callback_is_added_where_that_is_unsafe, .needs_fake = true, .fake = "FAKE_FATAL_CALLBACKS") {
    // Other drivers' clReleaseCommandQueue may wait for the gate.
    skip_unless(device_is(CL_DEVICE_TYPE_CPU));
    cl_command_queue own = new_queue(0);
    cl_mem buffer = ramp_buffer(COUNT);
    cl_event gate = clCreateUserEvent(context, NULL), done;
    launch_on(own, adder_for(buffer), COUNT, 1, &gate, &done);
    clReleaseCommandQueue(own);
    clSetUserEventStatus(gate, CL_COMPLETE);
    EXPECT(clWaitForEvents(1, &done) == CL_SUCCESS && int_at(buffer, 0) == 1);
}

SCENARIO(errno_is_the_drivers) {
    static int values[COUNT];
    cl_mem buffer = ramp_buffer(COUNT);
    cl_kernel kernel = adder_for(buffer);
    errno = EDOM;
    clRetainMemObject(buffer);
    SET(kernel, 0, buffer);
    READ(buffer, BYTES, values);
    printf("%d\n", errno);
}

SCENARIO(descriptors_are_the_programs) {
    skip_unless(device_is(CL_DEVICE_TYPE_CPU));
    cl_kernel kernel = adder_for(ramp_buffer(COUNT));
    LAUNCH(kernel, COUNT);
    clFinish(queue);
    printf("%d\n", dup(0));
    closefrom(3);
    int files[8];
    for (size_t i = 0; i < 8; i++)
        files[i] = fileno(tmpfile());
    // Enough for the trace to grow several times.
    for (int i = 0; i < 20000; i++)
        LAUNCH(kernel, COUNT);
    clFinish(queue);
    for (size_t i = 0; i < 8; i++)
        printf("%d %ld\n", files[i], (long)lseek(files[i], 0, SEEK_END));
    printf("%d\n", dup(0));
}

static void show_disposition(int number) {
    struct sigaction action;
    Dl_info place = {0};
    sigaction(number, NULL, &action);
    dladdr(action.sa_handler, &place);
    printf("%d: %s %lx %x %d\n", number, place.dli_fname ? basename(place.dli_fname) : "",
           (uintptr_t)action.sa_handler - (uintptr_t)place.dli_fbase, action.sa_flags,
           sigismember(&action.sa_mask, number));
}

static void ignore_signal(int number) {
    (void)number;
}

static void *show_signal_stack(void *unused) {
    stack_t stack;
    sigaltstack(NULL, &stack);
    printf("%d %zu\n", stack.ss_flags, stack.ss_size);
    return unused;
}

SCENARIO(signal_dispositions) {
    for (int number = 1; number < SIGSYS; number++)
        show_disposition(number);
    for (int i = 0; i < 2; i++) {
        int number = i ? SIGTERM : SIGBUS;
        signal(number, SIG_DFL);
        show_disposition(number);
        printf("%d\n", sysv_signal(number, ignore_signal) == SIG_DFL);
        show_disposition(number);
        printf("%d\n", signal(number, SIG_IGN) == ignore_signal);
        raise(number);
    }
    show_signal_stack(NULL);
    run_on_thread(show_signal_stack, NULL);
}

static volatile sig_atomic_t children_ended;

static void count_child(int number) {
    children_ended += number == SIGCHLD;
}

SCENARIO(helper_is_no_child) {
    static int unseen[COUNT];
    cl_mem buffer = ramp_buffer(COUNT);
    signal(SIGCHLD, count_child);
    // The first pointer into libc's data has the helper read libc's symbols.
    WRITE(buffer, sizeof(FILE *), stdin);
    READ(buffer, BYTES, unseen);
    printf("%d %d\n", children_ended, waitpid(-1, NULL, WNOHANG | __WALL));
    printf("%s\n", getenv("OPENCL_LAYERS") ? "layers" : "no layers");
}

static void *leave_by_exit(void *unused) {
    clFinish(queue);
    pthread_exit(unused);
}

static void *work_until_cancelled(void *unused) {
    for (;;) {
        int state;
        // The driver's calls are not safe to cancel, with or without clsan.
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
        clReleaseMemObject(clCreateBuffer(context, 0, BYTES, NULL, NULL));
        pthread_setcancelstate(state, NULL);
        clRetainContext(context);
        pthread_testcancel();
    }
    return unused;
}

SCENARIO(threads_may_exit_and_be_cancelled) {
    pthread_t thread;
    void *result;
    run_on_thread(leave_by_exit, NULL);
    pthread_create(&thread, NULL, work_until_cancelled, NULL);
    usleep(50000);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    EXPECT(result == PTHREAD_CANCELED);
}

SCENARIO(command_buffers_work) {
    cl_int status;
    cl_mem from = ramp_buffer(COUNT);
    char extensions[8192] = "";
    clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL);
    skip_unless(strstr(extensions, "cl_khr_command_buffer"));
    cl_command_buffer_khr commands =
        ((clCreateCommandBufferKHR_fn)extension_function("clCreateCommandBufferKHR"))(1, &queue, NULL, &status);
    cl_event done;
    require(status);
    // Versions of this extension differ in where a list of properties comes, so everything here is NULL or 0.
    require(((cl_int(*)(void *, void *, void *, void *, void *, void *, void *))extension_function(
        "clCommandBarrierWithWaitListKHR"))(commands, 0, 0, 0, 0, 0, 0));
    require(((clFinalizeCommandBufferKHR_fn)extension_function("clFinalizeCommandBufferKHR"))(commands));
    require(((clEnqueueCommandBufferKHR_fn)extension_function("clEnqueueCommandBufferKHR"))(0, NULL, commands, 0, NULL,
                                                                                            &done));
    EXPECT(clWaitForEvents(1, &done) == CL_SUCCESS && clReleaseEvent(done) == CL_SUCCESS && int_at(from, 1) == 1);
    require(((clReleaseCommandBufferKHR_fn)extension_function("clReleaseCommandBufferKHR"))(commands));
}

SCENARIO(unified_shared_memory_works) {
    int *values = ((clDeviceMemAllocINTEL_fn)extension_function("clDeviceMemAllocINTEL"))(context, device, NULL, BYTES,
                                                                                          0, NULL),
        result = 0;
    cl_kernel kernel = sample_kernel("add_one");
    require(((clEnqueueMemFillINTEL_fn)extension_function("clEnqueueMemFillINTEL"))(queue, values, &(int){6},
                                                                                    sizeof(int), BYTES, 0, NULL, NULL));
    require(((clSetKernelArgMemPointerINTEL_fn)extension_function("clSetKernelArgMemPointerINTEL"))(kernel, 0, values));
    LAUNCH(kernel, COUNT);
    require(((clEnqueueMemcpyINTEL_fn)extension_function("clEnqueueMemcpyINTEL"))(queue, CL_TRUE, &result, values + 9,
                                                                                  sizeof result, 0, NULL, NULL));
    EXPECT(result == 7);
    require(((clMemBlockingFreeINTEL_fn)extension_function("clMemBlockingFreeINTEL"))(context, values));
}

SCENARIO(nvidia_buffers_work) {
    static int values[COUNT] = {5};
    cl_mem (*create)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *) =
        extension_function("clCreateBufferNV");
    cl_mem buffer = create(context, CL_MEM_COPY_HOST_PTR, 0, BYTES, values, NULL);
    EXPECT(LAUNCH(adder_for(buffer), COUNT) == CL_SUCCESS && int_at(buffer, 0) == 6);
}

SCENARIO(objects_of_unknown_extensions_are_let_through, .needs_fake = true) {
    cl_mem (*create)(cl_context, size_t) = extension_function("clCreateBufferFAKE");
    // The new buffer is likely to get this one's address.
    clReleaseMemObject(ramp_buffer(COUNT));
    cl_mem buffer = create(context, BYTES);
    EXPECT(clEnqueueFillBuffer(queue, buffer, &(int){4}, sizeof(int), 0, BYTES, 0, NULL, NULL) == CL_SUCCESS);
    EXPECT(LAUNCH(adder_for(buffer), COUNT) == CL_SUCCESS && int_at(buffer, 0) == 5 &&
           clReleaseMemObject(buffer) == CL_SUCCESS);
}
