#include "rewrite/frontend/recipe.h"

#include "rewrite/support.h"

static const char *next_field(char **fields, struct cache_key *key) {
    const char *field = take_field(fields);
    if (!field)
        decline("the record of its build is damaged");
    cache_key_add_string(key, field);
    return field;
}

static struct unit *read_unit(char **fields) {
    struct unit *unit = allocate(sizeof *unit);
    unit->options = split_build_options(next_field(fields, &unit->key));
    unit->folder = next_field(fields, &unit->key);
    unit->time_ns = strtoull(next_field(fields, &unit->key), NULL, 10);
    unit->source = next_field(fields, &unit->key);
    return unit;
}

// What was a library is now part of an executable.
static const char *add_link_options(const char *earlier, const char *options) {
    const char *all = earlier ? earlier : "";
    for (char *rest = format_string("%s", options), *word; (word = strsep(&rest, " \t\r\n"));)
        if (*word && !is_one_of(word, "-create-library -enable-link-options"))
            all = format_string("%s %s", all, word);
    return all;
}

struct recipe read_recipe(char *fields) {
    struct recipe recipe = {0};
    for (const char *kind; (kind = take_field(&fields));) {
        if (strcmp(kind, "unit") == 0) {
            arrput(recipe.units, read_unit(&fields));
        } else if (strcmp(kind, "header") == 0 && recipe.units) {
            struct unit *unit = arrlast(recipe.units);
            const char *name = next_field(&fields, &unit->key), *text = next_field(&fields, &unit->key);
            arrput(unit->headers, ((struct header){name, text}));
        } else {
            recipe.link_options = add_link_options(recipe.link_options, next_field(&fields, &(struct cache_key){{0}}));
        }
    }
    if (!recipe.units)
        decline("the record of its build has no source");
    EACH (unit, recipe.units)
        unit->promises_finite_math =
            promises_finite_math(unit->options.driver) || promises_finite_math(or_empty(recipe.link_options));
    return recipe;
}

bool recipe_has_option(const struct recipe *recipe, const char *option) {
    bool has = strstr(or_empty(recipe->link_options), option);
    EACH (unit, recipe->units)
        has |= !!strstr(unit->options.driver, option);
    return has;
}
