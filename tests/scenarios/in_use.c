// Memory that OpenCL still needs.
#include "scenario.h"

FAULT(realloc_under_write, "host-in-use",
      "realloc gives up 1024 bytes that clEnqueueWriteBuffer reads.*left in place") {
    int *values = ramp(COUNT);
    WRITE_LATER(ramp_buffer(COUNT), BYTES, values, NULL);
    PICK(clFlush, clFinish)(queue);
    free(realloc(values, 1 << 20));
}

FAULT(munmap_under_read, "host-in-use", "munmap gives up 4096 bytes that clEnqueueReadBuffer writes") {
    void *pages = map_pages(4096, PROT_READ | PROT_WRITE);
    clEnqueueReadBuffer(queue, ramp_buffer(COUNT), PICK(CL_FALSE, CL_TRUE), 0, BYTES, pages, 0, NULL, NULL);
    munmap(pages, 4096);
}

FAULT(backing_freed_under_launch, "host-in-use", "kernel add_one uses through a CL_MEM_USE_HOST_PTR") {
    int *values = ramp(COUNT);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, values, NULL);
    LAUNCH(adder_for(buffer), COUNT);
    clReleaseMemObject(buffer);
    PICK(clFlush, clFinish)(queue);
    free(values);
}

FAULT(shared_freed_under_launch, "host-in-use", "clSVMFree gives up 1024 bytes that kernel add_one uses") {
    int *values = shared_ints(COUNT);
    cl_kernel kernel = sample_kernel("add_one");
    clSetKernelArgSVMPointer(kernel, 0, values);
    LAUNCH(kernel, COUNT);
    PICK(clFlush, clFinish)(queue);
    clSVMFree(context, values);
}

FAULT(shared_freed_twice, "shared-pointer", "has been freed already.*svm#1.*freed at in_use.c") {
    int *values = shared_ints(COUNT);
    clSVMFree(context, values);
    clSVMFree(context, PICK(values, NULL));
}

FAULT(stack_source_changed, "source-changed",
      "the 4 bytes that a non-blocking clEnqueueWriteBuffer reads were changed") {
    int value = 1;
    WRITE_LATER(ramp_buffer(1), sizeof value, &value, NULL);
    PICK(clFlush, clFinish)(queue);
    value = 2;
    clFinish(queue);
}

FAULT(large_mapped_source_changed, "source-changed", "the 1048576 bytes") {
    enum { SIZE = 1 << 20 };
    char *pages = map_pages(SIZE, PROT_READ | PROT_WRITE);
    WRITE_LATER(ramp_buffer(SIZE / sizeof(int)), SIZE, pages, NULL);
    PICK(clFlush, clFinish)(queue);
    pages[SIZE - 1] = 1;
    clFinish(queue);
}

SCENARIO(static_source_may_be_protected_once_it_has_arrived) {
    enum { LARGEST_PAGE = 1 << 16 };
    static char space[2 * LARGEST_PAGE];
    char *source = space + -(uintptr_t)space % LARGEST_PAGE, *copy = map_pages(1, PROT_READ | PROT_WRITE);
    *source = 1;
    WRITE_LATER(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 1, copy, NULL), 1, source, NULL);
    clFlush(queue);
    for (int waited_ms = 0; !*(volatile char *)copy; waited_ms++) {
        skip_unless(waited_ms < 2000);
        usleep(1000);
    }
    mprotect(source, LARGEST_PAGE, PROT_NONE);
    clFinish(queue);
    mprotect(source, LARGEST_PAGE, PROT_READ | PROT_WRITE);
}

static void CL_CALLBACK free_when_done(cl_event event, cl_int status, void *block) {
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    free(block);
}

SCENARIO(every_way_of_waiting_counts) {
    cl_mem buffer = ramp_buffer(COUNT);
    cl_command_queue other = new_queue(0);
    for (int way = 0; way < 5; way++) {
        int *values = ramp(COUNT);
        cl_event done;
        cl_int status = CL_QUEUED;
        WRITE_LATER(buffer, BYTES, values, &done);
        clFlush(queue);
        if (way == 0)
            clWaitForEvents(1, &done);
        while (way == 1 && status != CL_COMPLETE)
            clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
        if (way == 2)
            int_at(buffer, 0);
        if (way == 3 && clEnqueueMarkerWithWaitList(other, 1, &done, NULL) == CL_SUCCESS)
            clFinish(other);
        if (way == 4)
            clSetEventCallback(done, CL_COMPLETE, free_when_done, values);
        else
            free(values);
        clReleaseEvent(done);
    }
}

SCENARIO(source_may_be_written_by_later_commands) {
    int *values = ramp(COUNT);
    cl_mem buffer = ramp_buffer(COUNT);
    for (int blocks = 0; blocks < 2; blocks++) {
        WRITE_LATER(buffer, BYTES, values, NULL);
        LAUNCH(adder_for(buffer), COUNT);
        clEnqueueReadBuffer(queue, buffer, blocks, 0, BYTES, values, 0, NULL, NULL);
        clFinish(queue);
    }
    EXPECT(values[0] == 2);
    free(values);
}

SCENARIO(backing_may_be_freed_just_before_release) {
    int *values = ramp(COUNT);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, values, NULL);
    EXPECT(int_at(buffer, 5) == 5);
    free(values);
    clReleaseMemObject(buffer);
}

static atomic_bool destroyed;

static void CL_CALLBACK free_backing(cl_mem buffer, void *block) {
    (void)buffer;
    free(block);
    destroyed = true;
}

SCENARIO(backing_may_be_freed_by_destructor) {
    int *values = ramp(COUNT);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, values, NULL);
    cl_kernel kernel = adder_for(buffer);
    clSetMemObjectDestructorCallback(buffer, free_backing, values);
    LAUNCH(kernel, COUNT);
    clReleaseKernel(kernel);
    clReleaseMemObject(buffer);
    clFlush(queue);
    for (int tries = 0; tries < 300 && !destroyed; tries++)
        usleep(10000);
    printf("%d\n", destroyed);
}

static void CL_CALLBACK free_shared(cl_command_queue on, cl_uint count, void *pointers[], void *unused) {
    (void)on, (void)count, (void)unused;
    clSVMFree(context, pointers[0]);
}

SCENARIO(shared_memory_may_be_freed_in_the_queue) {
    for (int with_callback = 0; with_callback < 2; with_callback++) {
        void *values = shared_ints(COUNT);
        cl_kernel kernel = sample_kernel("add_one");
        clSetKernelArgSVMPointer(kernel, 0, values);
        LAUNCH(kernel, COUNT);
        EXPECT(clEnqueueSVMFree(queue, 1, &values, with_callback ? free_shared : NULL, NULL, 0, NULL, NULL) ==
               CL_SUCCESS);
        clFinish(queue);
    }
}
