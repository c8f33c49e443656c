// kernels=exact and full as a whole: made-up kernels, what it cannot check, and its cache.
// See also tests/kernels/ and tests/scenarios/.
#include "harness.h"

#define EXACT "clsan run --kernels=exact -- "
#define FINDINGS_AS_PRINTED \
    " | grep -A1 '^clsan: error' | tr -d '\\n' | grep -oP 'kernel k\\d+ \\w+ [^,]+|source, line \\K\\d+' | cut -d' ' " \
    "-f2- | paste -d' ' - -"
#define GENERATED(seed) \
    { \
        "ONLY_CORRECT=1 generated " seed " >bare && (" EXACT "generated " seed \
        " >checked 2>findings; test $? = 66) && cmp bare checked && " \
        "grep -q '12 of 12 kernels had exact checks' findings && cat findings" FINDINGS_AS_PRINTED \
        " | diff - <(grep -v gives bare)", \
            0 \
    }

static const struct expectation generated[] = {GENERATED("1"), GENERATED("2"), GENERATED("3")};

#define UNCHECKED(scenario, reason) \
    { \
        EXACT FIXED "scenarios " scenario, 0, NULL, \
            "^clsan: kernel [a-z_]+ runs under the default checks only: [^\n]*" reason \
            "[^\n]*\nclsan: 0 errors, 0 warnings; 0 of 1 kernel had" \
    }

static const struct expectation fallbacks[] = {
    {"XDG_CACHE_HOME=/proc/none POCL_CACHE_DIR=$PWD/pocl " EXACT FIXED "scenarios kernel_from_binary", 0, NULL,
     "^clsan: kernel mark runs under the default checks only: [^\n]*binary[^\n]*empty it\nclsan: 0 errors, 0 warnings; "
     "0 of 1 kernel had"},
    UNCHECKED("kernel_packs_by_macro", "#pragma pack is given a name, BYTES"),
    UNCHECKED("kernel_makes_string_of_drivers_macro", "makes a string of FLT_MAX"),
    UNCHECKED("kernel_fills_local_memory", "more local memory than the device has"),
    UNCHECKED("kernel_gives_its_own_address", "gave other results than it does itself"),
    UNCHECKED("kernel_crashes_once_checked", "crashes when it is tried in another process"),
    UNCHECKED("kernel_asks_about_compiler", "__has_builtin"),
    {"cp $LIB $BUILD/clsan .; ./clsan run --kernels=exact -- " FAULTY "scenarios store_just_past_end; clsan report .",
     0, "exact checks +in 0 kernels, and not in 1", "clsan-rewrite is not installed.*writes cells\\[250\\]"},
    {PRELOAD FAULTY "scenarios store_just_past_end", 0, NULL, "the option kernels=exact gives the kernel's line"},
};

#define FULL "clsan run --kernels=full "
#define RACY "run_kernel $ROOT/tests/kernels/race-tile-reloaded.cl bad"

static const struct expectation under_full[] = {
    {FULL "-- " FIXED "scenarios unchecked_kernel_writes_first", 0, NULL,
     "clsan: 0 errors, 0 warnings; 1 of 2 kernels had full"},
    {"POCL_MEMORY_LIMIT=1 " FULL "--unchecked=fail -- " FIXED "scenarios kernel_writes_largest_buffer", 66, NULL,
     "^clsan: kernel twice runs under the exact checks only: there is no room for its shadow memory[^\n]*\n"
     "clsan: 0 errors, 0 warnings; 0 of 1 kernel had full checks and 1 exact one"},
    {"echo 'data-race:kernel:probe:12$' >known; " FULL "--suppressions=known -- " RACY, 0, NULL, "^clsan: 0 errors"},
    {"echo 'data-race:kernel:probe:13$' >known; " FULL "--suppressions=known -- " RACY, 66, NULL, "data-race.*unused"},
    {"mkdir src; cp $ROOT/tests/kernels/race-tile-reloaded.cl src; " FULL "-- " RACY
     " >out; clsan export --format sarif . | "
     "tr -d ' \\n' | grep -oP '\"(relatedL|l)ocations\".*?\"uri\":\"\\K[^\"]*\"},\"region\":{\"startLine\":\\d+'",
     0, "^src/race-tile-reloaded.cl[^\n]*:1[02]\n[^\n]*run_kernel.c"},
};

static const struct expectation without_clang[] = {
    {"cp $LIB $BUILD/clsan .; ./clsan run -- " FAULTY "buffer-input-not-uploaded", 1, NULL,
     "^wrong result\nclsan: clsan-rewrite is missing or failed[^\n]*\nclsan: 0 errors, 0 warnings"},
};

static const struct expectation strictness[] = {
    {"clsan run --kernels=exact --unchecked=fail -- launches 1", 0},
    {"clsan run --kernels=exact --unchecked=fail -- " FIXED "scenarios kernel_packs_by_macro", 66, NULL,
     "0 of 1 kernel had"},
    {"CLSAN_OPTIONS=kernels=exact:unchecked=fail:exitcode=9 " PRELOAD FIXED "scenarios kernel_packs_by_macro", 9},
    {"clsan run --unchecked=fail -- true", 66, "", "saw no OpenCL call"},
};

// A seed that the driver gets wrong even without clsan proves nothing, but most must count.
#define SHAPES(mode, seed) \
    { \
        "shapes " seed " 6 >bare && clsan run --kernels=" mode " -- shapes " seed \
        " 6 >checked && ! diff bare checked | grep '^< .* right' && grep -c right checked", \
            0, "^[4-6]\n$", "^clsan: 0 errors, 0 warnings; 6 of 6 kernels had " mode " checks" \
    }

static const struct expectation barrier_shapes[] = {SHAPES("exact", "100"), SHAPES("exact", "200"),
                                                    SHAPES("exact", "300"), SHAPES("full", "400"),
                                                    SHAPES("full", "500")};

// A launch that cannot be checked still sees the variables. PoCL 3.1 has none.
START_TEST(unchecked_launch_shares_variables) {
    struct result result = shell("LEAVE_NO_ROOM=1 " EXACT FIXED "scenarios exact_shares_the_programs_variables");
    if (result.status == SKIPPED) {
        puts("this device cannot run unchecked_launch_shares_variables");
        return;
    }
    ASSERT_STATUS(result, 0);
    ASSERT_MATCHES(result.err, "kernel tick runs under the default checks only.*0 errors");
}

#define CACHED_KERNEL "${PYTHON:-/usr/bin/python3} $ROOT/tests/programs/cached_kernel.py"

static const struct expectation caching[] = {
    {"clsan run -- " FIXED "scenarios binary_outlives_its_process && " EXACT FAULTY
     "scenarios binary_outlives_its_process",
     66, NULL, "look_up reads table\\[4\\]"},
    {CACHED_KERNEL "; " PRELOAD CACHED_KERNEL, 0, "^from source\nfrom a binary\n$",
     "type-mismatch.*step\\) of kernel pick is given a NumPy scalar"},
    {CACHED_KERNEL "; CLSAN_OPTIONS=kernels=exact " PRELOAD CACHED_KERNEL, 0, "from a binary\n$",
     "pick reads table\\[4\\].* 3 \\| kernel void pick"},
    {EXACT "printenv PYOPENCL_NO_CACHE; PYOPENCL_NO_CACHE=0 " EXACT
           "printenv PYOPENCL_NO_CACHE; clsan run -- printenv PYOPENCL_NO_CACHE",
     1, "^1\n0\n$"},
    {"export XDG_CACHE_HOME=$PWD POCL_CACHE_DIR=$PWD/pocl; for run in 1 2; do " EXACT
     "launches 1; stat -c '%i %y' clsan/checked/* >>log; done;"
     "sort log | uniq -u | wc -l; sed -i s/counts/oops/ clsan/*/*; " EXACT "launches 1",
     0, "^1\n1\n0\n1\n$", "^([^\n]*1 of 1 kernel had[^\n]*\n){3}$"},
    {"XDG_CACHE_HOME=/proc/none POCL_CACHE_DIR=$PWD/pocl " EXACT "launches 1", 0, "^1\n$", "^[^\n]*1 of 1 kernel had"},
    {EXACT "threads 8 2 300", 0, NULL, "^clsan: 0 errors[^\n]*1 of 1 kernel had"},
};

SUITE(exact) {
    EXPECT_EACH(suite, generated);
    EXPECT_EACH(suite, fallbacks);
    EXPECT_EACH(suite, under_full);
    EXPECT_EACH(suite, without_clang);
    EXPECT_EACH(suite, strictness);
    EXPECT_EACH(suite, barrier_shapes);
    ADD(suite, unchecked_launch_shares_variables);
    EXPECT_EACH(suite, caching);
}
