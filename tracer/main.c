#include "commands.h"
#include "support.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

// The program that asked for help is stopped until it comes.
enum { HELPER_TIME_LIMIT_S = 30 };

static const struct command {
    const char *name;
    int (*run)(int count, char **arguments);
    const char *usage, *summary, *flags; // all NULL for the library's helpers
} commands[] = {
    {"run", run_command, "[FLAGS] -- PROGRAM [ARGUMENTS]",
     "run a program under clsan, sum up, and exit with 66 on an error", NULL},
    {"report", report_command, "PATH...", "say how each process ended, what was found and where the time went", NULL},
    {"export", export_command, "--format FORMAT [-o FILE] PATH...", "convert traces for other tools",
     "  --format FORMAT   jsonl\n"
     "  -o FILE           write there instead of to standard output\n"},
    {"explain", explain_command, "[RULE]", "list the rules, or explain one",
     "  --markdown        print all the rules as a manual page in Markdown\n"},
    {.name = "symbolize", symbolize_command},
    {.name = "statics", statics_command},
    {.name = "locals", locals_command},
};

static void print_help(FILE *out) {
    fputs("clsan: the sanitizer and flight recorder for OpenCL\n\n", out);
    for (const struct command *command = commands; command->usage; command++)
        fprintf(out, "  clsan %s %s\n      %s\n", command->name, command->usage, command->summary);
    fputs("\nPATH is a trace or a folder of traces. `clsan COMMAND --help` lists a command's flags.\n"
          "Without the command: LD_PRELOAD=libclsan.so PROGRAM, with options in CLSAN_OPTIONS=key=value:key=value.\n",
          out);
}

static bool is_help(const char *argument) {
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static const struct command *find_command(const char *name) {
    const struct command *nearest = commands;
    unsigned least = UINT_MAX;
    for (const struct command *command = commands; command < commands + COUNT_OF(commands); command++) {
        if (strcmp(name, command->name) == 0)
            return command;
        unsigned distance = edit_distance(name, strlen(name), command->name, strlen(command->name));
        nearest = command->usage && distance < least ? command : nearest;
        least = command->usage ? smaller(least, distance) : least;
    }
    give_up("unknown command '%s'; did you mean '%s'? See clsan --help", name, nearest->name);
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
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        signal(SIGALRM, SIG_DFL);
        alarm(HELPER_TIME_LIMIT_S);
    } else if (count > 2 && is_help(arguments[2])) {
        printf("usage: clsan %s %s\n%s\n\n%s", command->name, command->usage, command->summary,
               command->flags ? command->flags : "");
        if (command->run == run_command)
            print_run_flags();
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
