#include "runner/injections.h"

#include "base/clock.h"
#include "base/options.h"
#include "trace/traces.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LEAST_LIMIT_MS = 5000, TIMES_FIRST_RUN = 5 };

enum verdict { CRASHED, HUNG, WENT_ON, HANDLED, NOT_REACHED, VERDICTS };

struct outcome {
    struct ended_program program;
    struct ledger totals;
    bool is_known;
};

struct call_site {
    char *key; // "FUNCTION at LOCATION"
    char *failure;
};

struct census {
    struct call_site *sites; // an stb hash map, which keeps their order
    struct {
        char *key;
        uint64_t value;
    } * calls;
};

static volatile sig_atomic_t interruption;

static void note_interruption(int signal) {
    interruption = signal;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

// In a child, with no input. Only the first shows what it prints, on standard error.
static void run_in_child(char **command, runner *run, struct outcome *outcome, bool is_first) {
    outcome->is_known = false;
    fflush(NULL);
    pid_t child = fork();
    int status = 0;
    if (!child) {
        int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
        dup2(nothing, STDIN_FILENO);
        dup2(is_first ? STDERR_FILENO : nothing, STDOUT_FILENO);
        dup2(is_first ? STDERR_FILENO : nothing, STDERR_FILENO);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        outcome->program = run(command, &outcome->totals);
        outcome->is_known = true;
        _exit(EXIT_SUCCESS);
    }
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        kill(child, interruption);
}

// No program can do anything about a failure to count a reference.
static void count_call(void *data, struct trace *trace, const struct traced_call *call) {
    struct census *census = data;
    const char *name = call->function->name;
    uint64_t number = shget(census->calls, name) + 1;
    shput(census->calls, name, number);
    if (call->status || call->function->kind == FUNCTION_RETAIN || call->function->kind == FUNCTION_RELEASE)
        return;
    char *key = format_string("%s at %s", name, trace_location(trace, call->site));
    if (shgeti(census->sites, key) < 0)
        shputs(census->sites,
               ((struct call_site){key, function_can_fail(name) ? format_string("%s@%lu", name, number) : NULL}));
    else
        free(key);
}

static struct call_site *list_sites(const struct ledger *totals) {
    struct trace *trace =
        totals->traces ? trace_open(*totals->program_trace ? totals->program_trace : totals->first_trace) : NULL;
    struct census census = {0};
    struct call_site *sites = NULL;
    if (trace)
        trace_read(trace, &(struct visitor){.data = &census, .call = count_call});
    for (ptrdiff_t i = 0; i < shlen(census.sites); i++)
        if (census.sites[i].failure)
            arrput(sites, census.sites[i]);
    shfree(census.sites);
    shfree(census.calls);
    return sites;
}

static enum verdict verdict_on(const struct outcome *outcome, struct text *detail) {
    int status = outcome->program.wait_status;
    unsigned events = outcome->totals.injection;
    if (!(events & INJECTION_MADE))
        return text_add(detail, "was not reached this time"), NOT_REACHED;
    if (outcome->program.timed_out || (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_TIMED_OUT))
        return text_add(detail, "hung"), HUNG;
    // A program that aborts has noticed.
    if (WIFSIGNALED(status) && (WTERMSIG(status) != SIGABRT || events & INJECTION_RESULT_USED))
        return text_add(detail, "crashed with SIG%s", sigabbrev_np(WTERMSIG(status))), CRASHED;
    if (events & INJECTION_RESULT_USED)
        return text_add(detail, "went on, and used what the call had not made"), WENT_ON;
    if (status == 0 && !(events & INJECTION_RETRIED))
        return text_add(detail, "went on, and exited with status 0"), WENT_ON;
    return HANDLED;
}

static void try_sites(char **command, runner *run, struct outcome *outcome, const struct call_site *sites,
                      size_t *counts) {
    const char *line_end = isatty(STDERR_FILENO) ? "\033[K\r" : "\n";
    for (ptrdiff_t i = 0; i < arrlen(sites) && !interruption; i++) {
        LOCAL_TEXT(detail, 1024);
        fprintf(stderr, "clsan: site %td of %td: %.100s%s", i + 1, arrlen(sites), sites[i].key, line_end);
        options_set(&options, "inject", sites[i].failure, &detail);
        run_in_child(command, run, outcome, false);
        nftw(options.trace_dir, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
        fputs(isatty(STDERR_FILENO) ? "\033[K" : "", stderr);
        enum verdict verdict = verdict_on(outcome, &detail);
        counts[verdict] += !interruption;
        if (verdict != HANDLED && !interruption)
            printf("%s: %s (--inject=%s)\n", sites[i].key, detail.data, sites[i].failure);
    }
}

int inject_at_each_site(char **command, runner *run) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    struct outcome *outcome = mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    char *folder = format_string("%s/clsan-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (outcome == MAP_FAILED || !mkdtemp(folder))
        give_up("cannot make %s: %s", folder, strerror(errno));
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        sigaction(endings[i], &(struct sigaction){.sa_handler = note_interruption}, NULL);
    snprintf(options.trace_dir, sizeof options.trace_dir, "%s/traces", folder);
    options.inject = (option_FAILURE){0};
    options.calls = CALLS_ALL;
    options.trace_limit = 0;
    options.exitcode = NO_STATUS;
    uint64_t start_ns = now_ns();
    run_in_child(command, run, outcome, true);
    bool is_sound = outcome->is_known && !outcome->program.wait_status;
    options.timeout = options.timeout
                          ? options.timeout
                          : (int64_t)larger(TIMES_FIRST_RUN * (now_ns() - start_ns) / 1000000, LEAST_LIMIT_MS);
    options.calls = CALLS_DEFAULT;
    struct call_site *sites = is_sound ? list_sites(&outcome->totals) : NULL;
    size_t counts[VERDICTS] = {0};
    try_sites(command, run, outcome, sites, counts);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(folder);
    if (!sites && !interruption)
        give_up(is_sound ? "%s made no OpenCL call that can fail"
                         : "%s does not exit with 0 even when nothing is made to fail",
                command[0]);
    fflush(stdout);
    complain("of %td call sites, the program crashed at %zu, hung at %zu, went on at %zu and handled %zu",
             arrlen(sites), counts[CRASHED], counts[HUNG], counts[WENT_ON], counts[HANDLED]);
    return interruption                                         ? 128 + interruption
           : counts[CRASHED] || counts[HUNG] || counts[WENT_ON] ? STATUS_FINDINGS
                                                                : EXIT_SUCCESS;
}
