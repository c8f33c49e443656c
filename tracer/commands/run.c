// clsan run
#include "base/options.h"
#include "base/process.h"
#include "commands/commands.h"
#include "finding/suppressions.h"
#include "record/format.h"
#include "record/ledger.h"
#include "runner/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct suppressions suppressions;
static char *scratch_folder, *ledger_path, *library_link;

struct tally {
    size_t processes, errors, warnings, counts[COUNTS];
    char **traces; // an stb array
};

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

static void note_suppression_used(unsigned long line) {
    for (size_t i = 0; i < suppressions.count; i++)
        suppressions.entries[i].is_used |= suppressions.entries[i].line == line;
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

static void remove_scratch(void) {
    unlink(ledger_path);
    unlink(library_link);
    rmdir(scratch_folder);
}

static void prepare_environment(void) {
    char *library = find_library();
    const char *temporary = getenv("TMPDIR"), *others = getenv("LD_PRELOAD");
    scratch_folder = format_string("%s/clsan-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
    if (!mkdtemp(scratch_folder))
        give_up("cannot make the folder %s: %s; set TMPDIR", scratch_folder, strerror(errno));
    ledger_path = format_string("%s/ledger", scratch_folder);
    library_link = format_string("%s/libclsan.so", scratch_folder);
    close(open(ledger_path, O_WRONLY | O_CREAT, 0600));
    // LD_PRELOAD has no way to quote its separators.
    bool needs_link = strpbrk(library, " :") && symlink(library, library_link) == 0;
    char *preload = format_string("%s%s%s", needs_link ? library_link : library, others && *others ? ":" : "",
                                  others ? others : "");
    setenv("LD_PRELOAD", preload, true);
    setenv(LEDGER_VARIABLE, ledger_path, true);
    free(preload);
    free(library);
    export_options();
}

static struct tally read_ledger(void) {
    struct tally tally = {0};
    FILE *ledger = fopen(ledger_path, "r");
    if (!ledger)
        give_up("cannot read %s, so the findings are not known: %s", ledger_path, strerror(errno));
    char *entry = NULL;
    for (size_t capacity = 0; getdelim(&entry, &capacity, '\0', ledger) > 0;) {
        tally.processes += *entry == LEDGER_PROCESS;
        tally.errors += *entry == LEDGER_ERROR;
        tally.warnings += *entry == LEDGER_WARNING;
        if (*entry == LEDGER_SUPPRESSION)
            note_suppression_used(strtoul(entry + 1, NULL, 10));
        if (*entry == LEDGER_TRACE)
            arrput(tally.traces, format_string("%s", entry + 1));
    }
    free(entry);
    fclose(ledger);
    return tally;
}

// Takes what the header has for the summary. Only the parent can know of a SIGKILL, so that is put there.
static void visit_header(struct tally *tally, const char *path, const struct ended_program *program) {
    struct trace_header header;
    const size_t size = offsetof(struct trace_header, reserved);
    int file = open(path, O_RDWR);
    if (file < 0)
        return;
    if (pread(file, &header, size, 0) == (ssize_t)size) {
        for (size_t i = 0; i < COUNTS; i++)
            tally->counts[i] += header.counts[i];
        bool was_killed =
            WIFSIGNALED(program->wait_status) && header.pid == program->pid && header.ending != ENDING_EXIT;
        header.ending = ENDING_SIGNAL;
        header.ending_code = WTERMSIG(program->wait_status);
        if (was_killed && pwrite(file, &header, size, 0) < 0)
            complain("cannot note the signal in %s: %s", path, strerror(errno));
    }
    close(file);
}

static void print_summary(const struct tally *tally, const char *program, int wait_status) {
    LOCAL_TEXT(line, 2 * PATH_MAX);
    if (WIFSIGNALED(wait_status))
        text_add(&line, "%s was killed by SIG%s; ", program, sigabbrev_np(WTERMSIG(wait_status)));
    if (!tally->processes) {
        complain("%ssaw no OpenCL call. Likely reasons: the program ended before its first one or did not choose "
                 "OpenCL; it is statically "
                 "linked, setuid or 32-bit; or a launcher, sudo or a container dropped LD_PRELOAD",
                 line.data);
        return;
    }
    text_add(&line, "%zu error%s, %zu warning%s", tally->errors, plural(tally->errors), tally->warnings,
             plural(tally->warnings));
    if (tally->processes > 1)
        text_add(&line, " in %zu processes", tally->processes);
    size_t unguarded = tally->counts[COUNT_UNGUARDED_BUFFERS], checked = tally->counts[COUNT_CHECKED_KERNELS];
    size_t kernels = checked + tally->counts[COUNT_UNCHECKED_KERNELS];
    if (unguarded)
        text_add(&line, "; %zu buffer%s had no guard", unguarded, plural(unguarded));
    if (kernels)
        text_add(&line, "; %zu of %zu kernel%s had exact checks", checked, kernels, plural(kernels));
    if (arrlen(tally->traces) == 1)
        text_add(&line, "; trace: %s", tally->traces[0]);
    else if (tally->traces)
        text_add(&line, "; %td traces in %s", arrlen(tally->traces), dirname(tally->traces[0]));
    complain("%s", line.data);
}

int run_command(int count, char **arguments) {
    char **command = arguments + parse_flags(count, arguments);
    load_suppressions();
    prepare_environment();
    struct ended_program program = launch_and_wait(command, options.timeout, remove_scratch);
    struct tally tally = read_ledger();
    remove_scratch();
    int number = WIFSIGNALED(program.wait_status) ? WTERMSIG(program.wait_status) : 0;
    for (ptrdiff_t i = 0; i < arrlen(tally.traces); i++)
        visit_header(&tally, tally.traces[i], &program);
    signal(SIGPIPE, SIG_IGN);
    for (const struct suppression *entry = suppressions.entries; entry < suppressions.entries + suppressions.count;
         entry++)
        if (!entry->is_used)
            complain(UNUSED_SUPPRESSION, options.suppressions, entry->line, entry->rule, entry->text);
    if (program.timed_out)
        complain("%s ran past the timeout outside OpenCL, or in a process that it started", command[0]);
    print_summary(&tally, command[0], program.wait_status);
    if (program.timed_out || number)
        return program.timed_out ? STATUS_TIMED_OUT : 128 + number;
    if (WEXITSTATUS(program.wait_status) || !(tally.errors || (tally.warnings && options.fail_on == FAIL_ON_WARNING)))
        return WEXITSTATUS(program.wait_status);
    return options.exitcode == NO_STATUS ? STATUS_FINDINGS : (int)options.exitcode;
}
