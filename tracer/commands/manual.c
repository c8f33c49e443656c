// --help, the man page, docs/commands.md and bash completion, all from the tables of commands and options.
#include "analysis/rule_texts.h"
#include "base/options.h"
#include "commands/commands.h"

#include <stdlib.h>

#define INTRODUCTION \
    "PATH is a trace or a folder of traces. Each flag of `run` is also an option for plain preloading, with _ for " \
    "-:\n" \
    "`CLSAN_OPTIONS=trace_dir=traces:on_error=abort LD_PRELOAD=libclsan.so PROGRAM`. Colons, commas or blanks\n" \
    "separate options. Quote a path that has a colon, or a comma or blank before `WORD=`: `trace_dir='n=1,m=2'`.\n" \
    "Where a flag lists choices, the first is the default.\n"

static const struct flag *flags_of(const struct command *command) {
    static struct flag *option_flags;
    if (command->flags)
        return command->flags;
    if (option_flags)
        return option_flags;
    for (size_t i = 0; i < option_count; i++) {
        char *name = format_string("%s", option_rows[i].key);
        for (char *underscore = name; (underscore = strchr(underscore, '_'));)
            *underscore = '-';
        arrput(option_flags, ((struct flag){name, option_rows[i].values, option_rows[i].help}));
    }
    arrput(option_flags, (struct flag){0});
    return option_flags;
}

// Puts `escape` before each of the `special` characters.
static void print_escaped(const char *text, const char *special, const char *escape) {
    for (; *text; text++)
        printf("%s%c", strchr(special, *text) ? escape : "", *text);
}

static void print_flag(const struct flag *flag, const char *special) {
    char *text = format_string("--%s%s%s", flag->name, flag->value ? "=" : "", flag->value ? flag->value : "");
    print_escaped(text, special, "\\");
    free(text);
}

void print_help(FILE *out) {
    fputs("clsan: the sanitizer and flight recorder for OpenCL\n\n", out);
    for (const struct command *command = commands; command->usage; command++)
        fprintf(out, "  clsan %s %s\n      %s\n", command->name, command->usage, command->summary);
    fputs("  clsan COMMAND --help\n  clsan --version\n\n" INTRODUCTION, out);
}

void print_command_help(const struct command *command) {
    printf("usage: clsan %s %s\n%s\n", command->name, command->usage, command->summary);
    for (const struct flag *flag = flags_of(command); flag->name; flag++) {
        printf("\n  ");
        print_flag(flag, "");
        printf("\n      %s", flag->help);
    }
    printf("\n\n" INTRODUCTION);
}

static void print_commands_page(void) {
    printf("# Commands and options\n\n" INTRODUCTION
           "`make docs` writes this page from the tables that also feed `--help`.\n");
    for (const struct command *command = commands; command->usage; command++) {
        printf("\n## clsan %s\n\n    clsan %s %s\n\n%s\n", command->name, command->name, command->usage,
               command->summary);
        const struct flag *flags = flags_of(command);
        printf("%s", flags->name ? "\n| Flag | Meaning |\n|---|---|\n" : "");
        for (const struct flag *flag = flags; flag->name; flag++) {
            printf("| `");
            print_flag(flag, "|");
            printf("` | %s |\n", flag->help);
        }
    }
}

static void print_man_page(void) {
    printf(
        ".TH CLSAN 1 \"\" \"clsan " CLSAN_VERSION
        "\"\n.SH NAME\nclsan \\- sanitizer and flight recorder for OpenCL\n.SH DESCRIPTION\n"
        "Preloaded into an unmodified program, clsan names its OpenCL mistakes and their lines, prints build logs and\n"
        "crash backtraces, and writes a trace of every enqueue.\n.PP\n" INTRODUCTION ".SH COMMANDS\n");
    for (const struct command *command = commands; command->usage; command++) {
        printf(".SS clsan %s ", command->name);
        print_escaped(command->usage, "-", "\\");
        printf("\n%s\n", command->summary);
        for (const struct flag *flag = flags_of(command); flag->name; flag++) {
            printf(".TP\n.B ");
            print_flag(flag, "-");
            printf("\n%s\n", flag->help);
        }
    }
    printf(".SH EXIT STATUS\n.B clsan run\nexits with the program's status, with 66 if that was 0 and there was an "
           "error, with 124 after a timeout,\n"
           "and with 128 more than the signal if one ended the program. Every command exits with 2 on bad usage or an "
           "unreadable file.\n.SH RULES\n");
    for (const struct rule_text *rule = rule_texts; rule->id; rule++)
        printf(".TP\n.BR %s \" (%s)\"\n%s\n", rule->id, severity_name(rule->severity), rule->meaning);
}

static void print_completion(void) {
    printf("_clsan() {\n    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
           "    [[ $word == = ]] && word=\n    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}\n"
           "    case $COMP_CWORD:${COMP_WORDS[1]}:$flag:$word in\n    1:*) words='--help --version");
    for (const struct command *command = commands; command->usage; command++)
        printf(" %s", command->name);
    printf("' ;;\n    *:explain:*) words='");
    for (const struct rule_text *rule = rule_texts; rule->id; rule++)
        printf("%s ", rule->id);
    printf("' ;;\n");
    for (const struct command *command = commands; command->usage; command++) {
        const struct flag *flags = flags_of(command);
        printf("    *:%s:*:-*) words='--help", command->name);
        for (const struct flag *flag = flags; flag->name; flag++)
            printf(" --%s", flag->name);
        printf("' ;;\n");
        for (const struct flag *flag = flags; flag->name; flag++)
            if (flag->value && strchr(flag->value, '|'))
                printf("    *:%s:--%s:*) words='%s' ;;\n", command->name, flag->name, flag->value);
    }
    printf("    esac\n    mapfile -t COMPREPLY < <(compgen -W \"${words//|/ }\" -- \"$word\")\n}\ncomplete -o default "
           "-F _clsan clsan\n");
}

int manual_command(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*print)(void);
    } pages[] = {{"commands", print_commands_page},
                 {"rules", print_rules_page},
                 {"man", print_man_page},
                 {"bash", print_completion}};
    for (size_t i = 0; count == 2 && i < COUNT_OF(pages); i++) {
        if (strcmp(arguments[1], pages[i].name) == 0) {
            pages[i].print();
            return EXIT_SUCCESS;
        }
    }
    give_up("manual takes one of commands, rules, man and bash");
}
