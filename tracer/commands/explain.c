// clsan explain
#include "analysis/rule_texts.h"
#include "commands/commands.h"
#include "finding/rules.h"

#include <limits.h>
#include <stdlib.h>

static void print_indented(const char *lines) {
    for (size_t length; *lines; lines += length + (lines[length] == '\n'))
        printf("    %.*s\n", (int)(length = strcspn(lines, "\n")), lines);
}

static void print_rule(const struct rule_text *rule) {
    printf("%s\n\nFaulty:\n\n", rule->meaning);
    print_indented(rule->faulty);
    printf("\nRight:\n\n");
    print_indented(rule->right);
    printf("\nFix: %s\n", rule->fix);
}

void print_rules_page(void) {
    printf("# Rules\n\nAn error is certainly a bug; a warning probably is; a note is a lead, which only `clsan report` "
           "and exports show. `clsan explain RULE` prints an entry.\n"
           "`make docs` writes this page from `shim/finding/rules.def`.\n");
    for (const struct rule_text *rule = rule_texts; rule->id; rule++) {
        printf("\n## %s\n\n*%s.* ", rule->id,
               rule->severity == SEVERITY_ERROR     ? "Error"
               : rule->severity == SEVERITY_WARNING ? "Warning"
                                                    : "Note");
        print_rule(rule);
    }
}

static const struct rule_text *find_rule(const char *id) {
    const struct rule_text *nearest = NEAREST_ROW(id, rule_texts, id, RULES);
    if (strcasecmp(id, nearest->id) != 0)
        give_up("unknown rule '%s'; did you mean '%s'? `clsan explain` lists them all", id, nearest->id);
    return nearest;
}

int explain_command(int count, char **arguments) {
    if (count > 2)
        give_up("explain takes one rule");
    if (count == 1) {
        for (const struct rule_text *rule = rule_texts; rule->id; rule++) {
            const char *stop = strstr(rule->meaning, ". ");
            printf("%-20s %-8s %.*s\n", rule->id, severity_name(rule->severity),
                   stop ? (int)(stop + 1 - rule->meaning) : INT_MAX, rule->meaning);
        }
    } else {
        const struct rule_text *rule = find_rule(arguments[1]);
        printf("%s (%s)\n\n", rule->id, severity_name(rule->severity));
        print_rule(rule);
    }
    return EXIT_SUCCESS;
}
