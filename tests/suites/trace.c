// What a trace holds, however the process ends.
#include "harness.h"

#define LAUNCH "clEnqueueNDRangeKernel"

static json_int_t number_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static const json_t *first_with(const json_t *lines, const char *key, const char *value) {
    for (size_t i = 0; i < json_array_size(lines); i++)
        if (strcmp(string_at(json_array_get(lines, i), key), value) == 0)
            return json_array_get(lines, i);
    ck_abort_msg("no line with %s %s", key, value);
}

START_TEST(every_launch_has_times_on_one_clock) {
    ASSERT_STATUS(shell(PRELOAD "launches 1250"), 0);
    ASSERT_MATCHES(shell("stat -c '%%a %%n' *").out, "^600 launches-[0-9]+.cltrace\n$");
    const json_t *lines = exported_lines();
    ck_assert_uint_eq(count_timed(lines, LAUNCH), 1250);
    json_int_t last_end = 0;
    size_t disorders = 0;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *call = json_array_get(lines, i), *device = json_object_get(call, "device");
        if (strcmp(string_at(call, "function"), "clFinish") == 0)
            disorders += last_end > number_at(call, "end_ns");
        if (!json_is_object(device))
            continue;
        json_int_t times[] = {number_at(call, "start_ns"), number_at(device, "queued_ns"),
                              number_at(device, "submit_ns"), number_at(device, "start_ns"),
                              last_end = number_at(device, "end_ns")};
        for (size_t j = 1; j < COUNT_OF(times); j++)
            disorders += times[j] < times[j - 1];
        disorders += times[1] > number_at(call, "end_ns");
    }
    ck_assert_uint_eq(disorders, 0);
}

START_TEST(launch_has_its_arguments_and_site) {
    shell(PRELOAD "launches 1");
    const json_t *launch = first_with(exported_lines(), "function", LAUNCH);
    ck_assert_str_eq(string_at(launch, "kernel"), "add_one");
    ASSERT_MATCHES(string_at(launch, "site"), "^launches.c:[0-9]+$");
    ck_assert_str_eq(json_dumps(json_object_get(json_object_get(launch, "args"), "global_size"), 0), "[16]");
    ck_assert_str_eq(json_dumps(json_object_get(launch, "kernel_args"), JSON_COMPACT),
                     "[{\"name\":\"counts\",\"value\":\"buffer#1\"},{\"name\":\"step\",\"value\":-3},{\"name\":"
                     "\"unused\",\"value\":0.5}]");
}

START_TEST(repeated_calls_keep_their_own_lines_and_exact_values) {
    shell(PRELOAD "repeats");
    const json_t *lines = exported_lines();
    size_t right = 0;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *call = json_array_get(lines, i);
        double value =
            json_real_value(json_object_get(json_array_get(json_object_get(call, "kernel_args"), 0), "value"));
        int line = (int)value;
        right += value == line + 0.1 + 0.2 && strcmp(string_at(call, "site"), formatted("repeats.c:%d", line)) == 0;
    }
    ck_assert_uint_eq(right, 3200);
}

static const struct {
    const char *command, *verdict;
} deaths[] = {
    {PRELOAD "launches 5050 segv", "was killed by SIGSEGV"},
    {PRELOAD "launches 5050 kill", "was killed, or ended unseen"},
    {"clsan run -- launches 5050 kill", "was killed by SIGKILL"},
};

START_TEST(death_loses_no_enqueue) {
    shell("%s", deaths[_i].command);
    const json_t *lines = exported_lines();
    ck_assert_uint_eq(count_calls(lines, LAUNCH), 5050);
    ck_assert_uint_eq(count_timed(lines, LAUNCH), 5000);
    struct result report = shell("clsan report .");
    ck_assert_str_eq(report.err, "");
    ASSERT_MATCHES(report.out, formatted("^launches\\[[0-9]+\\] %s.*in flight, never seen to finish.*at "
                                         "launches.c.*and 30 more.*Last calls.*add_one +5050 ",
                                         deaths[_i].verdict));
}

START_TEST(unfinished_call_shows) {
    struct result result =
        shell("mkfifo up; " PRELOAD
              "launches 1 gated 2>up & read <up; until clsan report . | grep -q 'never returned'; do sleep 0.05; done;"
              "clsan report .; kill -KILL $!");
    ASSERT_MATCHES(result.out, "^launches\\[[0-9]+\\] is still running.*never "
                               "returned[^\n]*\n[^\n]*clEnqueueReadBuffer\\(queue#1, buffer#1, blocking");
    ck_assert(json_is_null(json_object_get(first_with(exported_lines(), "function", "clEnqueueReadBuffer"), "end_ns")));
}

START_TEST(untraced_call_shows_after_a_crash) {
    shell("LD_PRELOAD=$LIB:$BUILD/tests/programs/fake_driver.so " FAULTY "scenarios crash_inside_driver");
    ASSERT_MATCHES(shell("clsan report .").out, "never returned[^\n]*\n +thread [0-9]+  clFlush\n");
}

START_TEST(repeats_are_counted_and_findings_travel) {
    struct result result = shell("cp $BUILD/tests/programs/launches .; " PRELOAD "./launches 1 mistake; rm launches");
    ck_assert_str_eq(rules_in(result.err), "buffer-overflow");
    const json_t *finding = first_with(exported_lines(), "type", "finding");
    ck_assert_int_eq(number_at(finding, "count"), 3);
    ck_assert_str_eq(string_at(finding, "severity"), "error");
    ck_assert_str_eq(string_at(finding, "text"), result.err);
}

START_TEST(calls_all_adds_the_rest) {
    shell(PRELOAD "launches 1");
    ck_assert_uint_eq(count_calls(exported_lines(), "clSetKernelArg"), 0);
    shell("CLSAN_OPTIONS=calls=all " PRELOAD "launches 1");
    ck_assert_uint_eq(count_calls(exported_lines(), "clSetKernelArg"), 3);
}

START_TEST(existing_file_is_kept) {
    struct result result = shell("echo precious >launches-$$.cltrace; " PRELOAD "exec launches 1");
    ck_assert_str_eq(result.err, "");
    ASSERT_MATCHES(shell("cat $(ls | grep -v -- -2.cl); clsan report *-2.cltrace").out,
                   "^precious\nlaunches.* exited with status 0");
}

SUITE(trace) {
    ADD(suite, every_launch_has_times_on_one_clock);
    ADD(suite, launch_has_its_arguments_and_site);
    ADD(suite, repeated_calls_keep_their_own_lines_and_exact_values);
    ADD_EACH(suite, death_loses_no_enqueue, deaths);
    ADD(suite, unfinished_call_shows);
    ADD(suite, untraced_call_shows_after_a_crash);
    ADD(suite, repeats_are_counted_and_findings_travel);
    ADD(suite, calls_all_adds_the_rest);
    ADD(suite, existing_file_is_kept);
}
