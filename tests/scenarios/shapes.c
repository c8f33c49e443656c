// A launch against what its kernel does, and what clang sees in a source.
#include "scenario.h"

#define ROWS "kernel void k(global int *cells) { cells[get_global_id(1) * get_global_size(0) + get_global_id(0)] = 1; }"

FAULT(rows_all_do_the_same, "unused-dimension",
      "global size 16 x 8, but never asks for an id in dimension 1.* 8 times") {
    LAUNCH_GRID(kernel_from(PICK("kernel void k(global int *cells) { cells[get_global_id(0)] = 1; }", ROWS),
                            blank_buffer(BYTES), NULL),
                2, 16, 8);
}

SCENARIO(dimension_may_be_chosen_at_run_time) {
    const char *source = "size_t id(int d) { return get_global_id(d); } kernel void k(global int *cells) { cells[id(1) "
                         "* 16 + get_global_id(0)] = 1; }";
    LAUNCH_GRID(kernel_from(source, blank_buffer(BYTES), NULL), 2, 16, 8);
}

FAULT(flat_launch_of_rows, "flat-launch", "id in dimension 1, which is always 0") {
    LAUNCH_GRID(kernel_from(ROWS, blank_buffer(BYTES), NULL), PICK(1, 2), 16, 8);
}

FAULT(launch_on_device_without_a_build, "not-built", "launched on device#2, which its program was not built for",
      .fake = "POCL_DEVICES=pthread basic") {
    cl_device_id devices[2];
    cl_uint count = 0;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count);
    skip_unless(count > 1);
    context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, devices[1], 0, NULL);
    cl_program program = program_from("kernel void k(void) {}");
    require(clBuildProgram(program, PICK(1, 2), devices, NULL, NULL, NULL));
    LAUNCH(clCreateKernel(program, "k", NULL), 1);
}

FAULT(integer_image_read_as_float, "image-type",
      "through photo, uses read_imagef on image#1, whose channels are CL_UNSIGNED_INT8.*read_imageui") {
    const char *source = "kernel void k(global int *cell, read_only image2d_t photo) { *cell = " PICK(
        "read_imagef", "read_imageui") "(photo, (int2)0).x; }";
    LAUNCH(kernel_from(source, blank_buffer(BYTES), new_image(CL_MEM_READ_ONLY, 4, 4, (int[16]){0}), NULL), 1);
}

FAULT(image_is_source_and_target, "image-in-place", "reads image#1 through from, and writes it through to") {
    cl_mem image = new_image(CL_MEM_READ_WRITE, 4, 4, (int[16]){0});
    LAUNCH(kernel_from("kernel void k(read_only image2d_t from, write_only image2d_t to) { write_imageui(to, (int2)1, "
                       "read_imageui(from, (int2)0)); }",
                       image, PICK(image, new_image(CL_MEM_READ_WRITE, 4, 4, NULL)), NULL),
           1);
}

FAULT(loop_counter_without_a_start, "unset-variable",
      "clear uses its variable slot, which is uninitialised\n  --> clear source, line 2\n +2 \\| for") {
    build_kernel("void clear(global int *sums) {\nfor (int slot" PICK(
                     "", " = 0") "; slot < 4; slot++) sums[slot] = 0; }\n"
                                 "kernel void k(global int *sums) { clear(sums); }",
                 "k");
}

FAULT(sum_without_a_start, "unset-variable", "variable sum") {
    build_kernel("kernel void k(global float *terms, int count) { float sum" PICK(
                     "", " = 0") "; for (int i = 0; i < count; i++) sum += terms[i]; *terms = sum; }",
                 "k");
}

SCENARIO(unset_value_may_be_dropped) {
    build_kernel("int unused(void) { int never; return never + 1; }"
                 "int second(int a, int b) { return b; }"
                 "kernel void k(global int *cells) { int none, kept, some; if (cells[1]) some = 1;"
                 " for (int i = 0; i < 4; i++) kept = i == 2 ? cells[i] : kept; cells[0] = second(none, kept); if "
                 "(cells[1]) cells[2] = some; }",
                 "k");
}

FAULT(size_printed_as_int, "printf-format", "format specifies type 'int' but the argument has type") {
    build_kernel(
        "kernel void k(void) { printf(\"%d %u %hhd %f\\n\", " PICK("", "(int)") "get_global_id(0), 1, 1, 1.0f); }",
        "k");
}

FAULT(format_lacks_an_argument, "printf-format", "more '%' conversions than data arguments") {
    build_kernel("kernel void k(void) { printf(\"%d %d\\n\", 1" PICK("", ", 2") "); }", "k");
}

FAULT(test_for_nan_under_fast_math, "needless-test", "k calls isnan.*-cl-fast-relaxed-math") {
    clBuildProgram(program_from("kernel void k(global float *x) { *x = isnan(*x) ? 0 : *x; }"), 0, NULL,
                   PICK("-cl-fast-relaxed-math", "-cl-mad-enable"), NULL, NULL);
}
