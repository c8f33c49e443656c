// Allocators, debuggers, runtimes and launchers beside clsan.
#include "../suites/harness.h"

#define CASE "host-read-into-short-block"
#define DIAGNOSIS "writes 6000 bytes to a 1500-byte heap block\n  --> " CASE ".c:[0-9]+ in main"
#define LINKED_WITH(library) \
    "cc -g -w $FORM $ROOT/tests/cases/" CASE ".c -lOpenCL -Wl,--no-as-needed -l:" library " -o program && " PRELOAD \
    "./program"

static const struct {
    const char *name, *command;
    bool sees_heap;
} companies[] = {
    {"jemalloc-after", "LD_PRELOAD=$LIB:libjemalloc.so.2 $PROGRAM", true},
    {"jemalloc-before", "LD_PRELOAD=libjemalloc.so.2:$LIB $PROGRAM", false},
    {"jemalloc-linked", LINKED_WITH("libjemalloc.so.2"), true},
    {"tcmalloc-after", "LD_PRELOAD=$LIB:libtcmalloc_minimal.so.4 $PROGRAM", true},
    {"tcmalloc-before", "LD_PRELOAD=libtcmalloc_minimal.so.4:$LIB $PROGRAM", false},
    {"tcmalloc-linked", LINKED_WITH("libtcmalloc_minimal.so.4"), true},
    {"gdb", PRELOAD "gdb -q -batch -return-child-result -ex run $PROGRAM", true},
    {"valgrind", PRELOAD "valgrind -q --undef-value-errors=no $PROGRAM", false},
    {"oclgrind-as-icd", "OCL_ICD_VENDORS=$(echo /usr/lib/oclgrind/liboclgrind-rt-icd.so) " PRELOAD "$PROGRAM", true},
    {"oclgrind-preloaded", "oclgrind clsan run --exitcode=0 -- $PROGRAM 2> >(grep -v ' errors\\?, ' >&2)", true},
};

START_TEST(company_is_kept) {
    struct result result = shell("FORM=-DFIXED PROGRAM=" FIXED CASE "; %s", companies[_i].command);
    ASSERT_STATUS(result, 0);
    ck_assert_msg(!strstr(result.err, "clsan: "), "%.3000s", result.err);
    ck_assert_uint_eq(count_timed(exported_lines(), "clEnqueueReadBuffer"), 1);
    if (companies[_i].sees_heap)
        ASSERT_MATCHES(shell("FORM= PROGRAM=" FAULTY CASE "; %s", companies[_i].command).err, DIAGNOSIS);
}

START_TEST(findings_have_lines_under_valgrind) {
    ASSERT_MATCHES(shell(PRELOAD "valgrind -q --tool=none " FAULTY "buffer-size-in-elements").err,
                   "--> buffer-size-in-elements.c:[0-9]+");
}

START_TEST(jvm_takes_its_faults) {
    // PoCL's own handlers would take the JVM's faults, with or without clsan.
    struct result result = shell("POCL_SIGFPE_HANDLER=0 " PRELOAD
                                 "java $ROOT/tests/clients/Faults.java $BUILD/tests/programs/libplugin.so");
    ASSERT_STATUS(result, 0);
    ck_assert_str_eq(result.out, "27\n");
    ck_assert_str_eq(rules_in(result.err), "invalid-handle");
}

START_TEST(go_recovers_from_its_faults) {
    struct result result =
        shell("GOCACHE=$BUILD/go go build -o recover $ROOT/tests/clients/recover.go && clsan run -- ./recover");
    ASSERT_STATUS(result, 0);
    ck_assert_str_eq(result.out, "<nil>\n");
    ASSERT_MATCHES(result.err, "^clsan: 0 errors, 0 warnings");
}

START_TEST(mpi_ranks_are_summed_up) {
    struct result result =
        shell("clsan run --trace-dir=traces -- mpirun --allow-run-as-root --oversubscribe -np 4 launches 10 mistake");
    ASSERT_STATUS(result, 66);
    ASSERT_MATCHES(result.err, "process: rank 3 on .*4 errors, 0 warnings in [0-9]+ processes");
    ASSERT_MATCHES(shell("clsan report traces").out,
                   "rank 0 on .*rank 3 on .*1 error, 0 warnings.*in ranks 0-3.*add_one +40 ");
}

SUITE(company) {
    for (size_t i = 0; i < COUNT_OF(companies); i++)
        add_test(suite, companies[i].name, company_is_kept, (int)i);
    ADD(suite, findings_have_lines_under_valgrind);
    ADD(suite, jvm_takes_its_faults);
    ADD(suite, go_recovers_from_its_faults);
    ADD(suite, mpi_ranks_are_summed_up);
}
