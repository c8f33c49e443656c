// Every route to OpenCL is seen, exactly once, beside whatever else is in the process.
#include "harness.h"

#define LOADER "$(cc -print-file-name=libOpenCL.so.1)"
#define PROGRAMS "$BUILD/tests/programs/"
#define OPENCL_EXPORTS(library) \
    "<(nm -D --defined-only " library " | grep -oP ' T \\Kcl[A-Z]\\w+' | grep -v Layer | sort)"

START_TEST(exports_match_the_loaders) {
    ASSERT_STATUS(shell("diff " OPENCL_EXPORTS(LOADER) " " OPENCL_EXPORTS("$LIB")), 0);
    ck_assert_int_ge(strtol(shell("wc -l " OPENCL_EXPORTS("$LIB")).out, NULL, 10), 133);
}

START_TEST(library_links_libc_alone) {
    ck_assert_str_eq(shell("readelf -d $LIB | grep -oP 'NEEDED.*\\[\\K[^]]+' | grep -v ld-linux").out, "libc.so.6\n");
}

START_TEST(folders_include_only_those_above) {
    static const char *const layers[] = {"processor", "base",   "api",   "driver", "stack",    "record",
                                         "finding",   "host",   "call",  "model",  "describe", "device",
                                         "tools",     "checks", "crash", "entry"};
    for (size_t upper = 0; upper < COUNT_OF(layers); upper++)
        for (size_t lower = upper + 1; lower < COUNT_OF(layers); lower++)
            ck_assert_str_eq(
                shell("cd $ROOT/shim; grep -rE '#include \"(%s)/' $(ls | grep -xE '%s')", layers[lower], layers[upper])
                    .out,
                "");
}

static const struct {
    const char *command;
    size_t finishes;
} routes[] = {
    {PRELOAD "loaded dlsym libOpenCL.so.1", 4},
    {PRELOAD "loaded dlsym " LOADER, 4},
    {"cp " LOADER " renamed.so; " PRELOAD "loaded dlsym ./renamed.so", 4},
    {PRELOAD "loaded dlvsym libOpenCL.so.1", 4},
    {"OPENCL_LAYERS=$LIB loaded dlsym libOpenCL.so.1", 4},
    {"OPENCL_LAYERS=$LIB " PRELOAD "loaded dlsym libOpenCL.so.1", 4},
    {PRELOAD "loaded dlsym " PROGRAMS "libplugin.so", 4},
    {PRELOAD "loaded deepbind " PROGRAMS "libplugin.so", 4},
    {"LD_PRELOAD=$LIB:" PROGRAMS "libplugin.so /bin/true", 2},
};

START_TEST(route_is_seen_once) {
    struct result result = shell("%s", routes[_i].command);
    ASSERT_STATUS(result, 0);
    ck_assert_str_eq(rules_in(result.err), "invalid-handle");
    ASSERT_MATCHES(result.err, "--> (loaded|libplugin).c:[0-9]+");
    ck_assert_uint_eq(count_calls(exported_lines(), "clFinish"), routes[_i].finishes);
    if (matches(routes[_i].command, "^LD_PRELOAD.* loaded"))
        ck_assert_str_eq(result.out, "absent\nno layers\n");
}

static const char *const companies[] = {
    "LD_PRELOAD=$LIB:" PROGRAMS "libcounter.so",
    "LD_PRELOAD=" PROGRAMS "libcounter.so:$LIB",
    "OPENCL_LAYERS=" PROGRAMS "libcounter.so " PRELOAD,
    "OPENCL_LAYERS=" PROGRAMS "libcounter.so:$LIB",
};

START_TEST(other_tools_see_each_call_too) {
    struct result result = shell("%s launches 200", companies[_i]);
    ck_assert_str_eq(result.out, "finish 1\nfinish 2\n200\n");
    ck_assert_str_eq(result.err, "");
    ck_assert_uint_eq(count_calls(exported_lines(), "clFinish"), 2);
}

START_TEST(calls_in_callbacks_are_seen_once) {
    ASSERT_STATUS(shell("OPENCL_LAYERS=$LIB " PRELOAD "nested"), 0);
    ck_assert_uint_eq(count_calls(exported_lines(), "clSetUserEventStatus"), 20);
}

START_TEST(process_without_opencl_is_untouched) {
    struct result bare = shell("grep SigCgt /proc/self/status"),
                  preloaded = shell(PRELOAD "grep SigCgt /proc/self/status; ls");
    ck_assert_str_eq(preloaded.out, bare.out);
    ck_assert_str_eq(preloaded.err, "");
}

START_TEST(cxx_is_unharmed) {
    struct result result = shell(PRELOAD "exceptions");
    ck_assert_str_eq(result.out, "caught\ncaught\nunwound\nfinish 0\n");
    ck_assert_str_eq(result.err, "");
    ck_assert_uint_eq(count_calls(exported_lines(), "clReleaseMemObject"), 200);
}

static const struct {
    const char *arguments, *expect;
    int status;
} python_ways[] = {
    {"mistakes.py pyopencl", "buffer-overflow.*--> mistakes.py:15 in überlauf\n.*# pyopencl\n.*run  threading.py", 0},
    {"mistakes.py ctypes", "invalid-handle.*--> mistakes.py:25 in through_ctypes\n.*<module>  mistakes.py:33", 0},
    {"-X faulthandler mistakes.py crash",
     "fault: .*--> mistakes.py:24 in through_ctypes\n.*Fatal Python error.*error\\[crash", 128 + SIGSEGV},
};

START_TEST(python_line_is_named) {
    struct result result = shell("cp $ROOT/tests/programs/mistakes.py .; " PRELOAD "${PYTHON:-/usr/bin/python3} %s",
                                 python_ways[_i].arguments);
    ASSERT_STATUS(result, python_ways[_i].status);
    ASSERT_MATCHES(result.err, python_ways[_i].expect);
    ck_assert_ptr_null(strchr(rules_in(result.err), ' '));
}

static const char *const compilers[] = {"cc -O2 -g", "cc -O2 -g -fsanitize=address", "cc -O1 -g -no-pie -fno-plt",
                                        "cc -g -Wl,-z,max-page-size=0x200000"};

START_TEST(other_builds_are_diagnosed) {
    const char *build =
        formatted("%s -w $ROOT/tests/cases/host-read-into-short-block.c -lOpenCL -o program", compilers[_i]);
    struct result result = shell("%s && ASAN_OPTIONS=detect_leaks=0 " PRELOAD "./program", build);
    ASSERT_MATCHES(result.err,
                   "writes 6000 bytes to a 1500-byte heap block\n  --> host-read-into-short-block.c:[0-9]+ in main");
    result = shell("%s -DFIXED && ASAN_OPTIONS=detect_leaks=0 " PRELOAD "./program", build);
    ASSERT_STATUS(result, 0);
    ck_assert_str_eq(result.err, "");
}

static const char *const debug_places[] = {".", ".debug"};

START_TEST(separate_debug_file_is_found) {
    struct result result =
        shell("cp " FAULTY "host-read-into-short-block program; mkdir -p %1$s; objcopy --only-keep-debug program "
              "%1$s/lines; objcopy -S --add-gnu-debuglink=%1$s/lines program; " PRELOAD "./program",
              debug_places[_i]);
    ASSERT_MATCHES(result.err, "--> host-read-into-short-block.c:[0-9]+ in main");
}

START_TEST(program_started_by_the_dynamic_linker_has_lines) {
    ASSERT_MATCHES(shell(PRELOAD "ld.so " FAULTY "host-read-into-short-block").err,
                   "--> host-read-into-short-block.c:[0-9]+ in main");
}

START_TEST(split_debug_information_has_the_variables) {
    shell("cd $ROOT; cc -g -gsplit-dwarf -w -D_GNU_SOURCE -Ishim tests/scenarios/{scenario,host_memory}.c -lOpenCL -o "
          "$OLDPWD/program");
    ASSERT_MATCHES(shell(PRELOAD "./program address_of_pointer").err, "8-byte stack variable values");
}

START_TEST(stripped_program_shows_no_start_up_code) {
    struct result result = shell("strip -o program " FAULTY "host-read-into-short-block; " PRELOAD "./program");
    ASSERT_MATCHES(result.err, "stack: +#0 program\\+0x[0-9a-f]+\n  [A-Z]");
}

START_TEST(no_client_for_debug_servers_is_loaded) {
    shell("objcopy -S " FAULTY "host-read-into-short-block program; " PRELOAD "./program");
    struct result result = shell("DEBUGINFOD_URLS=file://$PWD LD_DEBUG=files clsan log .");
    ASSERT_MATCHES(result.out, "at program\\+0x");
    ASSERT_MATCHES(result.err, "file=libdw");
    ck_assert_ptr_null(strstr(result.err, "debuginfod"));
}

START_TEST(thread_sanitizer_build_is_unharmed) {
    struct result result = shell(
        "cc -g -fsanitize=thread $ROOT/tests/programs/threads.c -lOpenCL -o program && "
        "TSAN_OPTIONS=ignore_noninstrumented_modules=1:die_after_fork=0 setarch -R env " PRELOAD "./program 4 3 50");
    ASSERT_STATUS(result, 0);
    ck_assert_str_eq(result.err, "");
    ck_assert_uint_eq(count_timed(exported_lines(), "clEnqueueNDRangeKernel"), 600);
}

START_TEST(optimised_scenarios_are_quiet) {
    struct result result =
        shell("(cd $ROOT; cc -O2 -g -w -D_GNU_SOURCE -Ishim -DFIXED -fstack-protector-strong "
              "tests/scenarios/{scenario,host_memory}.c -lOpenCL -o $OLDPWD/all)"
              "&& for name in $(./all | cut -f1); do " PRELOAD "./all $name || [ $? = 77 ] || exit; done");
    ASSERT_STATUS(result, 0);
    ck_assert_str_eq(result.err, "");
}

START_TEST(forked_children_have_their_own_traces) {
    struct result result = shell("clsan run -- forks");
    ASSERT_STATUS(result, 66);
    ck_assert_str_eq(result.out, "6\n0\n");
    ck_assert_str_eq(rules_in(result.err), "invalid-handle");
    ASSERT_MATCHES(result.err, "1 error, 0 warnings in 2 processes; 2 traces in /");
    ck_assert_uint_eq(count_calls(exported_lines(), "clFinish"), 2);
}

START_TEST(slurm_ranks_are_named) {
    struct result result =
        shell("for rank in 0 1; do SLURM_PROCID=$rank " PRELOAD "launches 1 mistake; done; ls; clsan report .");
    ASSERT_MATCHES(result.err, "process: rank 0 on .*process: rank 1 on ");
    ASSERT_MATCHES(result.out, "launches-[0-9]+-[^\n]+-rank1.cltrace.*1 error, 0 warnings.*Seen 6 times, in ranks 0-1");
}

START_TEST(many_threads_share_a_queue) {
    struct result result = shell(PRELOAD "threads 16 5 100");
    ASSERT_STATUS(result, 0);
    ck_assert_str_eq(result.err, "");
    ck_assert_uint_eq(count_timed(exported_lines(), "clEnqueueNDRangeKernel"), 8000);
}

SUITE(attach) {
    ADD(suite, exports_match_the_loaders);
    ADD(suite, library_links_libc_alone);
    ADD(suite, folders_include_only_those_above);
    ADD_EACH(suite, route_is_seen_once, routes);
    ADD_EACH(suite, other_tools_see_each_call_too, companies);
    ADD(suite, calls_in_callbacks_are_seen_once);
    ADD(suite, process_without_opencl_is_untouched);
    ADD(suite, cxx_is_unharmed);
    ADD_EACH(suite, python_line_is_named, python_ways);
    ADD_EACH(suite, other_builds_are_diagnosed, compilers);
    ADD_EACH(suite, separate_debug_file_is_found, debug_places);
    ADD(suite, program_started_by_the_dynamic_linker_has_lines);
    ADD(suite, split_debug_information_has_the_variables);
    ADD(suite, stripped_program_shows_no_start_up_code);
    ADD(suite, no_client_for_debug_servers_is_loaded);
    ADD(suite, thread_sanitizer_build_is_unharmed);
    ADD(suite, optimised_scenarios_are_quiet);
    ADD(suite, forked_children_have_their_own_traces);
    ADD(suite, slurm_ranks_are_named);
    ADD(suite, many_threads_share_a_queue);
}
