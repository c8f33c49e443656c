// clsan run
#include "analysis/finding_groups.h"
#include "base/options.h"
#include "commands/commands.h"
#include "finding/suppressions.h"
#include "runner/injections.h"
#include "runner/run_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct suppressions suppressions;
_Static_assert((int)MOST_SUPPRESSIONS <= (int)LEDGER_SUPPRESSIONS, "the ledger has a mark for each suppression");

static void swap_characters(char *text, char from, char to) {
    while ((text = strchr(text, from)))
        *text = to;
}

static void fail_on_problems(struct text *problems, const char *prefix) {
    for (char *rest = problems->data, *problem; (problem = strsep(&rest, "\n")) && *problem;)
        complain("%s%s", prefix, problem);
    if (problems->length)
        exit(STATUS_TROUBLE);
}

// Returns the index of the program's name.
static int parse_flags(int count, char **arguments) {
    LOCAL_TEXT(problems, 2048);
    const char *inherited = getenv("CLSAN_OPTIONS");
    options_parse(&options, inherited ? inherited : "", &problems);
    fail_on_problems(&problems, "CLSAN_OPTIONS: ");
    int at = 1;
    while (at < count && arguments[at][0] == '-' && strcmp(arguments[at], "--") != 0) {
        char *value = arguments[at++], *key = strsep(&value, "=");
        key += strspn(key, "-");
        swap_characters(key, '-', '_');
        if (!value && at < count && strcmp(arguments[at], "--") != 0)
            value = arguments[at++];
        options_set(&options, key, value ? value : "", &problems);
        fail_on_problems(&problems, "");
    }
    at += at < count && strcmp(arguments[at], "--") == 0;
    if (at == count)
        give_up("name a program to run: clsan run [FLAGS] -- PROGRAM [ARGUMENTS]");
    return at;
}

static void load_suppressions(void) {
    LOCAL_TEXT(problems, 4096);
    if (*options.suppressions)
        suppressions_read(&suppressions, options.suppressions, &problems);
    fail_on_problems(&problems, "");
}

// Paths are made absolute, so that they mean the same to a process that has changed folder.
static void export_options(void) {
    LOCAL_TEXT(settings, 64 * KIB);
    char *folder = get_current_dir_name();
    options_write(&options, folder ? folder : ".", &settings);
    free(folder);
    if (settings.length)
        setenv("CLSAN_OPTIONS", settings.data, true);
}

static const char *program_name(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

// A binary that one of these saved in a run without clsan could not be checked, captured or replaced.
static void turn_off_known_caches(const char *program) {
    bool needs_sources = options_check_inside_kernels() || *options.capture.text || *options.replace;
    static const char *const settings[][2] = {{"PYOPENCL_NO_CACHE", "1"}, {"OPENCV_OPENCL_CACHE_ENABLE", "0"}};
    for (size_t i = 0; needs_sources && i < COUNT_OF(settings); i++)
        setenv(settings[i][0], settings[i][1], false);
    // hashcat's has no switch, so it is given one that only runs under clsan fill.
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (needs_sources && starts_with(program_name(program), "hashcat") && (caches || home)) {
        char *folder = format_string("%s%s/clsan/hashcat", caches ? caches : home, caches ? "" : "/.cache");
        setenv("XDG_CACHE_HOME", folder, true);
        free(folder);
    }
}

static char *find_library(void) {
    static const char *const places[] = {"libclsan.so", "../lib/libclsan.so"};
    char self[PATH_MAX];
    const char *folder = realpath("/proc/self/exe", self) ? dirname(self) : ".";
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *candidate = format_string("%s/%s", folder, places[i]), *library = realpath(candidate, NULL);
        free(candidate);
        if (library)
            return library;
    }
    give_up("cannot find libclsan.so in %s or %s/../lib", folder, folder);
}

static void preload(const char *library) {
    const char *others = getenv("LD_PRELOAD");
    // LD_PRELOAD has no way to quote its separators.
    char *list = format_string("%s%s%s", strpbrk(library, " :") ? run_folder_link(library) : library,
                               others && *others ? ":" : "", others ? others : "");
    setenv("LD_PRELOAD", list, true);
    free(list);
}

// Only the parent can know of a SIGKILL.
static void note_signal_in_trace(const char *path, const struct ended_program *program) {
    struct trace_header header;
    const size_t size = TRACE_HEADER_ESSENTIALS;
    int file = open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return;
    if (pread(file, &header, size, 0) == (ssize_t)size && memcmp(header.magic, TRACE_MAGIC, sizeof header.magic) == 0 &&
        header.pid == program->pid && header.ending != ENDING_EXIT) {
        header.ending = ENDING_SIGNAL;
        header.ending_code = WTERMSIG(program->wait_status);
        if (pwrite(file, &header, size, 0) < 0)
            complain("cannot note the signal in %s: %s", path, strerror(errno));
    }
    close(file);
}

// Takes a copy, since processes that outlive the program may go on writing.
static void close_ledger(struct ledger *shared, struct ledger *totals) {
    shared->is_closed = true;
    atomic_thread_fence(memory_order_seq_cst);
    memcpy(totals, shared, sizeof *totals);
    totals->first_trace[PATH_MAX - 1] = totals->program_trace[PATH_MAX - 1] = '\0';
    run_folder_remove();
}

static void list_unused_suppressions(const struct ledger *totals) {
    for (size_t i = 0; i < suppressions.count; i++) {
        const struct suppression *entry = &suppressions.entries[i];
        if (!totals->used_suppressions[i])
            complain(UNUSED_SUPPRESSION, options.suppressions, entry->line, entry->rule, entry->text);
    }
}

static void print_summary(struct ledger *totals, const char *program, int wait_status) {
    LOCAL_TEXT(line, 2 * PATH_MAX);
    if (WIFSIGNALED(wait_status))
        text_add(&line, "%s was killed by SIG%s; ", program, sigabbrev_np(WTERMSIG(wait_status)));
    if (!totals->processes) {
        complain("%ssaw no OpenCL call. Likely reasons: the program ended before its first one or did not choose "
                 "OpenCL; it is statically linked, setuid or 32-bit; or a launcher, sudo or a container dropped "
                 "LD_PRELOAD",
                 line.data);
        return;
    }
    text_add(&line, "%s", counts_text((struct finding_counts){totals->errors, totals->warnings, totals->notes}).text);
    if (totals->processes > 1)
        text_add(&line, " in %zu processes", totals->processes);
    size_t unguarded = totals->counts[COUNT_UNGUARDED_BUFFERS], checked = totals->counts[COUNT_CHECKED_KERNELS];
    size_t kernels = checked + totals->counts[COUNT_UNCHECKED_KERNELS];
    if (unguarded)
        text_add(&line, "; %zu buffer%s had no guard", unguarded, plural(unguarded));
    size_t full = totals->counts[COUNT_FULL_KERNELS];
    if (kernels)
        text_add(&line, "; %zu of %zu kernel%s had %s checks", options.kernels == KERNELS_FULL ? full : checked,
                 kernels, plural(kernels), options.kernels == KERNELS_FULL ? "full" : "exact");
    if (options.kernels == KERNELS_FULL && checked > full)
        text_add(&line, " and %zu exact one%s", checked - full, plural(checked - full));
    if (totals->traces == 1)
        text_add(&line, "; trace: %s", totals->first_trace);
    else if (totals->traces)
        text_add(&line, "; %zu traces in %s", totals->traces, dirname(totals->first_trace));
    complain("%s", line.data);
}

static int exit_status(const struct ended_program *program, const struct ledger *totals) {
    if (program->timed_out)
        return STATUS_TIMED_OUT;
    if (WIFSIGNALED(program->wait_status))
        return 128 + WTERMSIG(program->wait_status);
    bool lacks_checks =
        !totals->processes || totals->counts[COUNT_UNCHECKED_KERNELS] ||
        (options.kernels == KERNELS_FULL && totals->counts[COUNT_FULL_KERNELS] < totals->counts[COUNT_CHECKED_KERNELS]);
    bool has_failed = totals->errors || (lacks_checks && options.unchecked == UNCHECKED_FAIL) ||
                      (totals->warnings && options.fail_on == FAIL_ON_WARNING);
    if (WEXITSTATUS(program->wait_status) || !has_failed)
        return WEXITSTATUS(program->wait_status);
    return options.exitcode == NO_STATUS ? STATUS_FINDINGS : (int)options.exitcode;
}

static struct ended_program run_once(char **command, struct ledger *totals) {
    char *library = find_library();
    struct ledger *ledger = run_folder_create();
    preload(library);
    free(library);
    export_options();
    turn_off_known_caches(command[0]);
    struct ended_program program = launch_and_wait(command, options.timeout, run_folder_remove);
    close_ledger(ledger, totals);
    signal(SIGPIPE, SIG_IGN);
    if (WIFSIGNALED(program.wait_status))
        note_signal_in_trace(totals->program_trace, &program);
    return program;
}

int run_command(int count, char **arguments) {
    char **command = arguments + parse_flags(count, arguments);
    load_suppressions();
    if (*options.inject.text && !options.inject.function)
        return inject_at_each_site(command, run_once);
    struct ledger totals;
    struct ended_program program = run_once(command, &totals);
    list_unused_suppressions(&totals);
    if (totals.lacked_clang)
        complain("clsan-rewrite is missing or failed, so checks that read kernels' source were left out; it needs "
                 "clang and libclang");
    if (program.timed_out)
        complain("%s ran past the timeout outside OpenCL, or in a process that it started", command[0]);
    print_summary(&totals, command[0], program.wait_status);
    return exit_status(&program, &totals);
}
