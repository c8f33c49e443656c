#include "rewrite/files.h"

#include "base/c_strings.h"
#include "rewrite/frontend/preprocess.h"
#include "rewrite/support.h"

struct bundle {
    char *files; // fields
    char *options;
};

static const char *quoted(const char *text) {
    size_t room = 4 * strlen(text) + 3;
    struct text literal = text_over(allocate(room), room);
    add_c_string(&literal, text);
    return literal.data;
}

// The longest end of its path by which an #include names it. NULL if that would not find a copy.
static const char *included_as(const struct unit *unit, const char *path) {
    for (const char *name = path; name; name = strchr(name, '/') ? strchr(name, '/') + 1 : NULL)
        if (sources_mention(unit, format_string("\"%s\"", name)) || sources_mention(unit, format_string("<%s>", name)))
            return *name == '/' || strstr(name, "..") ? NULL : name;
    return NULL;
}

static bool add_headers(struct bundle *bundle, const struct unit *unit, const char *folder) {
    struct {
        char *key;
        const char *value;
    } *texts = NULL;
    for (char *rest = format_string("%s", unit->expanded), *line; (line = strsep(&rest, "\n"));) {
        const char *file, *flags = strrchr(line, '"');
        unsigned number;
        if (!flags || !starts_with(flags, "\" 1") || !take_line_marker(line, &file, &number) || *file == '<')
            continue;
        const char *text = file_text(unit, file), *name = included_as(unit, file);
        if (!name || !*text || header_has_changed(unit, file) || sources_mention(unit, "\"../") ||
            (shgeti(texts, name) >= 0 && strcmp(shget(texts, name), text) != 0))
            return false;
        shput(texts, (char *)name, text);
    }
    for (ptrdiff_t i = 0; i < shlen(texts); i++) {
        const char *path = format_string("%s/%s", folder, texts[i].key);
        append(&bundle->files, FIELD_FORMAT FIELD_FORMAT, FIELD(path), FIELD(texts[i].value));
    }
    append(&bundle->options, texts ? "-I %s" : "", folder);
    return true;
}

// Where its headers cannot be laid out so that they are found, it is given as the preprocessor leaves it.
static const char *add_unit(struct bundle *bundle, struct unit *unit, const struct setting *setting,
                            const char *suffix) {
    const char *name = format_string("kernel%s.cl", suffix), *source = unit->source;
    bool has_headers = unit->time_ns || unit->headers;
    if (has_headers)
        expand_unit(unit, setting);
    bundle->options = NULL;
    if (!has_headers || add_headers(bundle, unit, format_string("include%s", suffix))) {
        EACH (option, unit->options.preprocessor)
            if (!starts_with(option, "-I"))
                append(&bundle->options, " %s", option);
    } else {
        source = unit->expanded;
    }
    append(&bundle->options, "%s", unit->options.driver + strlen("-w"));
    append(&bundle->files, FIELD_FORMAT FIELD_FORMAT, FIELD(name), FIELD(source));
    return format_string("%s, %s", quoted(name), quoted(bundle->options + strspn(bundle->options, " ")));
}

const char *answer_files(const struct recipe *recipe, const struct setting *setting) {
    struct setting guessing = *setting;
    struct bundle bundle = {0};
    char *calls = NULL;
    append(&calls, "%s", "");
    guessing.guesses = &(struct guesses){.device = setting->device};
    for (ptrdiff_t i = 0; i < arrlen(recipe->units); i++)
        append(&calls, "    %s(%s);\n", recipe->link_options ? "compile" : "build",
               add_unit(&bundle, recipe->units[i], &guessing, i ? format_string("%td", i + 1) : ""));
    if (recipe->link_options)
        append(&calls, "    link_all(%s);\n", quoted(recipe->link_options + strspn(recipe->link_options, " ")));
    return format_string(FIELD_FORMAT FIELD_FORMAT "%s", FIELD("files"), FIELD(calls), bundle.files);
}
