#include "rewrite/inspection.h"

#include "rewrite/checked_program.h"
#include "rewrite/facts/facts.h"
#include "rewrite/frontend/expand.h"
#include "rewrite/frontend/operations.h"

#include <errno.h>

#define USUAL_DEVICE "300 64 1 1 cl_khr_fp64 cl_khr_int64_base_atomics \n"

static void show_operation(const struct operation *operation) {
    static const char *const kinds[OPERATION_KINDS] = {"load",  "store",   "update", "atomic", "copy",
                                                       "pixel", "barrier", "fence",  "wait"};
    printf("%s", kinds[operation->kind]);
    if (operation->place)
        printf(" %s%s", operation->place_is_pointer ? "at " : "", text_of(operation->place));
    if (is_access(operation))
        printf(": %s %s, %zu bytes", space_name(operation->space),
               number_type_name(operation->type) ? number_type_name(operation->type) : "other", operation->size);
    printf(operation->value ? " <- %s\n" : "\n", operation->value ? text_of(operation->value) : "");
}

static void show_checked_source(const struct recipe *recipe, bool wants_full) {
    char *reply = (char *)checked_program(recipe, wants_full), *last = NULL;
    for (char *field; (field = take_field(&reply));)
        last = field;
    fputs(or_empty(last), stdout);
}

void inspect_file(int count, char **arguments) {
    if (count < 2 || !is_one_of(arguments[0], "operations facts exact full"))
        give_up("usage: " REWRITER " operations|facts|exact|full FILE [BUILD OPTION...]");
    FILE *file = fopen(arguments[1], "re");
    if (!file)
        give_up("cannot read %s: %s", arguments[1], strerror(errno));
    char *options = NULL;
    for (int i = 2; i < count; i++)
        append(&options, " %s", arguments[i]);
    struct unit unit = {.options = split_build_options(or_empty(options)),
                        .promises_finite_math = promises_finite_math(or_empty(options)),
                        .folder = "",
                        .source = read_and_close(file)};
    struct recipe recipe = {0};
    arrput(recipe.units, &unit);
    expand_unit(&unit, &(struct setting){"", USUAL_DEVICE, "", 0, &(struct guesses){.device = USUAL_DEVICE}});
    join_units(recipe.units);
    read_program(recipe.units, 64);
    if (strcmp(arguments[0], "facts") == 0) {
        printf("%s%s", extension_rows(), kernel_rows());
    } else if (strcmp(arguments[0], "operations") == 0) {
        EACH (function, program.functions)
            EACH (operation, function->operations)
                show_operation(operation);
    } else {
        show_checked_source(&recipe, strcmp(arguments[0], "full") == 0);
    }
}
