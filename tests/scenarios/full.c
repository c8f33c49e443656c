// kernels=full, where the host's part matters; tests/kernels/ has the rest.
#include "scenario.h"

#define FULL .options = "kernels=full"
#define UNSET(name, pattern) FAULT(full_##name, "uninitialised-value", pattern, FULL)

enum { CELLS = 64, SIZE = CELLS * sizeof(int), ROW = 8 * sizeof(int), WHOLE = 4096 };

static cl_mem fresh_buffer(size_t size) {
    return clCreateBuffer(context, 0, size, NULL, NULL);
}

static cl_kernel doubler(void) {
    return build_kernel("kernel void twice(global int *cells) { cells[get_global_id(0)] *= 2; }", "twice");
}

static void double_all(cl_mem cells) {
    cl_kernel kernel = doubler();
    SET(kernel, 0, cells);
    LAUNCH(kernel, CELLS);
    require(clFinish(queue));
}

UNSET(write_falls_short, "nothing has written cells\\[63\\].*written: in part, by clEnqueueWriteBuffer") {
    cl_mem cells = fresh_buffer(SIZE);
    WRITE(cells, SIZE - PICK(sizeof(int), 0), ramp(CELLS));
    double_all(cells);
}

UNSET(fill_of_parent_starts_late, "nothing has written cells\\[0\\]") {
    cl_mem whole = fresh_buffer(2 * (size_t)WHOLE);
    require(
        clEnqueueFillBuffer(queue, whole, &(int){1}, sizeof(int), WHOLE + PICK(sizeof(int), 0), SIZE, 0, NULL, NULL));
    double_all(sub_buffer(whole, WHOLE, SIZE));
}

UNSET(copy_brings_a_gap, "nothing has written cells\\[63\\]") {
    cl_mem source = fresh_buffer(2 * (size_t)SIZE), cells = ramp_buffer(CELLS);
    WRITE(source, SIZE, ramp(CELLS));
    require(clEnqueueCopyBuffer(queue, source, cells, PICK(sizeof(int), 0), 0, SIZE, 0, NULL, NULL));
    double_all(cells);
}

UNSET(rectangles_leave_a_column, "nothing has written cells\\[[0-9]+\\]") {
    cl_mem cells = fresh_buffer(SIZE);
    const size_t corner[3] = {0}, middle[3] = {ROW / 2}, left[] = {ROW / 2, 8, 1},
                 right[] = {ROW / 2 - PICK(4, 0), 8, 1};
    require(clEnqueueWriteBufferRect(queue, cells, CL_TRUE, corner, corner, left, ROW, 0, 0, 0, ramp(CELLS), 0, NULL,
                                     NULL));
    require(
        clEnqueueCopyBufferRect(queue, ramp_buffer(CELLS), cells, corner, middle, right, 0, 0, ROW, 0, 0, NULL, NULL));
    double_all(cells);
}

UNSET(map_falls_short, "nothing has written cells\\[63\\]") {
    cl_mem cells = fresh_buffer(SIZE);
    size_t size = SIZE - PICK(sizeof(int), 0);
    void *view = clEnqueueMapBuffer(queue, cells, CL_TRUE, CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL);
    UNMAP(cells, memset(view, 1, size));
    double_all(cells);
}

UNSET(on_out_of_order_queue, "nothing has written cells\\[63\\]") {
    cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = clCreateUserEvent(context, NULL), written;
    cl_mem cells = fresh_buffer(2 * (size_t)SIZE);
    cl_kernel kernel = doubler();
    SET(kernel, 0, cells);
    require(
        clEnqueueWriteBuffer(loose, cells, CL_FALSE, 0, SIZE - PICK(sizeof(int), 0), ramp(CELLS), 1, &gate, &written));
    require(launch_on(loose, kernel, CELLS, 1, &written, NULL));
    clSetUserEventStatus(gate, CL_COMPLETE);
    require(clFinish(loose));
    clReleaseEvent(written);
    clReleaseEvent(gate);
}

UNSET(in_shared_memory, "nothing has written cells\\[63\\]") {
    shared_ints(1);
    int *cells = clSVMAlloc(context, 0, 2 * (size_t)SIZE, 0);
    cl_kernel kernel = doubler();
    require(clEnqueueSVMMemcpy(queue, CL_TRUE, cells + 4, ramp(CELLS), SIZE - PICK(sizeof(int), 0), 0, NULL, NULL));
    clSetKernelArgSVMPointer(kernel, 0, cells + 4);
    LAUNCH(kernel, CELLS);
    require(clFinish(queue));
}

FAULT(full_host_reads_dropped_tail, "uninitialised-read",
      "reads 3 8-byte elements of buffer#1 that nothing has written.*first is element 29.*by pairs", FULL) {
    cl_mem cells = fresh_buffer(SIZE);
    cl_kernel kernel = build_kernel("typedef struct { char tag; int value; } pair;\n"
                                    "kernel void pairs(global pair *all) { all[get_global_id(0)].value = 1; }",
                                    "pairs");
    int values[CELLS];
    SET(kernel, 0, cells);
    LAUNCH(kernel, CELLS / 2 - PICK(3, 0));
    READ(cells, SIZE, values);
}

// tests/suites/exact.c runs it with the option.
SCENARIO(unchecked_kernel_writes_first) {
    cl_mem cells = fresh_buffer(SIZE);
    cl_kernel unchecked = build_kernel(
        "#ifdef __has_builtin\n#endif\nkernel void set(global int *cells) { cells[get_global_id(0)] = 1; }", "set");
    SET(unchecked, 0, cells);
    LAUNCH(unchecked, CELLS);
    double_all(cells);
    EXPECT(int_at(cells, CELLS - 1) == 2);
}

#define SHIFT \
    "kernel void shift(global const int *from, global int *to) { to[get_global_id(0)] = from[get_global_id(0)] + 1; }"

FAULT(full_sub_buffers_overlap, "data-race", "race on (from|to)\\[", FULL) {
    cl_mem whole = ramp_buffer(WHOLE), from = sub_buffer(whole, 0, 2 * (size_t)WHOLE),
           to = sub_buffer(whole, PICK(1, 2) * (size_t)WHOLE, 2 * (size_t)WHOLE);
    cl_kernel kernel = build_kernel(SHIFT, "shift");
    SET(kernel, 0, from);
    SET(kernel, 1, to);
    LAUNCH(kernel, 2 * (size_t)WHOLE / sizeof(int));
    require(clFinish(queue));
}

FAULT(full_race_in_shared_memory, "data-race", "race on (from|to)\\[", FULL) {
    int *cells = shared_ints(CELLS + 1);
    cl_kernel kernel = build_kernel(SHIFT, "shift");
    require(clEnqueueSVMMemFill(queue, cells, &(int){0}, sizeof(int), SIZE + sizeof(int), 0, NULL, NULL));
    clSetKernelArgSVMPointer(kernel, 0, cells);
    clSetKernelArgSVMPointer(kernel, 1, cells + PICK(1, 0));
    LAUNCH(kernel, CELLS);
    require(clFinish(queue));
}

FAULT(full_local_shadow_spills, "data-race", "race on scratch", FULL) {
    cl_ulong all = 0;
    size_t items = 32, group = 8;
    cl_mem cells = ramp_buffer(CELLS);
    cl_kernel kernel = build_kernel(
        "kernel void swap(global int *cells, local int *scratch) { int i = get_local_id(0);\n"
        "scratch[i] = i; barrier(" PICK("CLK_GLOBAL_MEM_FENCE",
                                        "CLK_LOCAL_MEM_FENCE") ");\n"
                                                               "cells[get_global_id(0)] = scratch[7 - i] + 1; }",
        "swap");
    clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof all, &all, NULL);
    SET(kernel, 0, cells);
    clSetKernelArg(kernel, 1, all / 2, NULL);
    require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL));
    EXPECT(int_at(cells, 25) == 7);
}

// Only a few of each launch's work-items do anything, but between them the launches use up all ids twice.
SCENARIO(full_starts_its_ids_again, FULL) {
    cl_mem cells = ramp_buffer(CELLS);
    cl_kernel kernel = build_kernel("kernel void count(global int *cells, int turn) {\n"
                                    "if (get_global_id(0) == 4099 * turn) cells[turn % 2]++; }",
                                    "count");
    SET(kernel, 0, cells);
    for (int turn = 0; turn < 12; turn++) {
        SET(kernel, 1, turn);
        LAUNCH(kernel, 6 * (size_t)1000 * 1000);
    }
    EXPECT(int_at(cells, 0) == 6);
}

// tests/suites/exact.c runs it where its shadow does not fit.
SCENARIO(kernel_writes_largest_buffer) {
    cl_ulong largest = 0;
    clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
    cl_mem cells = fresh_buffer(largest / 2);
    WRITE(cells, SIZE, ramp(CELLS));
    double_all(cells);
    EXPECT(int_at(cells, 3) == 6);
}
