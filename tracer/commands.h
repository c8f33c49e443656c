// The subcommands. Each gets its own name as arguments[0], and returns the exit status.
#pragma once

int run_command(int count, char **arguments);
int report_command(int count, char **arguments);
int export_command(int count, char **arguments);
int explain_command(int count, char **arguments);

// The library runs these.
int symbolize_command(int count, char **arguments);
int statics_command(int count, char **arguments);
int locals_command(int count, char **arguments);

// The flags of `run`, from the table of options.
void print_run_flags(void);
