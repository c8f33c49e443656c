// The subcommands. Each gets its own name as arguments[0], and returns the exit status.
#pragma once

#include <stdio.h>

int run_command(int count, char **arguments);
int report_command(int count, char **arguments);
int log_command(int count, char **arguments);
int diff_command(int count, char **arguments);
int replay_command(int count, char **arguments);
int export_command(int count, char **arguments);
int explain_command(int count, char **arguments);

// The library runs these.
int symbolize_command(int count, char **arguments);
int statics_command(int count, char **arguments);
int locals_command(int count, char **arguments);

// The build runs this.
int manual_command(int count, char **arguments);

struct flag {
    const char *name, *value, *help; // the value is NULL if it takes none
};

struct command {
    const char *name;
    int (*run)(int count, char **arguments);
    const char *usage, *summary; // NULL for those that users do not run
    const struct flag *flags;    // ends with a NULL name; NULL for `run`, whose flags are the options
};

// The users' come first, and the list ends with a NULL name.
extern const struct command commands[];

void print_help(FILE *out);
void print_command_help(const struct command *command);
// docs/rules.md
void print_rules_page(void);
