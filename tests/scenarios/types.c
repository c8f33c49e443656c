// The host's types against the kernel's.
#include "scenario.h"

#define HALVE "kernel void k(global float *samples) { samples[get_global_id(0)] /= 2; }"
#define FILL_WITH_RAMP(array) \
    for (int i = 0; i < COUNT; i++) \
    (array)[i] = (__typeof__(*(array)))(i + 1)

FAULT(doubles_on_the_stack, "type-mismatch",
      "global float\\* samples.* filled with double.*from readings, at.*cl_float") {
    PICK(double, float) readings[COUNT];
    FILL_WITH_RAMP(readings);
    LAUNCH(kernel_from(HALVE, BUFFER_HOLDING(readings), NULL), COUNT);
}

FAULT(static_ints_for_floats, "type-mismatch", "filled with int.*from levels") {
    static PICK(int, float) levels[COUNT];
    FILL_WITH_RAMP(levels);
    LAUNCH(kernel_from(HALVE, BUFFER_HOLDING(levels), NULL), COUNT);
}

FAULT(longs_on_the_heap_through_a_copy, "type-mismatch", "global int\\* counts.* filled with long.*from numbers") {
    PICK(long, int) *numbers = malloc(COUNT * sizeof *numbers);
    FILL_WITH_RAMP(numbers);
    cl_mem staging = blank_buffer(COUNT * sizeof *numbers), counts = blank_buffer(COUNT * sizeof *numbers);
    WRITE(staging, COUNT * sizeof *numbers, numbers);
    clEnqueueCopyBuffer(queue, staging, counts, 0, 0, COUNT * sizeof *numbers, 0, NULL, NULL);
    LAUNCH(adder_for(counts), COUNT);
    free(numbers);
}

FAULT(floats_for_ints, "type-mismatch", "filled with float") {
    PICK(float, int) numbers[COUNT];
    FILL_WITH_RAMP(numbers);
    LAUNCH(adder_for(BUFFER_HOLDING(numbers)), COUNT);
}

FAULT(doubles_for_a_kernel_that_only_moves_them, "type-mismatch", "argument 1 .* filled with double") {
    PICK(double, float) cells[COUNT];
    FILL_WITH_RAMP(cells);
    LAUNCH(kernel_from("kernel void k(global float *to, global const float *from) { to[255 - get_global_id(0)] = "
                       "from[get_global_id(0)]; }",
                       blank_buffer(sizeof cells), BUFFER_HOLDING(cells), NULL),
           COUNT);
}

FAULT(results_read_as_doubles, "type-mismatch",
      "reads as double what kernel k has stored as float, through roots.*into: +results") {
    PICK(double, float) results[COUNT] = {0};
    cl_mem roots = BUFFER_HOLDING(results);
    LAUNCH(
        kernel_from("kernel void k(global float *roots) { roots[get_global_id(0)] = sqrt((float)get_global_id(0)); }",
                    roots, NULL),
        COUNT);
    READ(roots, sizeof results, results);
    EXPECT(results[16] > 3.9 && results[16] < 4.1);
}

SCENARIO(bits_may_be_taken_for_another_type) {
    float heights[COUNT], pairs[COUNT];
    double wide[COUNT];
    int kept_bits[COUNT];
    char text[COUNT] = "some text";
    FILL_WITH_RAMP(heights);
    FILL_WITH_RAMP(pairs);
    FILL_WITH_RAMP(wide);
    memcpy(kept_bits, heights, sizeof heights);
    LAUNCH(kernel_from("kernel void k(global int *keys) { keys[get_global_id(0)] ^= 1 << 31; }",
                       BUFFER_HOLDING(heights), NULL),
           COUNT);
    LAUNCH(kernel_from("kernel void k(global uint *words) { words[0] += words[1]; }", BUFFER_HOLDING(heights), NULL),
           1);
    LAUNCH(kernel_from("kernel void k(global int *bits) { ((global float *)bits)[0] *= 2; }", BUFFER_HOLDING(heights),
                       NULL),
           1);
    LAUNCH(kernel_from("kernel void k(global float2 *waves) { waves[get_global_id(0)] *= 2; }", BUFFER_HOLDING(pairs),
                       NULL),
           COUNT / 2);
    LAUNCH(kernel_from(
               "kernel void k(global float *to, global float *from) { to[get_global_id(0)] = from[get_global_id(0)]; }",
               blank_buffer(sizeof wide), BUFFER_HOLDING(wide), NULL),
           2L * COUNT);
    LAUNCH(kernel_from(HALVE, BUFFER_HOLDING(kept_bits), NULL), COUNT);
    LAUNCH(adder_for(BUFFER_HOLDING(text)), COUNT / sizeof(int));
}

SCENARIO(stale_pointer_does_not_give_the_type) {
    double *stale = malloc(BYTES);
    void *reused = stale;
    FILL_WITH_RAMP((float *)reused);
    LAUNCH(kernel_from(HALVE, buffer_holding(reused, BYTES), NULL), COUNT);
    free(reused);
}

SCENARIO(scratch_buffer_may_change_its_type) {
    int numbers[COUNT];
    FILL_WITH_RAMP(numbers);
    cl_mem scratch = BUFFER_HOLDING(numbers);
    LAUNCH(adder_for(scratch), COUNT);
    LAUNCH(kernel_from("kernel void k(global float *samples) { samples[get_global_id(0)] = 2; }", scratch, NULL),
           COUNT);
    LAUNCH(kernel_from(HALVE, scratch, NULL), COUNT);
}

FAULT(array_of_structs_with_another_size, "type-mismatch",
      "on the host, 16 bytes +in the kernel, 32 bytes.*float3 place at 16  <- differs") {
    struct {
        float mass;
#ifdef FIXED
        cl_float3 place;
#else
        float place[3];
#endif
    } bodies[COUNT] = {{.mass = 1}};
    LAUNCH(kernel_from("typedef struct { float mass; float3 place; } body; kernel void k(global body *bodies) { "
                       "bodies[get_global_id(0)].place *= 2; }",
                       BUFFER_HOLDING(bodies), NULL),
           COUNT / 2);
}

FAULT(points_of_three_floats, "type-mismatch", "global float3\\* points.*on the host, 12 bytes") {
    struct point {
        float x, y, z;
#ifdef FIXED
        float unused;
#endif
    } points[COUNT] = {{.x = 1, .y = 2}};
    LAUNCH(kernel_from("kernel void k(global float3 *points) { points[get_global_id(0)] *= 2; }",
                       BUFFER_HOLDING(points), NULL),
           COUNT / 2);
}

FAULT(struct_value_with_other_offsets, "type-mismatch", "job next.*int span\\[2\\] at 4 +int2 span at 8  <- differs") {
    struct {
        int id;
#ifdef FIXED
        cl_int2 span;
#else
        int span[2], unused;
#endif
    } next = {.id = 1};
    cl_kernel kernel = kernel_from(
        "typedef struct { int id; int2 span; } job; kernel void k(global int *cell, job next) { *cell = next.span.x; }",
        ramp_buffer(1), NULL);
    SET(kernel, 1, next);
}

SCENARIO(struct_may_group_its_numbers_otherwise) {
    struct {
        float x, y, z, w;
        int id, spare[3];
    } bodies[COUNT] = {{.x = 1}};
    LAUNCH(kernel_from("typedef struct { float4 place; int id; } body; kernel void k(global body *bodies) { "
                       "bodies[get_global_id(0)].place *= 2; }",
                       BUFFER_HOLDING(bodies), NULL),
           COUNT);
}

FAULT(float_for_an_int_after_a_right_value, "type-mismatch", "int by\\) of kernel divide is given wanted, a float") {
    PICK(float, int) wanted = 5;
    SET(with_buffer_and("divide", ramp_buffer(COUNT), 1), 1, wanted);
}

FAULT(large_int_for_a_float, "integer-as-float", "the integer 1000000, which it reads as almost zero") {
    struct {
        int passes;
        PICK(int, float) factor;
    } settings = {3, 1000000};
    SET(sample_kernel("scale"), 1, settings.factor);
}

SCENARIO(seed_may_look_like_a_float) {
    int seed = 0x40a00000;
    SET(sample_kernel("divide"), 1, seed);
}

FAULT(short_variable_for_a_buffer, "kernel-argument",
      "counts\\) of kernel add_one takes a handle, but is given the 2-byte stack variable flag") {
    cl_ushort flag = 0;
    cl_mem buffer = ramp_buffer(1);
    clSetKernelArg(sample_kernel("add_one"), 0, sizeof(cl_mem), PICK(&flag, &buffer));
}

FAULT(zeroed_array_for_a_buffer, "kernel-argument", "takes a handle, but is given counts, of type int") {
    int counts[COUNT] = {0};
    cl_ulong no_buffer = 0;
    clSetKernelArg(sample_kernel("add_one"), 0, sizeof(cl_mem), PICK(counts, &no_buffer));
}

FAULT(answer_fills_half_a_variable, "answer-width",
      "CL_DEVICE_MAX_COMPUTE_UNITS has 4 bytes, and is stored in units, which has 8") {
    PICK(size_t, cl_uint) units = -1;
    clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
}

FAULT(answer_fills_half_a_zeroed_variable, "narrow-answer", "stored in units") {
    PICK(size_t, cl_uint) units = 0;
    cl_uint room[2] = {-1, -1};
    clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof room, room, NULL);
}
