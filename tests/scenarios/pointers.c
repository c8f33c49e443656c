// Pointers as kernels' arguments: into shared allocations, Intel's unified memory, and the host's with system SVM.
#include "scenario.h"

// A CPU device can follow the host's pointers, whatever its driver says.
#define WITH_SYSTEM_SVM .needs_fake = true, .fake = "FAKE_SYSTEM_SVM"

static bool has_system_svm(void) {
    cl_device_svm_capabilities capabilities = 0;
    clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof capabilities, &capabilities, NULL);
    return capabilities & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
}

static cl_kernel with_host_pointer(cl_kernel kernel, const void *pointer) {
    skip_unless(device_is(CL_DEVICE_TYPE_CPU));
    skip_unless(clSetKernelArgSVMPointer(kernel, 0, pointer) != CL_INVALID_OPERATION);
    return kernel;
}

FAULT(host_pointer_without_system_svm, "shared-pointer", "error.*which is in no shared allocation") {
    static int on_host[COUNT];
    int *shared = shared_ints(COUNT);
    skip_unless(!has_system_svm());
    clSetKernelArgSVMPointer(sample_kernel("add_one"), 0, PICK(on_host, shared));
}

FAULT(buffer_over_short_allocation, "buffer-overflow", "1028 bytes.*shared allocation.*CL_INVALID_BUFFER_SIZE") {
    clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES + PICK(4, 0), shared_ints(COUNT), NULL);
}

SCENARIO(system_pointer_may_be_an_end, WITH_SYSTEM_SVM) {
    size_t page = getpagesize();
    char *pages = map_pages(2 * page, PROT_READ | PROT_WRITE);
    mprotect(pages + page, page, PROT_NONE);
    cl_kernel kernel = build_kernel("kernel void mark_last(global char *end) { end[-1] = 7; }", "mark_last");
    EXPECT(LAUNCH(with_host_pointer(kernel, pages + page), 1) == CL_SUCCESS && clFinish(queue) == CL_SUCCESS);
    EXPECT(pages[page - 1] == 7);
}

SCENARIO(kernel_may_change_a_source_through_system_svm, WITH_SYSTEM_SVM) {
    int *values = ramp(COUNT);
    cl_mem buffer = ramp_buffer(COUNT);
    WRITE_LATER(buffer, BYTES, values, NULL);
    LAUNCH(with_host_pointer(sample_kernel("add_one"), values), COUNT);
    WRITE_LATER(buffer, BYTES, values, NULL);
    EXPECT(int_at(buffer, 5) == 6);
    free(values);
}

FAULT(source_changed_beside_system_svm, "source-changed", "were changed before", WITH_SYSTEM_SVM) {
    int value = 1;
    LAUNCH(adder_for(ramp_buffer(COUNT)), COUNT);
    WRITE_LATER(ramp_buffer(1), sizeof value, &value, NULL);
    PICK(clFlush, clFinish)(queue);
    value = 2;
    clFinish(queue);
}

FAULT(system_memory_freed_before_launch, "shared-pointer",
      "error.*counts\\) of kernel add_one is 0x[0-9a-f]+, which points into freed memory, and the kernel follows it.*"
      "not passed on",
      WITH_SYSTEM_SVM) {
    int *values = ramp(COUNT);
    cl_kernel kernel = with_host_pointer(sample_kernel("add_one"), values);
    PICK(free(values), (void)0);
    EXPECT(LAUNCH(kernel, COUNT) == CL_SUCCESS && clFinish(queue) == CL_SUCCESS);
}

static void mark_row(int *cells) {
    cl_kernel kernel = build_kernel("typedef struct { global int *cells; } Row;\n"
                                    "kernel void mark(global Row *rows) { if (rows[0].cells) rows[0].cells[1] = 7; }",
                                    "mark");
    cl_mem rows = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof cells, &cells, NULL);
    skip_unless(device_is(CL_DEVICE_TYPE_CPU));
    SET(kernel, 0, rows);
    EXPECT(LAUNCH(kernel, 1) == CL_SUCCESS && clFinish(queue) == CL_SUCCESS);
}

FAULT(buffer_holds_host_pointers, "host-pointers", "filled with host addresses here, and kernel mark, through rows") {
    skip_unless(!has_system_svm());
    mark_row(PICK(ramp(COUNT), NULL));
}

SCENARIO(buffer_may_hold_host_pointers_with_system_svm, WITH_SYSTEM_SVM) {
    int *cells = ramp(COUNT);
    mark_row(cells);
    EXPECT(cells[1] == 7);
    free(cells);
}

static cl_int copy_from_unified_pointer(const char *kernel_name, bool is_freed) {
    clSetKernelArgMemPointerINTEL_fn set_pointer = extension_function("clSetKernelArgMemPointerINTEL");
    cl_kernel kernel = sample_kernel(kernel_name);
    cl_mem to = ramp_buffer(COUNT);
    int *from = shared_ints(16 << 20), wanted = 0;
    SET(kernel, 0, to);
    if (strcmp(kernel_name, "copy_if") == 0)
        SET(kernel, 2, wanted);
    if (is_freed)
        clSVMFree(context, from);
    fprintf(stderr, "set: %d\n", set_pointer(kernel, 1, from));
    return LAUNCH(kernel, COUNT);
}

FAULT(unified_pointer_is_stale_but_unused, "stray-pointer",
      "set: 0.*warning.*points into freed memory, and the kernel may follow it.*launch: 0", .needs_fake = true) {
    // The fake extension is built on SVM, and there that driver rejects a stale pointer.
    skip_unless(!platform_is("NVIDIA CUDA"));
    fprintf(stderr, "launch: %d\n", copy_from_unified_pointer("copy_if", !IS_FIXED));
}

FAULT(unified_pointer_is_stale_and_used, "shared-pointer",
      "set: 0.*error.*points into freed memory, and the kernel follows it.*CL_INVALID_KERNEL_ARGS",
      .needs_fake = true) {
    EXPECT(copy_from_unified_pointer("copy", !IS_FIXED) == CL_SUCCESS);
}
