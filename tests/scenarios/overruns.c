// Kernels that leave their buffers. Those named padded_ make clsan take the device for a GPU.
#include "scenario.h"

#include <malloc.h>

#define OVERRUN(name, pattern, ...) FAULT(name, "kernel-out-of-bounds", pattern, __VA_ARGS__)
#define ON_BOTH(name, pattern) \
    static void name##_body(void); \
    OVERRUN(name, pattern) { \
        name##_body(); \
    } \
    OVERRUN(padded_##name, pattern, AS_GPU) { \
        name##_body(); \
    } \
    static void name##_body(void)

static void store_at(cl_mem buffer, int index) {
    LAUNCH(with_buffer_and("store_at", buffer, index), 1);
}

static void require_guard_pages(void) {
    skip_unless(device_is(CL_DEVICE_TYPE_CPU) && !platform_is("rusticl"));
}

ON_BOTH(store_just_past_end, "kernel store_at writes cells\\[250\\], 0 bytes past its 1000-byte buffer.*index=250") {
    store_at(ramp_buffer(250), PICK(250, 249));
}

ON_BOTH(store_further_past_end, "writes cells\\[300\\], 176 bytes past its 1024-byte buffer") {
    store_at(ramp_buffer(COUNT), PICK(300, 3));
}

ON_BOTH(store_past_large_buffer, "writes cells\\[1048576\\], 0 bytes past its 4194304-byte buffer") {
    cl_mem buffer = ramp_buffer(1 << 20);
    store_at(buffer, (1 << 20) - PICK(0, 1));
    EXPECT(int_at(buffer, 1000) == 1000);
}

ON_BOTH(store_past_released_buffer, "writes cells\\[250\\]") {
    cl_mem buffer = clCreateBuffer(context, CL_MEM_HOST_NO_ACCESS, 1000, NULL, NULL);
    store_at(buffer, PICK(250, 0));
    clReleaseMemObject(buffer);
    clFinish(queue);
    // A driver may destroy the buffer a little after the wait.
    usleep(100000);
}

ON_BOTH(store_on_out_of_order_queue, "writes cells\\[250\\]") {
    queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    store_at(ramp_buffer(250), PICK(250, 0));
}

ON_BOTH(store_late_in_a_long_run, "writes cells\\[250\\]") {
    cl_kernel kernel = with_buffer_and("store_at", ramp_buffer(250), 0);
    for (int i = 0; i < 3000; i++) {
        int index = i == 2900 ? PICK(250, 0) : 1;
        SET(kernel, 1, index);
        LAUNCH(kernel, 1);
        clFinish(queue);
    }
}

ON_BOTH(store_past_shared_allocation, "writes cells\\[256\\], 0 bytes past its 1024-byte buffer.*svm#1") {
    int *cells = shared_ints(COUNT), index = COUNT - PICK(0, 1);
    cl_kernel kernel = sample_kernel("store_at");
    clSetKernelArgSVMPointer(kernel, 0, cells);
    SET(kernel, 1, index);
    LAUNCH(kernel, 1);
    clFinish(queue);
    clSVMFree(context, cells);
}

ON_BOTH(
    every_item_past_sub_buffer,
    "add_one writes counts\\[128\\], 0 bytes past its 512-byte buffer.*global size of 200 exceeds the buffer's 128") {
    LAUNCH(adder_for(sub_buffer(ramp_buffer(COUNT), 0, 512)), PICK(200, 128));
}

OVERRUN(one_of_two_launches,
        "one of 2 launches writes 0 bytes past the 1000-byte buffer#1.*either: .*store_at.*or: .*add_one") {
    cl_mem buffer = ramp_buffer(250);
    store_at(buffer, PICK(250, 0));
    LAUNCH(adder_for(buffer), 250);
}

FAULT(padded_next_pass_pins_it_down, "kernel-out-of-bounds kernel-out-of-bounds",
      "one of 2 launches.*kernel store_at writes cells\\[250\\]", AS_GPU) {
    cl_mem buffer = ramp_buffer(250);
    for (int pass = 0; pass < 3; pass++) {
        LAUNCH(adder_for(buffer), 250);
        store_at(buffer, PICK(250, 0));
        clFinish(queue);
    }
}

static void launch_with_uneven_groups(cl_kernel kernel) {
    size_t items = 10, group = PICK(3, 5);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL);
}

static void overrun_and_rejected_launch(void) {
    cl_mem buffer = ramp_buffer(250);
    store_at(buffer, PICK(250, 0));
    launch_with_uneven_groups(adder_for(buffer));
    LAUNCH(adder_for(buffer), 250);
}

FAULT(rejected_launch_clears_no_suspect, "work-size kernel-out-of-bounds", "one of 2 launches.*either: .*store_at") {
    overrun_and_rejected_launch();
}

FAULT(padded_rejected_launch_clears_no_suspect, "work-size kernel-out-of-bounds",
      "one of 2 launches.*either: .*store_at", AS_GPU) {
    overrun_and_rejected_launch();
}

FAULT(padded_rejected_launch_is_no_suspect, "work-size kernel-out-of-bounds", "kernel store_at writes cells\\[250\\]",
      AS_GPU) {
    cl_mem buffer = ramp_buffer(250);
    launch_with_uneven_groups(adder_for(buffer));
    store_at(buffer, PICK(250, 0));
}

SCENARIO(slack_that_the_program_asks_for_is_its_own) {
    require_guard_pages();
    char *cells = realloc(aligned_alloc(4096, 4096), BYTES);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, cells, NULL);
    memset(cells + BYTES, 1, malloc_usable_size(cells) - BYTES);
    store_at(buffer, 0);
    clFinish(queue);
    EXPECT(cells[BYTES] == 1);
}

OVERRUN(finish_that_returns_early, "writes cells\\[250\\]", .needs_fake = true, .fake = "FAKE_HASTY_GPU") {
    // There no callback tells of the launch's end, so its padding is never looked at.
    skip_unless(!platform_is("NVIDIA CUDA"));
    cl_mem buffer = ramp_buffer(250);
    cl_event done;
    store_at(buffer, PICK(250, 0));
    clFinish(queue);
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &done);
    clWaitForEvents(1, &done);
    EXPECT(int_at(buffer, 1) == 1);
}

OVERRUN(store_just_before_start, "writes cells\\[-2\\], 8 bytes before its 1000-byte buffer") {
    require_guard_pages();
    store_at(ramp_buffer(250), PICK(-2, 0));
}

OVERRUN(load_far_past_end, "kernel load_at reads cells\\[9000\\]") {
    require_guard_pages();
    cl_kernel kernel = sample_kernel("load_at");
    cl_mem out = ramp_buffer(1), cells = ramp_buffer(COUNT);
    int index = PICK(9000, 9);
    SET(kernel, 0, out);
    SET(kernel, 1, cells);
    SET(kernel, 2, index);
    LAUNCH(kernel, 1);
}

OVERRUN(fault_names_the_launch_among_many, "writes cells\\[5000\\].*index=5000") {
    require_guard_pages();
    cl_kernel kernel = with_buffer_and("store_at", ramp_buffer(COUNT), 0);
    cl_event gate = clCreateUserEvent(context, NULL);
    clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);
    for (int i = 0; i < 100; i++) {
        int index = i == 40 ? PICK(5000, 0) : i;
        SET(kernel, 1, index);
        LAUNCH(kernel, 1);
    }
    clSetUserEventStatus(gate, CL_COMPLETE);
}

OVERRUN(sized_in_elements_harms_no_neighbour, "was its size given in elements.*neighbours are whole") {
    require_guard_pages();
    enum { ITEMS = 1 << 20 };
    cl_mem before = ramp_buffer(ITEMS), buffer = clCreateBuffer(context, 0, ITEMS * PICK(1, sizeof(int)), NULL, NULL),
           after = ramp_buffer(ITEMS);
    LAUNCH(with_buffer_and("store_spread", buffer, 1), ITEMS);
    if (int_at(before, 1) == 1 && int_at(after, 1) == 1)
        fputs("neighbours are whole\n", stderr);
}

OVERRUN(store_past_host_memory, "writes cells\\[256\\], 0 bytes past its 1024-byte buffer.*USE_HOST_PTR") {
    require_guard_pages();
    void *cells = aligned_alloc(4096, 4096), *shrunk = realloc(cells, BYTES);
    store_at(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, shrunk, NULL), COUNT - PICK(0, 1));
    clFinish(queue);
    free(shrunk);
}

FAULT(host_past_mapped_buffer, "buffer-overflow",
      "the host writes at offset 1024 of the 1024-byte buffer#1, through a mapping") {
    require_guard_pages();
    cl_mem buffer = ramp_buffer(COUNT);
    int *view = MAP(buffer, CL_MAP_WRITE);
    view[COUNT - PICK(0, 1)] = 1;
    UNMAP(buffer, view);
}

FAULT(padded_store_into_read_only, "read-only-written",
      "cells.*CL_MEM_READ_ONLY, and the kernel wrote to it at offset 12", AS_GPU) {
    static int zeros[COUNT];
    cl_mem buffer = clCreateBuffer(context, PICK(CL_MEM_READ_ONLY, 0), BYTES, NULL, NULL);
    WRITE_LATER(buffer, BYTES, zeros, NULL);
    store_at(buffer, 3);
}

SCENARIO(read_only_may_be_read_and_refilled) {
    static int data[2][COUNT] = {{1}, {2}};
    cl_mem from = clCreateBuffer(context, CL_MEM_READ_ONLY, BYTES, NULL, NULL), to = ramp_buffer(COUNT);
    cl_kernel kernel = sample_kernel("copy");
    SET(kernel, 0, to);
    SET(kernel, 1, from);
    for (int i = 0; i < 2; i++) {
        WRITE_LATER(from, BYTES, data[i], NULL);
        LAUNCH(kernel, COUNT);
    }
    EXPECT(int_at(to, 0) == 2);
}

static void show_memory(cl_mem memory) {
    void *host = NULL, *parent = NULL;
    SHOW(clGetMemObjectInfo, memory, CL_MEM_FLAGS);
    SHOW(clGetMemObjectInfo, memory, CL_MEM_SIZE);
    SHOW(clGetMemObjectInfo, memory, CL_MEM_OFFSET);
    SHOW(clGetMemObjectInfo, memory, CL_MEM_REFERENCE_COUNT);
    SHOW(clGetMemObjectInfo, memory, CL_MEM_USES_SVM_POINTER);
    clGetMemObjectInfo(memory, CL_MEM_HOST_PTR, sizeof host, &host, NULL);
    clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof parent, &parent, NULL);
    printf("%d %d\n", !!host, !!parent);
}

static atomic_int destructors;

static void CL_CALLBACK count_destructor(cl_mem memory, void *unused) {
    (void)memory, (void)unused;
    destructors++;
}

static void ask_about_buffers(void) {
    static _Alignas(4096) int data[1024];
    const cl_mem_flags kinds[] = {0,
                                  CL_MEM_COPY_HOST_PTR | CL_MEM_WRITE_ONLY,
                                  CL_MEM_ALLOC_HOST_PTR,
                                  CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
                                  CL_MEM_USE_HOST_PTR,
                                  CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        cl_mem buffer = clCreateBuffer(context, kinds[i], 4000,
                                       kinds[i] & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR) ? data : NULL, NULL);
        cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 1000, .buffer = buffer};
        show_memory(buffer);
        cl_mem views[] = {sub_buffer(buffer, 2048, 1952),
                          clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &shape, NULL, NULL)};
        for (size_t j = 0; j < 2; j++) {
            if (views[j]) {
                show_memory(views[j]);
                clReleaseMemObject(views[j]);
            }
        }
        clSetMemObjectDestructorCallback(buffer, count_destructor, NULL);
        clReleaseMemObject(buffer);
    }
    usleep(100000);
    printf("%d\n", destructors);
}

static void use_limits(void) {
    cl_ulong largest, constant;
    cl_int status;
    clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof constant, &constant, NULL);
    cl_mem buffer = clCreateBuffer(context, 0, largest, NULL, &status), out = ramp_buffer(1);
    printf("%d\n", status);
    if (buffer)
        clReleaseMemObject(buffer);
    cl_kernel kernel = sample_kernel("add_tables");
    SET(kernel, 0, out);
    for (size_t part = 1; part <= 2 && constant < 1 << 26; part++) {
        cl_mem tables[] = {ramp_buffer(constant / sizeof(int) / part), ramp_buffer(constant / sizeof(int) / part)};
        SET(kernel, 1, tables[0]);
        SET(kernel, 2, tables[1]);
        status = LAUNCH(kernel, 1);
        printf("%d %d\n", status, int_at(out, 0));
    }
}

static void launch_group_of_64(cl_kernel kernel, size_t local_ints) {
    size_t items = 64;
    cl_mem cells = ramp_buffer(items);
    SET(kernel, 0, cells);
    clSetKernelArg(kernel, 1, local_ints * sizeof(int), NULL);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL);
    printf("%d\n", clFinish(queue));
}

FAULT(local_buffer_smaller_than_group, "kernel-out-of-bounds",
      "writes scratch\\[63\\], 0 bytes past its 252-byte local buffer") {
    launch_group_of_64(sample_kernel("mirror"), PICK(63, 64));
}

FAULT(lost_device_folds_into_its_overrun, "kernel-out-of-bounds", "writes scratch", .needs_fake = true) {
    setenv(PICK("FAKE_LOST_DEVICE", "UNUSED"), "1", true);
    launch_group_of_64(sample_kernel("mirror"), PICK(63, 64));
}

SCENARIO(small_local_buffers_are_not_accused) {
    static const char *const bodies[] = {
        "if (slot < 4) part[slot] = 1;",
        "if (slot >= 4) return; part[slot] = 1;",
        "slot %= 4; part[slot] = 1;",
        "part[slot / 16] = 1;",
        "for (; slot < 4; slot += 64) part[slot] = 1;",
        "part[0] = 0; cells[slot] = slot < 4 ? part[slot] & 0 : 0;",
        "part -= slot; part[slot] = 1;",
        "\n#if 0\npart[slot] = 1;\n#endif\n",
    };
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
        char source[256];
        snprintf(source, sizeof source,
                 "kernel void share(global int *cells, local int *part) { int slot = get_local_id(0); %s }", bodies[i]);
        launch_group_of_64(build_kernel(source, "share"), 4);
    }
}

SCENARIO(guarded_buffers_answer_as_before) {
    ask_about_buffers();
    use_limits();
}

SCENARIO(padded_buffers_answer_as_before, AS_GPU) {
    ask_about_buffers();
    use_limits();
    SHOW(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT);
}

SCENARIO(padding_leaves_the_memory_to_the_program, .needs_fake = true, .fake = "FAKE_SMALL_GPU") {
    cl_mem buffers[124]; // of the 128 that fit
    for (size_t i = 0; i < sizeof buffers / sizeof(cl_mem); i++)
        EXPECT((buffers[i] = clCreateBuffer(context, 0, 2 << 20, NULL, NULL)));
    for (size_t i = 0; i < sizeof buffers / sizeof(cl_mem); i++)
        clReleaseMemObject(buffers[i]);
}

SCENARIO(very_many_buffers_work) {
    enum { BUFFERS = 200000 };
    static cl_mem buffers[BUFFERS];
    for (int i = 0; i < BUFFERS; i++)
        EXPECT((buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof i, &i, NULL)));
    EXPECT(map_pages(1, PROT_READ) != MAP_FAILED);
    for (int i = 0; i < BUFFERS; i += BUFFERS / 10)
        EXPECT(LAUNCH(adder_for(buffers[i]), 1) == CL_SUCCESS && int_at(buffers[i], 0) == i + 1);
    for (int i = 0; i < BUFFERS; i++)
        clReleaseMemObject(buffers[i]);
}
