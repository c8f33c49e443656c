// kernels=exact, where the host's part matters; tests/kernels/ has the rest. In each kernel, `bad` is 1 in the faulty
// form, and 0 in the correct one, where the access is the last that is still right.
#include "scenario.h"

#include <CL/cl_icd.h>
#include <errno.h>
#include <sys/stat.h>

#define EXACT .options = "kernels=exact"
#define KERNEL(body) \
    "kernel void probe(global int *cells, constant int *table, local int *scratch, int bad) {\n" body "\n}\n"

enum { CELLS = 64, GROUP = 8, TABLE = 4 };

static void show_cells(cl_mem buffer) {
    int values[CELLS];
    READ(buffer, sizeof values, values);
    show("cells", CL_SUCCESS, (const unsigned char *)values, sizeof values);
}

static cl_kernel probe_kernel(const char *source, const char *options, cl_mem cells) {
    cl_program program = program_from(source);
    int bad = PICK(1, 0);
    cl_mem table = ramp_buffer(TABLE);
    // Not every device has every version of the language.
    cl_int status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    skip_unless(status == CL_SUCCESS || !options || !strstr(options, "-cl-std"));
    cl_kernel kernel = clCreateKernel(program, "probe", NULL);
    SET(kernel, 0, cells);
    SET(kernel, 1, table);
    clSetKernelArg(kernel, 2, GROUP * sizeof(int), NULL);
    SET(kernel, 3, bad);
    return kernel;
}

static void launch_group(cl_kernel kernel) {
    size_t items = GROUP;
    require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
}

static void run_probe(const char *source, const char *options) {
    cl_mem cells = ramp_buffer(CELLS);
    launch_group(probe_kernel(source, options, cells));
    show_cells(cells);
}

#define ID "int i = get_local_id(0);"
#define FIRST "if (get_local_id(0) == 0) "

FAULT(exact_in_header, "kernel-out-of-bounds", "--> headers/edge.h, line 4, .*\n    4 \\| int edge", EXACT) {
    FILE *header = mkdir("headers", 0777) == 0 || errno == EEXIST ? fopen("headers/edge.h", "w") : NULL;
    skip_unless(header);
    fputs("\xef\xbb\xbf#ifndef EDGE_H\r\n#define EDGE_H\r\n#ifdef __IMAGE_SUPPORT__\r\nint edge(global int *p, int n) "
          "{ return p[n]; }\r\n#endif\r\n#endif\r\n",
          header);
    fclose(header);
    cl_mem cells = ramp_buffer(CELLS);
    cl_kernel kernel =
        probe_kernel("#include \"edge.h\"\n" KERNEL(FIRST "*cells = edge(cells, 63 + bad);"), "-I headers", cells);
    unlink("headers/edge.h");
    launch_group(kernel);
    show_cells(cells);
}

FAULT(exact_sub_buffer, "kernel-out-of-bounds", "writes cells\\[8\\], 0 bytes past its 32-byte buffer", EXACT) {
    cl_mem parent = ramp_buffer(CELLS);
    launch_group(probe_kernel(KERNEL(ID "cells[i + bad] = -1;"), NULL, sub_buffer(parent, 0, GROUP * sizeof(int))));
    if (int_at(parent, GROUP) != GROUP)
        abort();
}

FAULT(exact_shared_memory, "kernel-out-of-bounds", "reads cells\\[-5\\], 4 bytes before its 256-byte buffer", EXACT) {
    int *values = shared_ints(CELLS);
    cl_kernel kernel = probe_kernel(KERNEL(FIRST "cells[59] = cells[-4 - bad];"), NULL, NULL);
    clSetKernelArgSVMPointer(kernel, 0, values + 4);
    launch_group(kernel);
}

FAULT(exact_null_buffer, "kernel-out-of-bounds", "writes cells\\[0\\], 0 bytes past its 0-byte buffer, which is NULL",
      EXACT) {
    launch_group(probe_kernel(KERNEL("if (cells || bad) *cells = 1;"), NULL, NULL));
}

FAULT(exact_names_the_launch_among_many, "kernel-out-of-bounds", "writes cells\\[256\\].*launch: [^\n]*index=256\\)",
      EXACT) {
    cl_kernel kernel = with_buffer_and("store_at", ramp_buffer(COUNT), 0);
    for (int i = 0; i < 700; i++) {
        int index = i == 600 ? PICK(COUNT, 0) : i % COUNT;
        SET(kernel, 1, index);
        LAUNCH(kernel, 1);
    }
}

SCENARIO(exact_passes_long_values_and_images, EXACT) {
    cl_int16 numbers = {.s = {[15] = 77}};
    cl_uchar pixel[4] = {5};
    cl_mem cells = ramp_buffer(CELLS), picture = new_image(CL_MEM_READ_ONLY, 1, 1, pixel);
    cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
    cl_kernel kernel =
        build_kernel("kernel void sum(global int *out, int16 numbers, read_only image2d_t picture, sampler_t sampler) {"
                     "*out = numbers.sf + read_imageui(picture, sampler, (int2)(0)).x; }",
                     "sum");
    SET(kernel, 0, cells);
    SET(kernel, 1, numbers);
    SET(kernel, 2, picture);
    SET(kernel, 3, sampler);
    LAUNCH(kernel, 1);
    EXPECT(int_at(cells, 0) == 82);
}

SCENARIO(exact_copy_does_not_show, EXACT) {
    cl_mem cells = ramp_buffer(CELLS);
    cl_kernel kernel = probe_kernel(KERNEL(ID "cells[i] = table[1];"), "-DANY=1", cells);
    cl_program program;
    size_t size;
    launch_group(kernel);
    show_cells(cells);
    clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    SHOW(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
    SHOW(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE);
    SHOW(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    SHOW(clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT);
    SHOW(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS);
    // A driver lets go of a command's references a little after the wait.
    usleep(100000);
    SHOW(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT);
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    char *binary = malloc(size);
    clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
    EXPECT(!memmem(binary, size, "clsan_", strlen("clsan_")));
    free(binary);
}

// The wait goes straight to the driver, so to clsan the launch has merely had time to end.
FAULT(exact_launch_never_awaited, "kernel-out-of-bounds", "reads cells\\[64\\]", EXACT) {
    cl_program program = program_from("kernel void probe(global int *cells, int bad) { *cells = cells[63 + bad]; }");
    require(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "probe", NULL);
    cl_mem cells = ramp_buffer(CELLS);
    int bad = PICK(1, 0);
    cl_event done;
    SET(kernel, 0, cells);
    SET(kernel, 1, bad);
    require(launch_on(queue, kernel, 1, 0, NULL, &done));
    require((*(const cl_icd_dispatch *const *)done)->clWaitForEvents(1, &done));
    clReleaseEvent(done);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseMemObject(cells);
    clReleaseContext(context);
    clReleaseCommandQueue(queue);
    context = NULL;
    queue = NULL;
}

FAULT(exact_in_saved_binary, "kernel-out-of-bounds", "look_up reads table\\[4\\]", EXACT) {
    cl_program built =
        program_from("kernel void look_up(global int *cell) { int table[4] = {3, 4, 5, 6}; *cell = table[*cell + " PICK(
            "4", "3") "]; }");
    require(clBuildProgram(built, 0, NULL, NULL, NULL, NULL));
    EXPECT(run_once(program_from_binary(built, NULL), "look_up") == 6);
}

static void look_up_on_sub_device(bool context_has_parent) {
    cl_device_id parts[1024];
    skip_unless(clCreateSubDevices(device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 1, 0}, 1024,
                                   parts, NULL) == CL_SUCCESS &&
                platform_is("Portable Computing Language"));
    context = clCreateContext(NULL, 1, context_has_parent ? &device : parts, NULL, NULL, NULL);
    skip_unless((queue = clCreateCommandQueue(context, parts[0], 0, NULL)));
    cl_program program = program_from(
        "kernel void look_up(global int *cell) { int table[2] = {3, 4}; *cell = table[*cell + " PICK("2", "1") "]; }");
    skip_unless(clBuildProgram(program, 1, &device, NULL, NULL, NULL) == CL_SUCCESS);
    EXPECT(run_once(program, "look_up") == 4);
}

FAULT(exact_on_part_of_the_device_built_for, "kernel-out-of-bounds", "reads table\\[2\\]", EXACT) {
    look_up_on_sub_device(false);
}

FAULT(exact_on_part_of_the_contexts_device, "kernel-out-of-bounds", "reads table\\[2\\]", EXACT) {
    look_up_on_sub_device(true);
}

SCENARIO(exact_lets_a_pointer_cross_shared_memory, EXACT) {
    enum { HALF = 4096 };
    cl_mem whole = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 2 * (size_t)HALF, shared_ints(HALF / 2), NULL);
    cl_mem low = sub_buffer(whole, 0, HALF), high = sub_buffer(whole, HALF, HALF);
    cl_kernel kernel = build_kernel("kernel void reach(global int *low, global int *high) { low[1024] = 7; }", "reach");
    SET(kernel, 0, low);
    SET(kernel, 1, high);
    LAUNCH(kernel, 1);
    printf("%d\n", int_at(high, 0));
}

static cl_program compiled(const char *source, const char *header_name, const char *header_text) {
    cl_program program = program_from(source), header = header_name ? program_from(header_text) : NULL;
    require(clCompileProgram(program, 0, NULL, "-DEXTRA=" PICK("1", "0"), !!header, header ? &header : NULL,
                             header ? &header_name : NULL, NULL, NULL));
    return program;
}

static cl_program linked(const char *options, cl_uint count, const cl_program *inputs) {
    cl_int status;
    cl_program program = clLinkProgram(context, 0, NULL, options, count, inputs, NULL, NULL, &status);
    require(status);
    return program;
}

#define TOTAL \
    "static int first(void) { return 0; }\n" \
    "int total(int *numbers, int count) { int sum = 0; for (int i = first(); i < count; i++) sum += numbers[i]; " \
    "return sum; }\n"
#define SUM_THREE \
    "static int first(void) { return 1; }\n" \
    "kernel void sum_three(global int *cell) { int parts[3] = {first(), 2, 3}; *cell = total(parts, *cell + 3 + " \
    "EXTRA); }\n"
#define TOTAL_DECLARED "int total(int *numbers, int count);\n"

FAULT(exact_in_linked_library, "kernel-out-of-bounds", "sum_three reads parts\\[3\\].*\\| int total", EXACT) {
    cl_program helpers = compiled(TOTAL, NULL, NULL);
    cl_program inputs[] = {linked("-create-library", 1, &helpers), compiled(TOTAL_DECLARED SUM_THREE, NULL, NULL)};
    EXPECT(run_once(linked(NULL, 2, inputs), "sum_three") == 6);
}

FAULT(exact_in_embedded_header, "kernel-out-of-bounds", "reads cell\\[1\\].*--> tools/peek.h, line 2", EXACT) {
    cl_program unit =
        compiled("#include \"tools/peek.h\"\nkernel void look(global int *cell) { *cell = peek(cell) + 5; }",
                 "tools/peek.h", "\nint peek(global int *at) { return at[EXTRA]; }\n");
    EXPECT(run_once(linked(NULL, 1, &unit), "look") == 5);
}

FAULT(exact_in_header_that_is_gone_by_the_link, "kernel-out-of-bounds", "reads parts\\[3\\]", EXACT) {
    FILE *header = fopen("total.h", "w");
    skip_unless(header);
    fputs(TOTAL_DECLARED, header);
    fclose(header);
    cl_program inputs[] = {compiled(TOTAL, NULL, NULL), program_from("#include \"total.h\"\n" SUM_THREE)};
    require(clCompileProgram(inputs[1], 0, NULL, "-I . -DEXTRA=" PICK("1", "0"), 0, NULL, NULL, NULL, NULL));
    unlink("total.h");
    EXPECT(run_once(linked(NULL, 2, inputs), "sum_three") == 6);
}

#define LOOK_UP \
    "kernel void look_up(global int *cell) { int table[2] = {3, 4}; *cell = table[*cell + " PICK("2", "1") "]; }"

static void CL_CALLBACK ignore_build(cl_program program, void *unused) {
    (void)program, (void)unused;
}

static void CL_CALLBACK build_in_callback(cl_event event, cl_int status, void *program) {
    (void)event, (void)status;
    clBuildProgram(program, 0, NULL, NULL, ignore_build, NULL);
}

FAULT(exact_built_in_callback, "kernel-out-of-bounds", "reads table\\[2\\]", EXACT) {
    cl_program program = program_from(LOOK_UP);
    cl_event event = clCreateUserEvent(context, NULL);
    require(clSetEventCallback(event, CL_COMPLETE, build_in_callback, program));
    clSetUserEventStatus(event, CL_COMPLETE);
    for (cl_build_status status = CL_BUILD_NONE; status != CL_BUILD_SUCCESS; usleep(10000))
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL);
    EXPECT(run_once(program, "look_up") == 4);
    clReleaseEvent(event);
}

FAULT(exact_through_pointer_in_shared_memory, "kernel-out-of-bounds",
      "reads through a pointer from memory, 0 bytes past its 256-byte shared allocation", EXACT) {
    int *values = shared_ints(CELLS), *node = shared_ints(CELLS);
    cl_kernel kernel = build_kernel(
        "typedef struct { global int *values; } node;\n"
        "kernel void follow(global node *list, global int *out) { *out = list->values[63 + " PICK("1", "0") "]; }",
        "follow");
    cl_mem out = ramp_buffer(1);
    int seven = 7;
    require(clEnqueueSVMMemcpy(queue, CL_TRUE, node, &values, sizeof values, 0, NULL, NULL));
    require(clEnqueueSVMMemcpy(queue, CL_TRUE, values + CELLS - 1, &seven, sizeof seven, 0, NULL, NULL));
    clSetKernelArgSVMPointer(kernel, 0, node);
    SET(kernel, 1, out);
    skip_unless(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof values, &values) == CL_SUCCESS);
    LAUNCH(kernel, 1);
    EXPECT(int_at(out, 0) == 7);
}

static bool has_program_variables(void) {
    size_t largest = 0;
    clGetDeviceInfo(device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, sizeof largest, &largest, NULL);
    return largest;
}

// The second launch leaves no room for a sink in local memory, and so runs unchecked.
FAULT(exact_shares_the_programs_variables, "kernel-out-of-bounds", "writes history\\[4\\]", EXACT) {
    cl_program program = program_from("global int count, history[4];\n"
                                      "int next(void);\n"
                                      "kernel void tick(global int *out, local int *scratch, int at) {\n"
                                      "    *scratch = next(); history[at] = *scratch; *out = count; }\n"
                                      "int next(void) { return ++count; }\n");
    skip_unless(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL) == CL_SUCCESS && has_program_variables());
    cl_kernel kernel = clCreateKernel(program, "tick", NULL);
    cl_mem out = ramp_buffer(1);
    cl_ulong all = 0;
    clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof all, &all, NULL);
    SET(kernel, 0, out);
    for (int turn = 0; turn < 3; turn++) {
        int at = turn == 2 ? PICK(4, 3) : turn;
        clSetKernelArg(kernel, 1, turn == 1 && getenv("LEAVE_NO_ROOM") ? all : sizeof(int), NULL);
        SET(kernel, 2, at);
        LAUNCH(kernel, 1);
    }
    EXPECT(int_at(out, 0) == 3);
}

// These cannot have exact checks; tests/suites/exact.c runs them with the option.

SCENARIO(kernel_from_binary) {
    cl_program built = program_from("kernel void mark(global int *cell) { *cell = 5; }");
    require(clBuildProgram(built, 0, NULL, NULL, NULL, NULL));
    cl_program loaded = program_from_binary(built, NULL);
    EXPECT(run_once(loaded, "mark") == 5 && run_once(loaded, "mark") == 5);
}

// The first run saves it. The faulty form only gives the kernel another index.
SCENARIO(binary_outlives_its_process) {
    static unsigned char bytes[1 << 20];
    unsigned char *binary = bytes;
    size_t size = 0;
    FILE *file = fopen("saved", "r");
    if (file) {
        size = fread(bytes, 1, sizeof bytes, file);
    } else {
        cl_program built = program_from(
            "kernel void look_up(global int *cell) { int table[4] = {3, 4, 5, 6}; *cell = table[*cell]; }");
        require(clBuildProgram(built, 0, NULL, NULL, NULL, NULL));
        clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
        skip_unless(size <= sizeof bytes && (file = fopen("saved", "w")));
        clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
        fwrite(bytes, 1, size, file);
    }
    fclose(file);
    cl_program loaded =
        clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char **)&binary, NULL, NULL);
    require(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(loaded, "look_up", NULL);
    cl_mem cell = ramp_buffer(1);
    WRITE(cell, sizeof(int), &(int){PICK(4, 3)});
    SET(kernel, 0, cell);
    LAUNCH(kernel, 1);
    EXPECT(int_at(cell, 0) == 6);
}

// Only in the checked program is it so far down, and there it stores through a pointer that no check sees.
SCENARIO(kernel_crashes_once_checked) {
    skip_unless(platform_is("Portable Computing Language"));
    run_probe(
        KERNEL(
            "barrier(CLK_LOCAL_MEM_FENCE); if (__builtin_LINE() > 9) *(volatile global int *)(size_t)(8 + bad) = 1;"),
        NULL);
}

SCENARIO(kernel_packs_by_macro) {
    run_probe("#define BYTES 2\n#pragma pack(BYTES)\ntypedef struct { char a; int b; } pair;\n" KERNEL(
                  FIRST "*cells = sizeof(pair);"),
              NULL);
}

SCENARIO(kernel_makes_string_of_drivers_macro) {
    run_probe("#define QUOTED(text) #text\n#define EXPANDED(text) QUOTED(text)\n" KERNEL(
                  FIRST "*cells = sizeof EXPANDED(FLT_MAX);"),
              NULL);
}

SCENARIO(kernel_fills_local_memory) {
    cl_ulong all = 0, own = 0;
    cl_mem cells = ramp_buffer(CELLS);
    cl_kernel kernel = probe_kernel(KERNEL(ID "scratch[i] = 7 - i; cells[i] = scratch[i];"), NULL, cells);
    clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof all, &all, NULL);
    clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof own, &own, NULL);
    clSetKernelArg(kernel, 2, all - (own > GROUP * sizeof(int) ? own - GROUP * sizeof(int) : 0), NULL);
    launch_group(kernel);
    EXPECT(int_at(cells, 0) == 7);
}

SCENARIO(kernel_asks_about_compiler) {
    run_probe("#ifdef __has_builtin\n#endif\n" KERNEL(FIRST "*cells = 9;"), NULL);
}

// Its result differs between two copies of its buffer, as that of a miscompiled one would.
SCENARIO(kernel_gives_its_own_address) {
    launch_group(probe_kernel(KERNEL(ID "barrier(CLK_LOCAL_MEM_FENCE); cells[i] = (int)((size_t)cells >> 6);"), NULL,
                              ramp_buffer(CELLS)));
    require(clFinish(queue));
}

FAULT(exact_rejected_rebuild_changes_nothing, "call-rejected", "clBuildProgram.*value 1", EXACT) {
    cl_program program = program_from("kernel void constant_of(global int *out) { *out = VALUE; }");
    require(clBuildProgram(program, 0, NULL, "-DVALUE=1", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "constant_of", NULL);
    cl_mem out = ramp_buffer(1);
    if (!IS_FIXED)
        clBuildProgram(program, 0, NULL, "-DVALUE=2", ignore_build, NULL);
    SET(kernel, 0, out);
    LAUNCH(kernel, 1);
    fprintf(stderr, "value %d\n", int_at(out, 0));
}

FAULT(exact_report_outwaits_a_finish_that_returns_early, "kernel-out-of-bounds", "writes cells\\[256\\].*work-item",
      EXACT, .needs_fake = true, .fake = "FAKE_HASTY_GPU") {
    // There no callback tells of the launch's end.
    skip_unless(!platform_is("NVIDIA CUDA"));
    cl_mem buffer = ramp_buffer(COUNT);
    cl_event done;
    LAUNCH(with_buffer_and("store_at", buffer, PICK(COUNT, 0)), 1);
    clFinish(queue);
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &done);
    clWaitForEvents(1, &done);
    EXPECT(int_at(buffer, 1) == 1);
}
