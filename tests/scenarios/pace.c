// Commands that nothing starts or awaits, and what is plainly slow.
#include "scenario.h"

#define SLOW \
    "kernel void k(global uint *cell) { uint x = *cell; for (int i = 0; i < 1 << 26; i++) x = x * x + i; *cell = x; }"

FAULT(wait_behind_unflushed_queue, "unflushed-queue",
      "clEnqueueReadBuffer depends on kernel add_one in queue#2, which has not been flushed") {
    cl_mem counts = ramp_buffer(COUNT);
    cl_command_queue side = new_queue(0);
    cl_event added;
    int first;
    launch_on(side, adder_for(counts), COUNT, 0, NULL, &added);
    if (IS_FIXED)
        clFlush(side);
    skip_unless(IS_FIXED || !platform_is("rusticl"));
    clEnqueueReadBuffer(queue, counts, CL_TRUE, 0, sizeof first, &first, 1, &added, NULL);
}

SCENARIO(wait_for_events_flushes_their_queues) {
    cl_kernel kernel = adder_for(ramp_buffer(COUNT));
    cl_event events[2];
    launch_on(new_queue(0), kernel, COUNT, 0, NULL, &events[0]);
    launch_on(queue, kernel, COUNT, 1, &events[0], &events[1]);
    clWaitForEvents(2, events);
}

FAULT(polling_without_a_flush, "unflushed-queue", "clGetEventInfo is called in a loop that waits for kernel k") {
    cl_event done;
    launch_on(queue, kernel_from(SLOW, ramp_buffer(1), NULL), 1, 0, NULL, &done);
    if (IS_FIXED)
        clFlush(queue);
    skip_unless(IS_FIXED || platform_is("Portable Computing Language"));
    for (cl_int status = CL_QUEUED; status > CL_COMPLETE; usleep(100))
        clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
}

// The first launch has it compiled, which a driver may not survive an exit in.
FAULT(exit_under_a_kernel, "exit-in-flight", "exits while kernel k is in flight") {
    cl_kernel kernel = kernel_from(SLOW, ramp_buffer(1), NULL);
    LAUNCH(kernel, 1);
    clFinish(queue);
    LAUNCH(kernel, 1);
    clFlush(queue);
    if (!IS_FIXED)
        queue = NULL;
}

FAULT(result_read_on_another_queue, "unordered-kernel", "clEnqueueReadBuffer uses buffer#1, which kernel k writes") {
    cl_mem sums = ramp_buffer(COUNT);
    int last;
    LAUNCH(kernel_from("kernel void k(global int *sums) { int i = 1; while (sums[i] && i < 255) { if (sums[0] >= 0) "
                       "sums[i + 1] += sums[i]; i++; } }",
                       sums, NULL),
           1);
    if (IS_FIXED)
        clFinish(queue);
    clEnqueueReadBuffer(new_queue(0), sums, CL_TRUE, BYTES - sizeof last, sizeof last, &last, 0, NULL, NULL);
}

FAULT(other_half_read_on_another_queue, "unordered-read", "which kernel add_from may write") {
    cl_mem counts = ramp_buffer(COUNT);
    int first_half[COUNT / 2];
    LAUNCH(with_buffer_and("add_from", counts, COUNT / 2), COUNT / 2);
    clEnqueueReadBuffer(PICK(new_queue(0), queue), counts, CL_TRUE, 0, sizeof first_half, first_half, 0, NULL, NULL);
}

FAULT(large_launch_in_groups_of_one, "groups-of-one", "add_one runs 8192 work-items with a local size of 1") {
    clEnqueueNDRangeKernel(queue, adder_for(ramp_buffer(8192)), 1, NULL, &(size_t){8192}, &(size_t){PICK(1, 64)}, 0,
                           NULL, NULL);
}

FAULT(one_read_for_each_element, "blocking-loop", "read of 4 bytes is made 256 times") {
    cl_mem counts = ramp_buffer(COUNT);
    for (int i = 0; i < PICK(COUNT, 3); i++)
        int_at(counts, i);
}

FAULT(build_in_every_pass, "repeated-build", "3 times") {
    for (int pass = 0; pass < 3; pass++)
        clBuildProgram(program_from("kernel void k(void) {}"), 0, NULL,
                       PICK("", ((const char *[]){"-DA", "-DB", "-DC"})[pass]), NULL, NULL);
}

FAULT(buffer_in_every_pass, "buffer-churn", "1024 bytes is created and released again 60 times") {
    for (int pass = 0; pass < 60; pass++)
        clReleaseMemObject(blank_buffer(PICK(BYTES, BYTES + pass)));
}

FAULT(launches_pile_up_behind_a_read, "piled-launches", "behind 1500 or more commands") {
    cl_mem counts = ramp_buffer(COUNT);
    cl_kernel kernel = adder_for(counts);
    for (int i = 0; i < PICK(1500, 100); i++)
        LAUNCH(kernel, COUNT);
    int_at(counts, 0);
}

SCENARIO(launches_of_several_sizes) {
    cl_kernel kernel = adder_for(ramp_buffer(COUNT));
    for (int i = 0; i < 3; i++)
        LAUNCH(kernel, i % 2 ? 16 : COUNT);
}

// tests/suites/timing.c looks at which are timed.
SCENARIO(long_launches_among_short_ones) {
    cl_mem cell = ramp_buffer(1);
    cl_kernel kernel = build_kernel(
        "kernel void k(global int *cell, int rounds) { for (volatile int i = 0; i < rounds; i++) continue; ++*cell; }",
        "k");
    SET(kernel, 0, cell);
    for (int i = 0; i < 1000; i++) {
        int rounds = i % 50 ? 1 : 2000000;
        SET(kernel, 1, rounds);
        if (rounds == 1)
            LAUNCH(kernel, 1);
        else
            clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
        clFinish(queue);
    }
    EXPECT(int_at(cell, 0) == 1000);
}

FAULT(late_overrun_while_sampling, "kernel-out-of-bounds", "kernel k writes", .options = "timing=sampled") {
    cl_kernel kernel = build_kernel("kernel void k(global int *cells, int at) { cells[at] = 1; }", "k");
    cl_mem cells = ramp_buffer(COUNT);
    SET(kernel, 0, cells);
    for (int i = 1; i <= 500; i++) {
        int at = i < 500 ? 0 : COUNT - PICK(0, 1);
        SET(kernel, 1, at);
        LAUNCH(kernel, 1);
        clFinish(queue);
    }
}
