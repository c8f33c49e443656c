// Order among commands, maps, unwritten buffers and waits that cannot end.
#include "scenario.h"

static int data[COUNT], results[COUNT];

FAULT(transfers_on_two_queues, "unordered-commands",
      "clEnqueueReadBuffer uses buffer#1, which clEnqueueWriteBuffer writes.*enqueued at ordering.c.*512 to 1023") {
    cl_mem buffer = ramp_buffer(COUNT);
    WRITE_LATER(buffer, PICK(BYTES, 512), data, NULL);
    clEnqueueReadBuffer(new_queue(0), buffer, CL_TRUE, 512, 512, results, 0, NULL, NULL);
}

FAULT(out_of_order_queue, "unordered-commands", "kernel add_one.*this queue is out of order") {
    cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = ramp_buffer(COUNT);
    launch_on(loose, adder_for(buffer), COUNT, 0, NULL, NULL);
    // A marker holds nothing back.
    PICK(clEnqueueMarkerWithWaitList, clEnqueueBarrierWithWaitList)(loose, 0, NULL, NULL);
    clEnqueueReadBuffer(loose, buffer, CL_TRUE, 0, BYTES, results, 0, NULL, NULL);
    clFinish(loose);
}

FAULT(bounded_kernel_on_other_queue, "unordered-kernel", "which kernel add_below writes") {
    cl_mem buffer = ramp_buffer(COUNT);
    LAUNCH(with_buffer_and("add_below", buffer, 10), COUNT);
    clEnqueueReadBuffer(new_queue(0), buffer, CL_TRUE, PICK(0, 512), 512, results, 0, NULL, NULL);
}

SCENARIO(order_is_transitive) {
    cl_command_queue second = new_queue(0), third = new_queue(0);
    cl_mem buffer = ramp_buffer(COUNT);
    cl_event first_done, second_done;
    LAUNCH(adder_for(buffer), COUNT);
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &first_done);
    clEnqueueBarrierWithWaitList(second, 1, &first_done, NULL);
    launch_on(second, adder_for(ramp_buffer(COUNT)), COUNT, 0, NULL, &second_done);
    clFlush(queue);
    clFlush(second);
    clEnqueueReadBuffer(third, buffer, CL_TRUE, 0, BYTES, results, 1, &second_done, NULL);
    EXPECT(results[0] == 1);
}

SCENARIO(kernels_may_share_a_buffer) {
    cl_command_queue other = new_queue(0);
    cl_mem buffer = ramp_buffer(COUNT), outputs[] = {ramp_buffer(COUNT), ramp_buffer(COUNT)};
    for (int way = 0; way < 5; way++) {
        for (int side = 0; side < 2; side++) {
            size_t half = COUNT / 2, offset = way == 0 ? side * half : 0, items = way == 2 ? COUNT : half;
            cl_kernel kernel = way == 0   ? adder_for(buffer)
                               : way == 1 ? adder_for(sub_buffer(buffer, side * BYTES / 2, BYTES / 2))
                               : way == 2 ? with_buffer_and("add_half", buffer, side)
                               : way == 3 ? with_buffer_and("add_from", buffer, side * COUNT / 2)
                                          : sample_kernel("copy");
            if (way == 4) {
                SET(kernel, 0, outputs[side]);
                SET(kernel, 1, buffer);
            }
            require(clEnqueueNDRangeKernel(side ? other : queue, kernel, 1, &offset, &items, NULL, 0, NULL, NULL));
        }
        EXPECT(clFinish(queue) == CL_SUCCESS && clFinish(other) == CL_SUCCESS);
    }
}

SCENARIO(host_may_order_commands_through_a_user_event) {
    cl_command_queue other = new_queue(0);
    cl_mem buffer = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    clEnqueueReadBuffer(other, buffer, CL_FALSE, 0, BYTES, results, 1, &gate, NULL);
    data[3] = 9;
    WRITE(buffer, BYTES, data);
    clSetUserEventStatus(gate, CL_COMPLETE);
    EXPECT(clFinish(other) == CL_SUCCESS && results[3] == 9);
}

FAULT(write_while_mapped_for_reading, "mapped-buffer",
      "clEnqueueWriteBuffer uses buffer#1 while it is mapped for reading") {
    cl_mem buffer = ramp_buffer(COUNT);
    void *view = MAP(buffer, CL_MAP_READ);
    PICK(WRITE, READ)(buffer, BYTES, results);
    UNMAP(buffer, view);
}

SCENARIO(kernel_may_read_what_is_mapped_for_reading) {
    cl_mem from = ramp_buffer(COUNT), to = ramp_buffer(COUNT);
    cl_kernel kernel = sample_kernel("copy");
    void *view = MAP(from, CL_MAP_READ);
    SET(kernel, 0, to);
    SET(kernel, 1, from);
    EXPECT(LAUNCH(kernel, COUNT) == CL_SUCCESS && UNMAP(from, view) == CL_SUCCESS);
}

FAULT(kernel_stores_into_mapped_buffer, "mapped-buffer", "error.*store_at, through cells, uses buffer#1 while") {
    cl_mem cells = ramp_buffer(COUNT);
    void *view = MAP(cells, CL_MAP_WRITE);
    if (IS_FIXED)
        UNMAP(cells, view);
    LAUNCH(with_buffer_and("store_at", cells, 3), 1);
}

FAULT(kernel_may_keep_off_mapped_buffer, "mapped-argument",
      "warning.*copy_if, through from, may use buffer#1 while it is mapped for writing") {
    cl_mem from = ramp_buffer(COUNT), to = ramp_buffer(COUNT), unused = PICK(from, NULL);
    cl_kernel kernel = sample_kernel("copy_if");
    void *view = MAP(from, CL_MAP_WRITE);
    int wanted = 0;
    SET(kernel, 0, to);
    SET(kernel, 1, unused);
    SET(kernel, 2, wanted);
    EXPECT(LAUNCH(kernel, COUNT) == CL_SUCCESS && UNMAP(from, view) == CL_SUCCESS);
}

FAULT(bound_may_keep_kernel_off_mapped_buffer, "mapped-argument", "warning.*may use.*mapped for reading") {
    cl_mem counts = ramp_buffer(COUNT);
    void *view = MAP(counts, CL_MAP_READ);
    LAUNCH(with_buffer_and("add_below", PICK(counts, NULL), 0), COUNT);
    UNMAP(counts, view);
}

SCENARIO(mapped_memory_may_stage_transfers) {
    cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, NULL), buffer = ramp_buffer(COUNT);
    int *view = MAP(pinned, CL_MAP_READ | CL_MAP_WRITE);
    memset(view, 1, BYTES);
    WRITE_LATER(buffer, BYTES, view, NULL);
    UNMAP(pinned, view);
    clReleaseMemObject(pinned);
    EXPECT(int_at(buffer, 9) == 0x01010101);
}

FAULT(unmap_of_moved_pointer, "bad-unmap", "is not a pointer that mapping buffer#1 returned.*mapped: 0x") {
    cl_mem buffer = ramp_buffer(COUNT);
    UNMAP(buffer, (int *)MAP(buffer, CL_MAP_READ) + PICK(1, 0));
}

FAULT(read_of_new_buffer, "unwritten-buffer", "clEnqueueReadBuffer reads buffer#1, which nothing has written") {
    cl_mem buffer = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    if (IS_FIXED)
        WRITE(sub_buffer(buffer, 0, 512), 512, data);
    READ(buffer, 512, results);
}

FAULT(sum_into_new_buffer, "unwritten-buffer", "kernel add_one, through counts, reads buffer#1") {
    LAUNCH(adder_for(clCreateBuffer(context, PICK(0, CL_MEM_COPY_HOST_PTR), BYTES, PICK(NULL, data), NULL)), COUNT);
}

SCENARIO(unused_input_may_be_unwritten) {
    cl_kernel kernel = sample_kernel("copy_if");
    cl_mem to = clCreateBuffer(context, 0, BYTES, NULL, NULL),
           from = clCreateBuffer(context, CL_MEM_READ_ONLY, BYTES, NULL, NULL);
    int wanted = 0;
    SET(kernel, 0, to);
    SET(kernel, 1, from);
    SET(kernel, 2, wanted);
    EXPECT(LAUNCH(kernel, COUNT) == CL_SUCCESS);
}

static void *open_gate_later(void *gate) {
    usleep(200000);
    if (IS_FIXED)
        clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

FAULT(last_other_thread_leaves, "deadlock", "clWaitForEvents waits for event#1, a user event", .signal = SIGALRM) {
    cl_event gate = clCreateUserEvent(context, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, open_gate_later, gate);
    pthread_detach(thread);
    alarm(PICK(1, 30));
    clWaitForEvents(1, &gate);
}

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *gate) {
    (void)event, (void)status;
    open_gate_later(gate);
}

SCENARIO(callback_may_open_a_gate) {
    cl_event gate = clCreateUserEvent(context, NULL), done;
    launch_on(queue, adder_for(ramp_buffer(COUNT)), COUNT, 0, NULL, &done);
    clSetEventCallback(done, CL_COMPLETE, open_gate, gate);
    clFlush(queue);
    EXPECT(clWaitForEvents(1, &gate) == CL_SUCCESS);
}

static void *terminate_later(void *gate) {
    usleep(500000);
    if (IS_FIXED)
        return clSetUserEventStatus(gate, CL_COMPLETE) ? gate : NULL;
    kill(getpid(), SIGTERM);
    sleep(30);
    return NULL;
}

FAULT(
    terminated_in_a_wait, "stuck-wait",
    "SIGTERM ended the process after clFinish had waited.*for event#1, a user event.*in flight: clEnqueueNDRangeKernel",
    .signal = SIGTERM) {
    cl_event gate = clCreateUserEvent(context, NULL);
    pthread_t thread;
    launch_on(queue, adder_for(ramp_buffer(COUNT)), COUNT, 1, &gate, NULL);
    pthread_create(&thread, NULL, terminate_later, gate);
    clFinish(queue);
    pthread_join(thread, NULL);
}

static void *open_gate_in_time(void *gate) {
    sleep(PICK(1000, 0));
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

FAULT(timed_out_in_a_wait, "timeout",
      "the timeout ended the process after clFinish had waited.*for event#1, a user event", .options = "timeout=4") {
    cl_event gate = clCreateUserEvent(context, NULL);
    pthread_t thread;
    clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);
    pthread_create(&thread, NULL, open_gate_in_time, gate);
    clFinish(queue);
    pthread_join(thread, NULL);
}
