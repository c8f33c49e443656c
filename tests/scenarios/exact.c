// kernels=exact. In each kernel, `bad` is 1 in the faulty form, and 0 in the correct one, where the access is the last
// that is still right.
#include "scenario.h"

#include <CL/cl_icd.h>
#include <errno.h>
#include <sys/stat.h>

#define EXACT .options = "kernels=exact"
#define KERNEL(body) \
    "kernel void probe(global int *cells, constant int *table, local int *scratch, int bad) {\n" body "\n}\n"
#define MISS(name, pattern, options, source) \
    FAULT(exact_##name, "kernel-out-of-bounds", pattern, EXACT) { \
        run_probe(source, options); \
    }
#define DIVERGENCE(name, pattern, source) \
    FAULT(exact_##name, "divergent-barrier", pattern, EXACT) { \
        run_probe(source, NULL); \
    }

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

MISS(read,
     "kernel probe reads cells\\[64\\], 0 bytes past its 256-byte buffer\n  --> probe source, line 3, in work-item "
     "\\(7, 0, 0\\)\n"
     "    3 \\|     cells\\[i\\] = cells\\[i \\+ 56 \\+ bad\\];\n  enqueued at exact.c.*buffer#1: 256 bytes",
     NULL, KERNEL(ID "\n    cells[i] = cells[i + 56 + bad];"))
MISS(far_write, "writes cells\\[100000[0-7]\\].*; 7 more accesses at this line", NULL,
     KERNEL(ID "cells[i + bad * 1000000] += 2;"))
MISS(before_start, "reads cells\\[-1\\], 4 bytes before", NULL, KERNEL(ID "int v = cells[i - bad]; cells[i + 8] = v;"))
MISS(constant_argument, "reads table\\[4\\], 0 bytes past its 16-byte buffer", NULL,
     KERNEL(FIRST "*cells = table[3 + bad];"))
MISS(constant_array, "reads primes\\[3\\], 0 bytes past its 12-byte constant array", NULL,
     "constant int primes[] = {2, 3, 5};\n" KERNEL(FIRST "*cells = primes[2 + bad];"))
MISS(local_argument,
     "writes scratch\\[8\\], 0 bytes past its 32-byte local buffer.*also: +reads scratch\\[8\\].*line 3", NULL,
     KERNEL(ID "scratch[i + bad] = i; barrier(CLK_LOCAL_MEM_FENCE);\ncells[i] = scratch[7 - i + bad];"))
MISS(local_array, "writes through tile, 0 bytes past its 32-byte local array", NULL,
     KERNEL("local int tile[2][4], other[8];" ID "other[i] = 1; tile[0][i + bad] = i; barrier(CLK_LOCAL_MEM_FENCE);"
            "cells[i] = tile[i / 4][i % 4] + other[7 - i];"))
MISS(private_array, "reads own\\[3\\], 0 bytes past its 12-byte private array", NULL,
     KERNEL(ID "int own[3] = {i, cells[i], 3}; cells[i] = own[2 + bad];"))
MISS(private_variable, "reads through word, 0 bytes past its 4-byte private variable", NULL,
     KERNEL(ID "int word = i << 24; cells[i] = ((uchar *)&word)[3 + bad];"))
MISS(pointer_arithmetic, "writes cells\\[64\\]", NULL,
     KERNEL(FIRST "for (global char *at = (global char *)(cells + 60), *end = at + 16 + bad; at < end;) *at++ = 1;"))
MISS(choice_of_pointers, "reads second\\[2\\]", NULL,
     KERNEL(ID "int first[4] = {1, 2, 3, 4}, second[2] = {5, 6}, *p = 0; p = i & 1 ? first : second; cells[i] = (i > 9 "
               "? 0 : p)[1 + bad] + (p = first)[3];"))
MISS(helper_functions, "reads cells\\[64\\].*line 3", NULL,
     "int last(global int[], int);\nglobal int *skip(global int *p, int n) { return p + n; } int zero(void) { return "
     "0; }\n"
     "int last(global int values[], int n) { return values[zero() + n - 1]; }\n" KERNEL(
         FIRST "skip(cells, 1)[zero()] = last(skip(skip(cells, 30), 30), 4 + bad);"))
MISS(structs, "writes cells\\[64\\]", NULL,
     "typedef struct { int a; int b[2]; } triple;\n" KERNEL(
         FIRST
         "{ global triple *t = (global triple *)cells; t[1] = *t; (t + 21)->a = t[2].b[1]; if (bad) t[21].b[0] = 1; }"))
MISS(packed_struct, "writes cells\\[64\\]", NULL,
     "struct __attribute__((packed)) odd { char c; int i; short s[1]; };\n" KERNEL(
         FIRST "{ global struct odd *o = (global struct odd *)cells; o->i = o[1].s[bad - bad]; o[35 + bad].i = 7; }"))
MISS(swizzles, "writes cells\\[64\\]", NULL,
     KERNEL(FIRST "{ global int4 *v = (global int4 *)cells; v[2] = (int4)v[1].y; v[3].lo = (int2)(v[4].w, 1).yx; v[15 "
                  "+ bad].xz = v[0].hi; }"))
MISS(vload, "reads cells\\[64\\]", NULL, KERNEL(FIRST "vstore3(vload3(20, cells + 1 + bad), 1, cells);"))
MISS(vstore_half, "writes cells\\[64\\]", NULL,
     KERNEL(FIRST "vstorea_half3_rte((float3)(vload_half(1, (global half *)cells)), 31 + bad, (global half *)cells);"))
MISS(atomics, "writes cells\\[64\\].*7 more", NULL, KERNEL("atomic_add(&cells[63 + bad], 2);"))
MISS(builtin_output, "writes cells\\[64\\]", NULL,
     KERNEL(FIRST "*cells = as_int(frexp(as_float(cells[9] << 27), cells + 63 + bad));"))
MISS(asynchronous_copy, "writes scratch\\[8\\]", NULL,
     KERNEL("event_t e = async_work_group_copy(scratch, cells + 9, 8 + bad, 0); wait_group_events(1, &e);" ID
            "cells[i] = scratch[i];"))
MISS(
    strided_copy, "reads cells\\[64\\]", NULL,
    KERNEL("event_t e = async_work_group_strided_copy(scratch, cells + 14 + bad, 8, 7, 0); wait_group_events(1, &e);" ID
           "cells[i] = scratch[i];"))
MISS(macros, "writes cells\\[64\\].*line 7.*PUT\\(LAST \\+ bad\\)",
     "-DLAST=63 -D AT(i)=cells[i] -DTEXT=\"a\" -D ROUNDS=2",
     "#define PUT(i) \\\n AT(i) = sizeof(int)\n" KERNEL(
         "#pragma unroll ROUNDS\nfor (int i = 0; i < ROUNDS; i++)\n" FIRST "\nPUT(LAST + bad);"))
MISS(device_macros, "writes cells\\[64\\]", "-cl-fast-relaxed-math",
     "#define HAS(name) cl_khr_##name\n" KERNEL(
         FIRST
         "{\n#if defined(__FAST_RELAXED_MATH__) && true\ncells[63 + bad] = 0;\n#endif\n#if HAS(fp16)\ncells[1] = "
         "0;\n#endif\n"
         "#ifdef cl_khr_fp64\ncells[2] = 0;\n#endif\n#if defined __NV_CL_C_VERSION || defined(__SPIR__) || FLT_DIG != "
         "6\ncells[3] = 0;\n#endif\n"
         "#ifndef M_PI_F\ncells[4] = 0;\n#endif\ncells[5] = __OPENCL_VERSION__ + CLK_ADDRESS_CLAMP + __LINE__; }"))
MISS(generic_pointers, "reads scratch\\[8\\]", "-cl-std=CL2.0",
     "int at(const int *p, int i) { return p[i]; }\n" KERNEL(
         ID "int own[2] = {1, i}; scratch[i] = i; work_group_barrier(CLK_LOCAL_MEM_FENCE);"
            "int *any = i & 1 ? (int *)cells + 9 : own; cells[i] = at(any, 1) + at(scratch, 7 + bad);"))
MISS(language_1_1, "writes cells\\[64\\]", "-cl-std=CL1.1", KERNEL(FIRST "cells[63 + bad] = 1;"))
MISS(language_3, "writes cells\\[64\\]", "-cl-std=CL3.0", KERNEL(FIRST "cells[63 + bad] = __OPENCL_C_VERSION__;"))

DIVERGENCE(barrier_in_branch,
           "kernel probe has a barrier that some work-items of a group reach more often than others\n  --> "
           "probe source, line 3",
           KERNEL(ID "scratch[i] = i; if (i < 8 - bad) {\nbarrier(CLK_LOCAL_MEM_FENCE); cells[i] = scratch[0]; }"))
DIVERGENCE(
    barrier_after_return, "line 4",
    "void sync(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n" KERNEL(ID "if (i >= 8 - bad) return;\nsync(); cells[i] = 1;"))
DIVERGENCE(
    barrier_in_loop, "line 2",
    KERNEL("for (int at = get_local_id(0); at < 24 - bad; at += 8) { cells[at]++; barrier(CLK_GLOBAL_MEM_FENCE); }"))

DIVERGENCE(barrier_after_break, "line 2",
           KERNEL(ID "for (int turn = 0; turn < 4; turn++) { barrier(CLK_GLOBAL_MEM_FENCE); cells[8 * turn + i]++;\n"
                     "if (i > 3 && turn == 3 - 2 * bad) break; }"))
DIVERGENCE(barrier_under_switch, "line 3",
           KERNEL(ID "switch (i / (8 - bad) - 1) { case 0: cells[i] = 2; break;\ncase -1: "
                     "barrier(CLK_LOCAL_MEM_FENCE); cells[i] = 1; }"))
DIVERGENCE(barrier_in_helper_under_condition, "line 4",
           "void sync(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n" KERNEL(
               ID "if (cells[i] < 8 - bad)\nsync(); cells[i + 8] = 1;"))

SCENARIO(exact_lets_items_break_at_the_last_turn, EXACT) {
    run_probe(KERNEL(ID "for (int outer = 0; outer < 2; outer++) { int end = 4;"
                        "for (int turn = 0; turn < end; turn++) { barrier(CLK_GLOBAL_MEM_FENCE); cells[i]++;"
                        "if (i > 3 && turn == 1) break; if (turn == 1) end = 0; } }"),
              NULL);
}

SCENARIO(exact_lets_cases_share_a_barrier, EXACT) {
    run_probe(
        KERNEL(ID "switch (i % 3) { case 0: cells[i]++; case 1: case 2: barrier(CLK_GLOBAL_MEM_FENCE); } cells[i]++;"),
        NULL);
}

SCENARIO(exact_lets_odd_but_right_code_be, EXACT) {
    run_probe(
        "typedef struct { global int *to; int spare[1]; } holder;\n"
        "void redirect(global int **p, global int *to) { *p = to; }\n" KERNEL(
            "#pragma OPENCL FP_CONTRACT OFF\n" ID "int small[2] = {1, 2}; holder h = {cells + 40};"
            "global int *p = cells - 1000, *q = cells + 5000; redirect(&q, cells + 16);"
            "p[1000 + i] = sizeof cells[5000] + (&cells[5000] - cells) + i[q] + (i < 2 ? small[i] : 0);"
            "h.to[i] = *(global int *)((size_t)cells + 252) + (i > 99 && cells[5000]);"
            "if (i < 4) { if (bad) barrier(CLK_LOCAL_MEM_FENCE); }"
            "switch (i) { case 1: cells[50] = ({ int t = cells[51]; t * 2; }); break; default: goto end; } end:;"),
        NULL);
}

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

// These cannot have exact checks; tests/suites/exact.c runs them with the option.

SCENARIO(kernel_from_binary) {
    cl_program built = program_from("kernel void mark(global int *cell) { *cell = 5; }");
    require(clBuildProgram(built, 0, NULL, NULL, NULL, NULL));
    cl_program loaded = program_from_binary(built, NULL);
    EXPECT(run_once(loaded, "mark") == 5 && run_once(loaded, "mark") == 5);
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

SCENARIO(kernel_calls_kernel) {
    run_probe("kernel void inner(global int *cells, int n) { cells[n] = 0; }\n" KERNEL(FIRST "inner(cells, 5);"), NULL);
}

SCENARIO(kernel_asks_about_compiler) {
    run_probe("#ifdef __has_builtin\n#endif\n" KERNEL(FIRST "*cells = 9;"), NULL);
}

static void CL_CALLBACK ignore_build(cl_program program, void *unused) {
    (void)program, (void)unused;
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
