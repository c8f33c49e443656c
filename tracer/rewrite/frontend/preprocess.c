#include "rewrite/frontend/preprocess.h"

#include "base/tokens.h"
#include "rewrite/frontend/device_macros.h"
#include "rewrite/support.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// It exists only for clang.
#define EMBEDDED "/clsan-embedded/"

static struct {
    char *key;
    const char *value;
} * file_texts;

static const char *path_of(const struct unit *unit, const char *file) {
    return *file == '/' || !*unit->folder ? file : format_string("%s/%s", unit->folder, file);
}

const char *file_name(const struct unit *unit, const char *file) {
    char here[PATH_MAX];
    if (starts_with(file, EMBEDDED))
        return file + strlen(EMBEDDED);
    return !*file || (getcwd(here, sizeof here) && strcmp(here, unit->folder) == 0) ? file : path_of(unit, file);
}

const char *file_text(const struct unit *unit, const char *file) {
    for (ptrdiff_t i = 0; starts_with(file, EMBEDDED) && i < arrlen(unit->headers); i++)
        if (strcmp(unit->headers[i].name, file + strlen(EMBEDDED)) == 0)
            return unit->headers[i].text;
    const char *path = path_of(unit, file);
    struct stat status;
    // A #line can name anything.
    if (shgeti(file_texts, path) < 0)
        shput(file_texts, (char *)path,
              read_and_close(stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL));
    return shget(file_texts, path);
}

bool sources_mention(const struct unit *unit, const char *text) {
    bool is_there = strstr(unit->source, text);
    for (ptrdiff_t i = 0; i < arrlen(unit->headers) && !is_there; i++)
        is_there = strstr(unit->headers[i].text, text);
    for (ptrdiff_t i = 0; i < shlen(file_texts) && !is_there; i++)
        is_there = strstr(file_texts[i].value, text);
    return is_there;
}

static FILE *stream_with(const char *text) {
    FILE *stream = fdopen(memfd_create("stream", 0), "w+");
    if (!stream)
        decline("the preprocessor has no stream: %s", strerror(errno));
    fputs(text, stream);
    rewind(stream);
    return stream;
}

// As C, so that none of clang's own OpenCL macros exist.
static const char **clang_arguments(const struct unit *unit) {
    const char **arguments = NULL;
    char *rest = format_string("-E -xc -std=c99 -undef -nostdinc -Wno-everything -Wundef -ferror-limit=0 "
                               "-fno-caret-diagnostics - -I" EMBEDDED);
    for (const char *word = CLANG_PATH; word; word = strsep(&rest, " "))
        arrput(arguments, word);
    // Of two with one name the first counts, and for clang the last.
    for (ptrdiff_t i = arrlen(unit->headers); i--;) {
        const struct header *header = &unit->headers[i];
        const char *mapping = format_string(EMBEDDED "%s;/dev/fd/%d", header->name, fileno(stream_with(header->text)));
        const char *words[] = {"-Xclang", "-remap-file", "-Xclang", mapping};
        memcpy(arraddnptr(arguments, COUNT_OF(words)), words, sizeof words);
    }
    device_macros_add_flags(&arguments);
    EACH (option, unit->options.preprocessor)
        arrput(arguments, option);
    arrput(arguments, "-I.");
    arrput(arguments, NULL);
    return arguments;
}

// libclang has no way to give preprocessed text.
static bool run_clang(const struct unit *unit, char **output, char **messages) {
    FILE *streams[] = {stream_with(unit->source), stream_with(""), stream_with("")};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);
    if (access(unit->folder, X_OK) == 0)
        posix_spawn_file_actions_addchdir_np(&actions, unit->folder);
    pid_t child;
    int status = -1, error = posix_spawn(&child, CLANG_PATH, &actions, NULL, (char **)clang_arguments(unit), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        decline("cannot run " CLANG_PATH ": %s; install clang", strerror(error));
    waitpid(child, &status, 0);
    fclose(streams[STDIN_FILENO]);
    rewind(streams[STDOUT_FILENO]);
    rewind(streams[STDERR_FILENO]);
    *output = read_and_close(streams[STDOUT_FILENO]);
    *messages = read_and_close(streams[STDERR_FILENO]);
    return status == 0;
}

// The name has C's escapes.
bool take_line_marker(char *line, const char **file, unsigned *number) {
    char *name = line[0] == '#' && line[1] == ' ' ? strchr(line, '"') : NULL;
    if (!name)
        return false;
    *number = strtoul(line + 2, NULL, 10);
    char *to = ++name;
    for (char *from = name; *from && *from != '"'; to++) {
        bool is_octal = from[0] == '\\' && strspn(from + 1, "01234567") >= 3;
        from += *from == '\\' && from[1];
        *to = (char)(is_octal ? (from[0] - '0') << 6 | (from[1] - '0') << 3 | (from[2] - '0') : *from);
        from += is_octal ? 3 : 1;
    }
    *to = '\0';
    *file = strcmp(name, "<stdin>") == 0 ? "" : name;
    return true;
}

bool header_has_changed(const struct unit *unit, const char *file) {
    struct stat status;
    return unit->files_may_have_changed && stat(path_of(unit, file), &status) == 0 &&
           (uint64_t)status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec > unit->time_ns;
}

static void note_header(struct unit *unit, const char *file) {
    device_macros_want_from_source(file_text(unit, file));
    unit->reads_files |= access(path_of(unit, file), F_OK) == 0;
    if (header_has_changed(unit, file))
        decline("its header %s has changed since the build; if the program keeps binaries, empty that cache", file);
}

// A string that # has made may hold a name that the driver would have expanded first.
static void look_into_made_strings(const struct unit *unit, const char *line) {
    struct tokenizer tokenizer = tokenizer_over(line);
    for (struct token token; strchr(tokenizer.at, '"') && (token = next_token(&tokenizer)).length;)
        if (*token.text == '"' && !sources_mention(unit, format_string("%.*s", (int)token.length, token.text)))
            device_macros_rule_out(format_string("%.*s", (int)token.length - 1, token.text + 1));
}

const char *preprocess(struct unit *unit) {
    char *output, *messages;
    bool has_succeeded = run_clang(unit, &output, &messages);
    unit->expanded = format_string("%s", output);
    for (char *line; (line = strsep(&output, "\n"));) {
        const char *file, *flags = strrchr(line, '"');
        bool enters_header = flags && starts_with(flags, "\" 1");
        unsigned number;
        if (!take_line_marker(line, &file, &number))
            look_into_made_strings(unit, line);
        else if (enters_header && *file != '<')
            note_header(unit, file);
    }
    device_macros_want_from_warnings(messages);
    const char *error = strstr(messages, "error: ");
    return has_succeeded ? NULL : error ? format_string("%.*s", (int)strcspn(error, "\n"), error) : "it failed";
}
