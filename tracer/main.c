#include "commands/commands.h"
#include "support.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

// The program that asked for help is stopped until it comes.
enum { HELPER_TIME_LIMIT_S = 30 };

// clang-format off
#define SELECTION_FLAGS \
    {"function", "PATTERN", "Only calls of functions that match; * and ? are wildcards."}, \
    {"kernel", "PATTERN", "Only calls that involve a kernel whose name matches."}, \
    {"object", "NAME", "Only calls that involve one object, such as buffer#3."}, \
    {"thread", "ID", "Only one thread's calls."}, \
    {"since", "SECONDS", "Only calls that began this long after the start of the trace, or later."}, \
    {"until", "SECONDS", "Only calls that began up to this long after the start of the trace."}, \
    {"failed", NULL, "Only calls and commands that failed, and findings."}, \
    {"last", "N", "Only the last N calls and findings of each process that the other filters leave."}, \
    {"latest", NULL, "Only the latest run, where the traces are of several."}
// clang-format on

static const struct flag no_flags[] = {{0}};
static const struct flag report_flags[] = {SELECTION_FLAGS, {0}};
static const struct flag log_flags[] = {
    SELECTION_FLAGS, {"follow", NULL, "Keep printing until the process ends. Takes one trace."}, {0}};
static const struct flag export_flags[] = {{"format", "jsonl|perfetto|csv|html|junit|sarif", "The format to write."},
                                           {"output", "FILE", "Write there instead of to standard output. Also -o."},
                                           SELECTION_FLAGS,
                                           {0}};
static const struct flag diff_flags[] = {
    {"threshold", "PERCENT",
     "Also exit with 66 if a kernel's time or a kind of transfer's volume has grown by more than this."},
    {"tolerance", "SHARE",
     "What rounding may do to an output under `inspect=summary`, as a share of its size. Default: 1e-4, and for "
     "integers 0."},
    {"latest", NULL, "Only the latest run of OLD and the latest of NEW."},
    {0}};

static const struct flag replay_flags[] = {
    {"device", "DEVICE",
     "A number from 0, or a part of a name. Default: the one that it was captured on, or else the first."},
    {"source", "FILE", "Build this in the place of kernel.cl."},
    {"repeat", "N", "Run it N times from the same inputs, and say whether the result varies."},
    {"tolerance", "SHARE",
     "What rounding may do to a number. Default: 0 on the same device, and otherwise 1e-4 for floats."},
    {"kernels", "default|exact|full|off", "As for `run`, whose other flags apply too."},
    {0}};

const struct command commands[] = {
    {"run", run_command, "[FLAGS] -- PROGRAM [ARGUMENTS]",
     "Run a program under clsan, sum up, and exit with 66 on an error.", NULL},
    {"report", report_command, "[FLAGS] PATH...", "Say how each process ended, what was found and where the time went.",
     report_flags},
    {"log", log_command, "[FLAGS] PATH...", "Print one decoded line for each call.", log_flags},
    {"export", export_command, "--format FORMAT [FLAGS] PATH...", "Convert traces for other tools, or to a page.",
     export_flags},
    {"diff", diff_command, "[FLAGS] OLD NEW",
     "Compare two runs, and exit with 66 on a new finding or a different output.", diff_flags},
    {"replay", replay_command, "[FLAGS] FOLDER",
     "Run a captured launch, and exit with 0 if its outputs are the recorded ones.", replay_flags},
    {"explain", explain_command, "[RULE]", "List the rules, or explain one.", no_flags},
    {.name = "manual", manual_command},
    {.name = "symbolize", symbolize_command},
    {.name = "statics", statics_command},
    {.name = "locals", locals_command},
    {0}};

static bool is_help(const char *argument) {
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static const struct command *find_command(const char *name) {
    size_t for_users = 0;
    for (const struct command *command = commands; command->name; command++) {
        if (strcmp(name, command->name) == 0)
            return command;
        for_users += !!command->usage;
    }
    give_up("unknown command '%s'; did you mean '%s'? See clsan --help", name,
            NEAREST_ROW(name, commands, name, for_users)->name);
}

static int dispatch(int count, char **arguments) {
    if (count < 2 || is_help(arguments[1]) || strcmp(arguments[1], "help") == 0) {
        print_help(count < 2 ? stderr : stdout);
        return count < 2 ? STATUS_TROUBLE : EXIT_SUCCESS;
    }
    if (strcmp(arguments[1], "--version") == 0) {
        puts("clsan " CLSAN_VERSION);
        return EXIT_SUCCESS;
    }
    const struct command *command = find_command(arguments[1]);
    if (!command->usage) {
        limit_helper_time(HELPER_TIME_LIMIT_S);
    } else if (count > 2 && is_help(arguments[2])) {
        print_command_help(command);
        return EXIT_SUCCESS;
    }
    return command->run(count - 1, arguments + 1);
}

int main(int count, char **arguments) {
    int status = dispatch(count, arguments);
    if (fflush(stdout) != 0 || ferror(stdout))
        give_up("cannot write the output: %s", strerror(errno));
    return status;
}
