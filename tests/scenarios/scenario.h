// Small programs, many to a file. `scenarios NAME` runs one and `scenarios` lists them.
// Built with -DFIXED each is correct, must get no finding, and must print the same with and without clsan.
// Built without it, one that names a rule must get exactly that finding.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS
#define CASE_SHARED extern
#include "../cases/case.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>

struct scenario {
    const char *name;
    void (*run)(void);
    const char *rule;    // or NULL if there is no faulty form
    const char *expect;  // an extended regular expression for standard error
    int signal;          // that ends the faulty form
    const char *fake;    // a variable to set before OpenCL starts: NAME, or NAME=VALUE
    const char *options; // CLSAN_OPTIONS
    bool needs_fake;     // runs over tests/programs/fake_driver.c
};

#define SCENARIO(scenario_name, ...) \
    static void scenario_name(void); \
    static const struct scenario scenario_name##_entry = {.name = #scenario_name, .run = scenario_name, __VA_ARGS__}; \
    __attribute__((section("scenarios"), used)) static const struct scenario *scenario_name##_link = \
        &scenario_name##_entry; \
    static void scenario_name(void)

#define FAULT(name, rule_id, pattern, ...) SCENARIO(name, .rule = rule_id, .expect = pattern, __VA_ARGS__)
#define AS_GPU .needs_fake = true, .fake = "FAKE_GPU"
#define PICK FAULTY_OR_FIXED
#define IS_FIXED PICK(false, true)

enum { SKIPPED = 77, COUNT = 256, BYTES = COUNT * sizeof(int) };

// For what this device cannot do.
void skip_unless(bool possible);
// Ends a correct program with a failure. A faulty one goes on.
#define EXPECT(condition) expect_that(condition, #condition, __LINE__)
void expect_that(bool holds, const char *text, int line);

// Kernels, all in one source so that it is built once: kernels/samples.cl.
cl_kernel sample_kernel(const char *name);
cl_program sample_program(const char *options);
cl_program program_from(const char *source);
// It is built already.
cl_program program_from_binary(cl_program original, const char *options);

cl_int launch_on(cl_command_queue on, cl_kernel kernel, size_t items, cl_uint waits, const cl_event *wait_list,
                 cl_event *event);
#define LAUNCH(kernel, items) launch_on(queue, kernel, items, 0, NULL, NULL)
#define SET(kernel, index, value) clSetKernelArg(kernel, index, sizeof(__typeof__(value)), &(value))
#define WRITE(buffer, size, pointer) clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, pointer, 0, NULL, NULL)
#define READ(buffer, size, pointer) clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, pointer, 0, NULL, NULL)
#define WRITE_LATER(buffer, size, pointer, event) \
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, size, pointer, 0, NULL, event)
#define MAP(buffer, flags) clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, BYTES, 0, NULL, NULL, NULL)
#define UNMAP(buffer, pointer) clEnqueueUnmapMemObject(queue, buffer, pointer, 0, NULL, NULL)

// The kernel `k` of a source, with buffers for its first arguments. The list ends with NULL.
cl_kernel kernel_from(const char *source, ...);
cl_mem buffer_holding(void *bytes, size_t size);
cl_mem blank_buffer(size_t size);
#define BUFFER_HOLDING(array) buffer_holding(array, sizeof(array))
#define LAUNCH_GRID(kernel, dimensions, ...) \
    clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, (size_t[]){__VA_ARGS__}, NULL, 0, NULL, NULL)

// add_one, with the buffer as its argument.
cl_kernel adder_for(cl_mem buffer);
cl_kernel with_buffer_and(const char *name, cl_mem buffer, int number);
cl_command_queue new_queue(cl_command_queue_properties properties);
// Four bytes a pixel.
cl_mem new_image(cl_mem_flags flags, size_t width, size_t height, void *pixels);
cl_mem sub_buffer(cl_mem parent, size_t origin, size_t size);
int *shared_ints(size_t count);
void *map_pages(size_t size, int protection);
void *extension_function(const char *name);
bool device_is(cl_device_type type);
bool platform_is(const char *wanted);
void run_on_thread(void *(*routine)(void *), void *argument);

// Prints the answer to a query.
#define SHOW(function, ...) \
    do { \
        unsigned char answer[512] = {0}; \
        size_t size = 0; \
        cl_int status = function(__VA_ARGS__, sizeof answer, answer, &size); \
        show(#__VA_ARGS__, status, answer, size); \
    } while (0)

void show(const char *question, cl_int status, const unsigned char *answer, size_t size);
