#include "preprocess.h"

#include "../support.h"
#include "device_macros.h"
#include "model/tokens.h"
#include "reply.h"

#include <ctype.h>
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    char *key;
    const char *value;
} * file_texts;

static const char *file_text(const char *path) {
    if (shgeti(file_texts, path) < 0)
        shput(file_texts, (char *)path, read_and_close(fopen(path, "re")));
    return shget(file_texts, path);
}

// libclang has no way to give preprocessed text. As C, so that none of clang's own OpenCL macros exist.
static bool run_clang(const char *source, const struct build_options *options, char **output, char **messages) {
    static const char *const start[] = {CLANG_PATH,
                                        "-E",
                                        "-xc",
                                        "-std=c99",
                                        "-undef",
                                        "-nostdinc",
                                        "-Wno-everything",
                                        "-Wundef",
                                        "-ferror-limit=0",
                                        "-fno-caret-diagnostics",
                                        "-"};
    const char **arguments = NULL;
    memcpy(arraddnptr(arguments, COUNT_OF(start)), start, sizeof start);
    device_macros_add_flags(&arguments);
    for (ptrdiff_t i = 0; i < arrlen(options->preprocessor); i++)
        arrput(arguments, options->preprocessor[i]);
    arrput(arguments, "-I.");
    arrput(arguments, NULL);

    FILE *streams[3];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++) {
        if (!(streams[i] = fdopen(memfd_create("stream", MFD_CLOEXEC), "w+")))
            decline("the preprocessor has no stream: %s", strerror(errno));
        posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);
    }
    fputs(source, streams[STDIN_FILENO]);
    rewind(streams[STDIN_FILENO]);
    pid_t child;
    int status = -1, error = posix_spawn(&child, CLANG_PATH, &actions, NULL, (char *const *)arguments, environ);
    if (error)
        decline("cannot run " CLANG_PATH ": %s", strerror(error));
    waitpid(child, &status, 0);
    rewind(streams[STDOUT_FILENO]);
    rewind(streams[STDERR_FILENO]);
    *output = read_and_close(streams[STDOUT_FILENO]);
    *messages = read_and_close(streams[STDERR_FILENO]);
    return status == 0;
}

// `# 12 "name" flags`, where the name has C's escapes.
static bool take_marker(char *line, struct source_line *position) {
    char *name = strchr(line, '"');
    if (line[0] != '#' || line[1] != ' ' || !name)
        return false;
    position->number = strtoul(line + 2, NULL, 10);
    char *to = ++name;
    for (char *from = name; *from && *from != '"'; to++) {
        bool is_octal = from[0] == '\\' && strspn(from + 1, "01234567") >= 3;
        from += *from == '\\' && from[1];
        *to = (char)(is_octal ? (from[0] - '0') << 6 | (from[1] - '0') << 3 | (from[2] - '0') : *from);
        from += is_octal ? 3 : 1;
    }
    *to = '\0';
    position->file = strcmp(name, "<stdin>") == 0 ? "" : name;
    return true;
}

// The preprocessor leaves macros in a pragma, and they are gone by the time the driver sees it.
static bool is_unrolling_by_macro(const char *line) {
    struct tokenizer tokenizer = tokenizer_over(line);
    if (!token_is(next_token(&tokenizer), "#") || !token_is(next_token(&tokenizer), "pragma") ||
        !token_is(next_token(&tokenizer), "unroll"))
        return false;
    return tokenizer.at[strspn(tokenizer.at, " \t()0123456789")];
}

// This one changes the program's meaning.
static void decline_on_packing_by_macro(const char *line) {
    struct tokenizer tokenizer = tokenizer_over(line);
    if (!token_is(next_token(&tokenizer), "#") || !token_is(next_token(&tokenizer), "pragma") ||
        !token_is(next_token(&tokenizer), "pack"))
        return;
    for (struct token token; (token = next_token(&tokenizer)).length;)
        if (token_is_word(token) && !isdigit((unsigned char)*token.text) && !token_is_one_of(token, "push pop"))
            decline("#pragma pack is given a name, %.*s; write the number out", (int)token.length, token.text);
}

static bool is_in_sources(const struct expanded *expanded, struct token string) {
    bool is_there = memmem(expanded->original, strlen(expanded->original), string.text, string.length);
    for (ptrdiff_t i = 0; i < shlen(file_texts) && !is_there; i++)
        is_there = memmem(file_texts[i].value, strlen(file_texts[i].value), string.text, string.length);
    return is_there;
}

// A string that # has made may hold a name that the driver would have expanded first.
static void look_into_made_strings(const struct expanded *expanded) {
    struct tokenizer tokenizer = tokenizer_over(expanded->text);
    for (struct token token; (token = next_token(&tokenizer)).length;)
        if (*token.text == '"' && !is_in_sources(expanded, token))
            device_macros_rule_out(format_string("%.*s", (int)token.length - 1, token.text + 1));
}

struct expanded preprocess(const char *source, const struct build_options *options) {
    struct expanded expanded = {.original = source};
    char *output, *messages;
    if (!run_clang(source, options, &output, &messages)) {
        const char *error = strstr(messages, "error: ");
        expanded.error = error ? format_string("%.*s", (int)strcspn(error, "\n"), error) : "it failed";
    }
    device_macros_want_from_warnings(messages);
    expanded.with_markers = format_string("%s", output);
    char *end = expanded.text = allocate(strlen(output) + 2);
    struct source_line position = {.file = ""};
    for (char *line; (line = strsep(&output, "\n"));) {
        if (take_marker(line, &position)) {
            if (*position.file && shgeti(file_texts, position.file) < 0)
                device_macros_want_from_source(file_text(position.file));
            continue;
        }
        position.start = end - expanded.text;
        arrput(expanded.lines, position);
        position.number++;
        decline_on_packing_by_macro(line);
        end = stpcpy(stpcpy(end, is_unrolling_by_macro(line) ? "" : line), "\n");
    }
    look_into_made_strings(&expanded);
    return expanded;
}

const struct source_line *line_at(const struct expanded *expanded, size_t offset) {
    size_t low = 0, high = arrlen(expanded->lines);
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(expanded->lines[middle].start <= offset ? &low : &high) = middle;
    }
    return &expanded->lines[low];
}

const char *line_text(const struct expanded *expanded, const struct source_line *line) {
    enum { LONGEST = 200 };
    const char *text = *line->file ? file_text(line->file) : expanded->original;
    bool is_renumbered = strstr(text, "#line");
    for (unsigned number = 1; number < line->number && *text; number++)
        text = next_line(text);
    if (is_renumbered || !*text)
        text = expanded->text + line->start;
    return format_string("%.*s", (int)smaller(strcspn(text, "\r\n"), LONGEST), text);
}
