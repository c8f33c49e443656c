// Bytes that nothing has written, as the default checks see them.
#include "scenario.h"

#define NEGATE(guard) \
    "kernel void k(global int *out, global const int *in, int count) { int i = get_global_id(0); " guard \
    " out[i] = -in[i]; }"

static cl_mem written_up_to(size_t size) {
    static int zeros[COUNT];
    cl_mem buffer = blank_buffer(BYTES);
    WRITE(buffer, size, zeros);
    return buffer;
}

static void negate(const char *source, cl_mem in, int count) {
    cl_kernel kernel = kernel_from(source, blank_buffer(BYTES), in, NULL);
    SET(kernel, 2, count);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){64}, 0, NULL, NULL);
}

FAULT(upload_counted_in_elements, "unwritten-buffer", "through in, reads bytes 256 to 1023 .*given in elements") {
    negate(NEGATE(""), written_up_to(PICK(COUNT, BYTES)), COUNT);
}

FAULT(bound_beyond_the_upload, "unwritten-buffer", "reads bytes 400 to 799") {
    negate(NEGATE("if (i >= count) return;"), written_up_to(100 * sizeof(int)), PICK(200, 100));
}

FAULT(matrix_upload_counted_in_elements, "unwritten-buffer", "given in elements") {
    const char *source =
        "kernel void k(global int *out, global const int *in) {"
        " int x = get_global_id(0), y = get_global_id(1); if (x < 16 && y < 16) out[16 * x + y] = in[16 * y + x]; }";
    LAUNCH_GRID(kernel_from(source, blank_buffer(BYTES), written_up_to(PICK(COUNT, BYTES)), NULL), 2, 16, 16);
}

FAULT(last_group_reads_padding, "unwritten-elements", "reads bytes 1000 to 1023") {
    negate(PICK(NEGATE(""), NEGATE("if (i < count)")), written_up_to(250 * sizeof(int)), 250);
}

FAULT(counting_into_new_bins, "unwritten-buffer", "through bins, reads buffer#2, which nothing has written") {
    cl_mem values = ramp_buffer(COUNT), bins = PICK(blank_buffer(BYTES), written_up_to(BYTES));
    LAUNCH(
        kernel_from(
            "kernel void k(global int *values, global int *bins) { atomic_inc(&bins[values[get_global_id(0)] % 16]); }",
            values, bins, NULL),
        COUNT);
}

FAULT(old_output_times_zero, "unwritten-buffer", "through blended") {
    const char *source =
        "kernel void k(global float *blended, float keep) { size_t i = get_global_id(0); float old = blended[i];"
        " blended[i] = " PICK("", "keep == 0 ? 1 : ") "1 + keep * old; }";
    cl_kernel kernel = kernel_from(source, blank_buffer(BYTES), NULL);
    float keep = 0;
    SET(kernel, 1, keep);
    LAUNCH(kernel, COUNT);
}

SCENARIO(buffer_may_be_written_in_any_pieces) {
    cl_mem counts = blank_buffer(BYTES);
    for (int i = 0; i < COUNT; i++)
        clEnqueueFillBuffer(queue, counts, &i, sizeof i, i * 37 % COUNT * sizeof i, sizeof i, 0, NULL, NULL);
    LAUNCH(adder_for(counts), COUNT);
}

SCENARIO(running_sum_reads_only_what_it_has_stored) {
    const char *source =
        "kernel void k(global int *sums) {"
        " for (int i = 0; i < 8; i++) { int sum = 1; for (int j = 0; j < i; j++) sum += sums[j]; sums[i] = sum; } }";
    LAUNCH(kernel_from(source, blank_buffer(BYTES), NULL), 1);
}

static void read_odd_cells(cl_bool blocks) {
    int cells[COUNT];
    const char *source = "kernel void k(global int *peaks) { int i = get_global_id(0); if (i % 2) peaks[i] = i;" PICK(
        "", "else peaks[i] = 0;") "}";
    cl_mem peaks = blank_buffer(BYTES);
    LAUNCH(kernel_from(source, peaks, NULL), COUNT);
    clEnqueueReadBuffer(queue, peaks, blocks, 0, BYTES, cells, 0, NULL, NULL);
    clFinish(queue);
}

FAULT(output_partly_written, "unwritten-elements",
      "brings back 128 elements of buffer#1.*element 0.*by kernel k through peaks, at scenario.c") {
    read_odd_cells(CL_TRUE);
}

FAULT(output_partly_written_and_read_later, "unwritten-elements", "brings back 128 elements") {
    read_odd_cells(CL_FALSE);
}

FAULT(zero_over_zero, "first-nan", "kernel k is the first to make a NaN from inputs without one: shares\\[0\\]",
      .options = "inspect=summary") {
    const char *source =
        "kernel void k(global int *counts, global float *shares) {"
        " float count = counts[get_global_id(0)]; shares[get_global_id(0)] = count / (count" PICK("", " + 1") "); }";
    LAUNCH(kernel_from(source, ramp_buffer(COUNT), blank_buffer(BYTES), NULL), COUNT);
}
