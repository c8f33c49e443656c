// For each tool: the driver rejects a call, and the program carries on as it would without clsan.
#include "harness.h"

#define ON_GPU "FAKE_GPU=1"
#define EXACT "CLSAN_OPTIONS=kernels=exact"
#define READS_ARE_LOST \
    "^(rejected clEnqueueReadBuffer\n)+clsan: [^\n]*checks of kernels are left out\n(rejected " \
    "clEnqueueReadBuffer\n)*$"

static struct result run_rejecting(const char *mode, const char *what) {
    return shell("%s REJECT=%s LD_PRELOAD=$LIB:$BUILD/tests/programs/libfussy.so:$BUILD/tests/programs/fake_driver.so "
                 "carries_on",
                 mode, what);
}

static const struct {
    const char *tool, *mode, *what, *errors;
} objections[] = {
    {"timing", "", "profiling", "^rejected clCreateCommandQueue\n$"},
    {"signatures", "", "option", "^rejected clBuildProgram\n$"},
    {"guard_pages", "", "pages", "^(rejected clCreateBuffer\n){3}$"},
    {"guard_padding", ON_GPU, "padding", "^(rejected clCreateBuffer\n){2}rejected clSVMAlloc\n$"},
    {"guard_fill", ON_GPU, "canaries", "^rejected clEnqueueFillBuffer\n$"},
    {"guard_read", ON_GPU, "reads", READS_ARE_LOST},
    {"poison", ON_GPU, "poison", "^(rejected clEnqueueFillBuffer\n){2}$"},
    {"read_only", "", "reads", READS_ARE_LOST},
    {"instrument", EXACT, "checks",
     "^rejected clEnqueueNDRangeKernel\nclsan: kernel add runs under the default checks only[^\n]*\nrejected "
     "clEnqueueNDRangeKernel\n$"},
};

START_TEST(own_request_is_tried) {
    struct result result = run_rejecting(objections[_i].mode, objections[_i].what);
    ASSERT_STATUS(result, 0);
    ASSERT_MATCHES(result.err, objections[_i].errors);
    assert_same_output(shell("carries_on").out, result.out);
}

static const char *const modes[] = {"", ON_GPU, EXACT};

// Whether the call is the program's or clsan's.
START_TEST(any_one_call_may_fail) {
    const char *bare = shell("carries_on").out;
    int number = 0;
    for (struct result result;
         strstr((result = run_rejecting(modes[_i], formatted("%d", ++number))).err, "rejected cl");) {
        ASSERT_STATUS(result, 0);
        assert_same_output(bare, result.out);
        ck_assert_msg(matches(rules_in(result.err), "^(call-[a-z]+)?$"), "call %d:\n%.3000s", number, result.err);
    }
    ck_assert_int_gt(number, 15);
}

SUITE(rollback) {
    for (size_t i = 0; i < COUNT_OF(objections); i++)
        add_test(suite, objections[i].tool, own_request_is_tried, (int)i);
    ADD_EACH(suite, any_one_call_may_fail, modes);
}
