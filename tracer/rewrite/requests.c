#include "rewrite/requests.h"

#include "rewrite/checked_program.h"
#include "rewrite/facts/facts.h"
#include "rewrite/frontend/program.h"

#include <sys/wait.h>
#include <unistd.h>

#define SELF "/proc/self/exe"

// Returns the reply `probe` if one is needed, or NULL.
static const char *expand_all(const struct recipe *recipe, const struct setting *setting) {
    EACH (unit, recipe->units) {
        const char *probe = expand_unit(unit, setting);
        if (probe)
            return format_string(FIELD_FORMAT FIELD_FORMAT FIELD_FORMAT, FIELD("probe"), FIELD(unit->options.driver),
                                 FIELD(probe));
    }
    return NULL;
}

static int address_bits(const struct setting *setting) {
    return (int)strtol(strchrnul(setting->device, ' '), NULL, 10);
}

// By all that a reply depends on once the units have been expanded.
static struct cache_entry entry_for(const char *kind, const struct recipe *recipe, const struct setting *setting) {
    struct cache_entry entry = {setting->cache_folder, kind, {{0}}};
    cache_key_add_program(&entry.key, SELF);
    cache_key_add_string(&entry.key, format_string("%d %s", address_bits(setting),
                                                   recipe->link_options ? recipe->link_options : "none"));
    EACH (unit, recipe->units) {
        cache_key_add_string(&entry.key, format_string("%ld %d %s %s", unit->version, unit->has_generic_space,
                                                       unit->options.driver, unit->reads_files ? unit->folder : ""));
        cache_key_add_string(&entry.key, unit->source);
        cache_key_add_string(&entry.key, unit->expanded);
    }
    return entry;
}

const char *answer_expand(const struct recipe *recipe, const struct setting *setting) {
    const char *probe = expand_all(recipe, setting);
    return probe ? probe : format_string(FIELD_FORMAT, FIELD("expanded"));
}

static bool depends_on_its_text_alone(const struct recipe *recipe, const char *fields) {
    bool depends_on_more = strstr(fields, "__DATE__") || strstr(fields, "__TIME");
    EACH (unit, recipe->units)
        depends_on_more |= unit->time_ns || unit->reads_files;
    return !depends_on_more;
}

static const char *rewrite(const struct recipe *recipe, const char *request, const struct setting *setting) {
    join_units(recipe->units);
    read_program(recipe->units, address_bits(setting));
    return checked_program(recipe, strcmp(request, "exact") != 0);
}

// A program that reads files is known only by what it has expanded to.
static const char *rewrite_unless_cached(const struct recipe *recipe, const char *request,
                                         const struct setting *setting) {
    struct cache_entry entry = entry_for("checked", recipe, setting);
    cache_key_add_string(&entry.key, request);
    const char *reply = cache_read(&entry, allocate);
    if (!reply)
        cache_write(&entry, reply = rewrite(recipe, request, setting));
    return reply;
}

const char *answer_checked(const char *request, const char *fields, const struct setting *setting) {
    struct recipe recipe = read_recipe(format_string("%s", fields));
    bool has_promised = false;
    EACH (unit, recipe.units)
        has_promised |= unit->promises_finite_math;
    EACH (unit, recipe.units)
        unit->seeks_nans = strcmp(request, "nans") == 0 && !has_promised;
    const char *probe = expand_all(&recipe, setting);
    if (!depends_on_its_text_alone(&recipe, fields))
        return probe ? probe : rewrite_unless_cached(&recipe, request, setting);
    const char *reply = probe ? probe : rewrite(&recipe, request, setting);
    struct cache_entry entry;
    reply_entry(&entry, setting->cache_folder, SELF, request, setting->device, setting->answers, fields);
    cache_write(&entry, reply);
    return reply;
}

// Writes fields: how many names were doubtful, whether files were read, the E rows, and the other rows. A child that
// declines ends early.
static void write_reading(const char *fields, struct setting setting, unsigned assumptions, FILE *out) {
    struct recipe recipe = read_recipe(format_string("%s", fields));
    setting.guesses = &(struct guesses){setting.device, assumptions, NULL};
    expand_all(&recipe, &setting);
    bool reads_unnoted_files = false;
    EACH (unit, recipe.units)
        reads_unnoted_files |= unit->reads_files && !unit->time_ns;
    join_units(recipe.units);
    const char *heading = format_string("%td %d", arrlen(setting.guesses->doubtful), reads_unnoted_files);
    const char *extensions = extension_rows();
    fprintf(out, FIELD_FORMAT FIELD_FORMAT, FIELD(heading), FIELD(extensions));
    struct cache_entry entry = entry_for("kernels", &recipe, &setting);
    const char *rows = cache_read(&entry, allocate);
    if (!rows) {
        read_program(recipe.units, address_bits(&setting));
        cache_write(&entry, rows = kernel_rows());
    }
    fprintf(out, FIELD_FORMAT, FIELD(rows));
}

// In a child, since the front end reads one program only.
static char *reading_under(const char *fields, const struct setting *setting, unsigned assumptions) {
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        give_up("cannot start a reader");
    if (!child) {
        if (freopen("/dev/null", "w", stdout))
            write_reading(fields, *setting, assumptions, fdopen(ends[1], "w"));
        exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    char *reading = read_and_close(fdopen(ends[0], "r"));
    int status;
    if (waitpid(child, &status, 0) != child || status != 0)
        give_up("a reader has failed");
    return reading;
}

// Those of the rows that the others have too. A kernel's rows count as one.
static const char *common_rows(const char *rows, const char *others) {
    char *common = NULL;
    for (const char *end; *rows; rows = end) {
        for (end = next_line(rows); *end == 'P';)
            end = next_line(end);
        if (memmem(others, strlen(others), rows, end - rows))
            append(&common, "%.*s", (int)(end - rows), rows);
    }
    return or_empty(common);
}

const char *answer_facts(const char *fields, const struct setting *setting) {
    const char *table = NULL;
    bool can_be_kept = true;
    for (unsigned assumptions = 0, doubtful = 0; assumptions < 1U << doubtful; assumptions++) {
        char *reading = reading_under(fields, setting, assumptions), *heading = take_field(&reading);
        const char *extensions = or_empty(take_field(&reading)), *kernels = or_empty(take_field(&reading));
        const char *rows = format_string("%s%s", extensions, kernels);
        table = table ? common_rows(table, rows) : rows;
        if (heading) {
            unsigned count = strtoul(heading, &heading, 10);
            doubtful = larger(doubtful, count);
            can_be_kept &= !strtoul(heading, NULL, 10);
        }
    }
    const char *reply = format_string(FIELD_FORMAT FIELD_FORMAT, FIELD("facts"), FIELD(table));
    struct cache_entry entry;
    if (can_be_kept && reply_entry(&entry, setting->cache_folder, SELF, "facts", setting->device, "", fields))
        cache_write(&entry, reply);
    return reply;
}
