// Build logs and their hints.
#include "scenario.h"

#define SOURCE "kernel void answer(global int *out) {\r\n\t*out = " PICK("nothing", "42") ";\r\n}\r\n"

static atomic_bool finished;

static void CL_CALLBACK note_finished(cl_program program, void *unused) {
    (void)unused;
    cl_build_status status;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL);
    finished = true;
}

static void await_callback(void) {
    for (int tries = 0; tries < 2000 && !finished; tries++)
        usleep(10000);
}

FAULT(build_with_callback, "build-failed", "options: -DWIDTH=4.*source:2:[0-9]+") {
    clBuildProgram(program_from(SOURCE), 0, NULL, "-DWIDTH=4", note_finished, NULL);
    await_callback();
}

FAULT(compile_fails, "build-failed", "clCompileProgram failed.*undeclared identifier 'nothing'") {
    cl_program program = program_from(SOURCE);
    clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL);
    clLinkProgram(context, 0, NULL, NULL, 1, &program, NULL, NULL, NULL);
}

FAULT(link_fails, "build-failed", "clLinkProgram failed.*log: .*helper") {
    // There a link that fails gives no program, and so no log.
    skip_unless(IS_FIXED || !platform_is("NVIDIA CUDA"));
    cl_program parts[] = {program_from("int helper(void); kernel void answer(global int *out) { *out = helper(); }"),
                          program_from("int " PICK("other", "helper") "(void) { return 42; }")};
    for (size_t i = 0; i < 2; i++)
        clCompileProgram(parts[i], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL);
    EXPECT(run_once(clLinkProgram(context, 0, NULL, NULL, 2, parts, NULL, NULL, NULL), "answer") == 42);
}

SCENARIO(link_with_callback) {
    cl_program part = program_from(PICK("", SOURCE));
    clCompileProgram(part, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL);
    cl_program linked = clLinkProgram(context, 0, NULL, NULL, 1, &part, note_finished, NULL, NULL);
    await_callback();
    EXPECT(run_once(linked, "answer") == 42 && clReleaseProgram(linked) == CL_SUCCESS);
}

FAULT(source_in_pieces, "build-failed", "\\*out = nothing;.[ |]*.? *\\^") {
    const char *pieces[] = {"\xef\xbb\xbf// one\n\n", SOURCE "ignored"};
    size_t lengths[] = {0, strlen(SOURCE)};
    clBuildProgram(clCreateProgramWithSource(context, 2, pieces, lengths, NULL), 0, NULL, NULL, NULL, NULL);
}

FAULT(unclosed_comment_hint, "build-failed", "the comment that opens on line 1 is never closed") {
    clBuildProgram(program_from("kernel void answer(void) {} /* " PICK("", "*/")), 0, NULL, NULL, NULL, NULL);
}

FAULT(source_text_stays_text, "build-failed", "\\\\x1b") {
    clBuildProgram(program_from("kernel void answer(void) {" PICK("\n\x1b[2J\nclsan: error[forged]: \n", "") "}"), 0,
                   NULL, NULL, NULL, NULL);
}

SCENARIO(guarded_pragma_is_fine) {
    cl_program program = program_from("#ifdef cl_made_up\n#pragma OPENCL EXTENSION cl_made_up : enable\n#endif\n"
                                      "// #pragma OPENCL EXTENSION cl_made_up : enable\nkernel void answer(void) {}");
    EXPECT(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS);
}

SCENARIO(struct_has_its_size_as_of_the_build) {
    cl_program programs[2];
    for (int i = 0; i < 2; i++) {
        FILE *header = fopen("taps.h", "w");
        skip_unless(header);
        fprintf(header, "#define TAPS %d\n", 3 + 2 * i);
        fclose(header);
        programs[i] = program_from("#include \"taps.h\"\ntypedef struct { int weights[TAPS]; } filter;\n"
                                   "kernel void last(filter taps, global int *out) { *out = taps.weights[TAPS - 1]; }");
        require(clBuildProgram(programs[i], 0, NULL, "-I .", NULL, NULL));
    }
    cl_kernel kernel = clCreateKernel(programs[0], "last", NULL);
    cl_mem out = ramp_buffer(1);
    int weights[] = {1, 2, 3};
    SET(kernel, 0, weights);
    SET(kernel, 1, out);
    LAUNCH(kernel, 1);
    EXPECT(int_at(out, 0) == 3);
}

SCENARIO(kernel_has_the_prefix_that_pocl_adds) {
    cl_program program = program_from("kernel void scale(global int *out) { *out = 1; }\n"
                                      "kernel void _cl_scale(int by, global int *out) { *out = by; }");
    require(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    EXPECT(run_once(program, "scale") == 1);
    cl_kernel kernel = clCreateKernel(program, "_cl_scale", NULL);
    cl_mem out = ramp_buffer(1);
    SET(kernel, 0, (int){6});
    SET(kernel, 1, out);
    LAUNCH(kernel, 1);
    EXPECT(int_at(out, 0) == 6);
}

SCENARIO(kernel_writes_through_a_cast_of_const) {
    cl_kernel kernel = build_kernel("kernel void set(global const int *out) { *(global int *)out = 3; }", "set");
    cl_mem out = clCreateBuffer(context, 0, sizeof(int), NULL, NULL);
    SET(kernel, 0, out);
    LAUNCH(kernel, 1);
    EXPECT(int_at(out, 0) == 3);
}

FAULT(helper_in_a_header_overruns_local_memory, "kernel-out-of-bounds", "writes scratch\\[4\\].*the source shows it") {
    FILE *header = fopen("put.h", "w");
    skip_unless(header);
    fputs("#define\tOWN get_local_id(0)\nvoid put(local int *to, size_t at) { to[at] = 1; }\n", header);
    fclose(header);
    cl_program program =
        program_from("#include \"put.h\"\nkernel void stage(local int *scratch) { put(scratch, OWN); }");
    require(clBuildProgram(program, 0, NULL, "-I .", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "stage", NULL);
    size_t items = 5;
    clSetKernelArg(kernel, 0, PICK(4, 5) * sizeof(int), NULL);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL);
    clFinish(queue);
}

SCENARIO(saved_binary_gives_its_answer) {
    cl_program programs[2] = {program_from("kernel void answer(global int *out) { *out = 42; }")};
    require(clBuildProgram(programs[0], 0, NULL, NULL, NULL, NULL));
    programs[1] = program_from_binary(programs[0], NULL);
    for (int i = 0; i < 2; i++) {
        cl_kernel kernel = clCreateKernel(programs[i], "answer", NULL);
        cl_mem out = ramp_buffer(1);
        SET(kernel, 0, out);
        LAUNCH(kernel, 1);
        printf(i ? "%d\n" : "%d ", int_at(out, 0));
    }
}
