// clsan export
#include "commands/commands.h"
#include "commands/selection.h"
#include "export/exporters.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct format {
    const char *name;
    void (*write)(struct trace **traces, FILE *out);
} formats[] = {
    {"jsonl", export_jsonl}, {"perfetto", export_perfetto}, {"csv", export_csv},
    {"html", export_html},   {"junit", export_junit},       {"sarif", export_sarif},
};

static const struct format *find_format(const char *name) {
    LOCAL_TEXT(names, 128);
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++) {
        if (name && strcmp(name, format->name) == 0)
            return format;
        text_separate(&names, ", ");
        text_add(&names, "%s", format->name);
    }
    if (name)
        give_up("unknown format '%s'; the formats are %s", name, names.data);
    give_up("export needs --format, one of %s", names.data);
}

static bool holds_trace(const char *path) {
    char magic[sizeof TRACE_MAGIC] = "";
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    bool is_trace = file && fread(magic, 1, sizeof magic - 1, file) && strcmp(magic, TRACE_MAGIC) == 0;
    if (file)
        fclose(file);
    return is_trace;
}

int export_command(int count, char **arguments) {
    static const struct option flags[] = {
        {"format", required_argument, NULL, 'f'}, {"output", required_argument, NULL, 'o'}, SELECTION_OPTIONS, {0}};
    const char *format_name = NULL, *path = NULL;
    struct selection selection = {.filter = NO_FILTER};
    for (int flag; (flag = getopt_long(count, arguments, ":o:", flags, NULL)) != -1;) {
        if (flag == 'f' || flag == 'o')
            *(flag == 'f' ? &format_name : &path) = optarg;
        else
            take_selection_flag(&selection, flag, arguments);
    }
    const struct format *format = find_format(format_name);
    struct trace **traces = open_selection(&selection, count, arguments);
    // As happens with `-o *.cltrace`.
    if (path && holds_trace(path))
        give_up("%s is a trace, and the output would overwrite it", path);
    FILE *out = path ? fopen(path, "w") : stdout;
    if (!out)
        give_up("cannot write %s: %s", path, strerror(errno));
    trace_shows_progress = !isatty(fileno(out));
    format->write(traces, out);
    if (path && (ferror(out) | fclose(out)))
        give_up("cannot write %s: %s", path, strerror(errno));
    close_traces(traces);
    return selection.had_trouble ? STATUS_TROUBLE : EXIT_SUCCESS;
}
