#include "checks/build_log.h"

#include "base/output.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CONTEXT_WIDTH = 100, MOST_EXCERPTS = 20 };
#define LARGEST_HEADER (1 * MIB)

// "PATH:LINE:COLUMN", which PoCL puts after the severity and other drivers before it.
struct position {
    const char *path, *path_end, *end;
    unsigned line, column;
};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool find_position(const char *line, const char *line_end, struct position *position) {
    for (const char *colon = line; (colon = memchr(colon, ':', line_end - colon)); colon++) {
        char *end;
        if (colon == line || !is_digit(colon[1]))
            continue;
        position->line = strtoul(colon + 1, &end, 10);
        if (*end != ':' || !is_digit(end[1]))
            continue;
        position->column = strtoul(end + 1, &end, 10);
        position->path = position->path_end = colon;
        position->end = end;
        // A path may hold spaces, so it runs back to the start of the line or to a label such as "error: ".
        while (position->path > line && position->path[-1] != '=' &&
               !(position->path - line >= 2 && memcmp(position->path - 2, ": ", 2) == 0))
            position->path--;
        return true;
    }
    return false;
}

static void add_excerpt(struct text *text, const char *line, unsigned number, unsigned column) {
    size_t length = strcspn(line, "\r\n"), caret = smaller(column ? column - 1 : 0, length);
    size_t first = caret > CONTEXT_WIDTH ? caret - CONTEXT_WIDTH / 2 : 0, last = smaller(length, caret + CONTEXT_WIDTH);
    text_add(text, "%5u | %s%.*s%s\n", number, first ? "..." : "", (int)(last - first), line + first,
             last < length ? "..." : "");
    if (!column)
        return;
    text_add(text, "      | %s", first ? "   " : "");
    for (size_t i = first; i < caret; i++)
        if ((line[i] & 0xc0) != 0x80)
            text_add(text, line[i] == '\t' ? "\t" : " ");
    text_add(text, "^\n");
}

void add_source_line(struct text *text, const char *source, unsigned line, unsigned column) {
    for (unsigned at = 1; at < line && *source; at++)
        source = next_line(source);
    add_excerpt(text, source, line, column);
}

// The line that the compiler numbers so, which #line can make a different one. NULL if there is none.
static const char *presumed_line(const char *source, const char *path, unsigned wanted) {
    unsigned number = 1;
    bool in_named_file = !path;
    for (const char *line = source; *line; line = next_line(line), number++) {
        const char *at = line + strspn(line, " \t");
        bool is_directive = *at == '#';
        if (is_directive) {
            at += 1 + strspn(at + 1, " \t");
            at += strncmp(at, "line", 4) == 0 ? 4 + strspn(at + 4, " \t") : 0;
        }
        if (is_directive && is_digit(*at)) {
            char *rest;
            number = strtoul(at, &rest, 10) - 1;
            rest += strspn(rest, " \t");
            if (*rest == '"')
                in_named_file = path && strncmp(rest + 1, path, strlen(path)) == 0 && rest[1 + strlen(path)] == '"';
        } else if (in_named_file && number == wanted) {
            return line;
        }
    }
    return NULL;
}

// The text of an included file, or NULL. It lasts until the next call.
static const char *header_text(const char *path, const char *source) {
    static char text[LARGEST_HEADER];
    UNCANCELLABLE_SCOPE;
    struct stat status;
    int file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return NULL;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length < 0 ? 0 : length] = '\0';
    // A driver may leave its copy of the source behind.
    return strncmp(text, source, sizeof text - 1) == 0 ? NULL : text;
}

static bool source_names(const char *source, const char *path) {
    const char *name = basename(path);
    size_t length = strlen(name);
    for (const char *at = source; strchr(name, '.') && (at = strstr(at, name)); at++)
        if (at > source && strchr("\"</", at[-1]) && at[length] && strchr("\">", at[length]))
            return true;
    return false;
}

// Returns the line of text that a position stands for, or NULL.
static const char *add_position(struct text *text, const struct position *position, const char *source) {
    LOCAL_TEXT(path, PATH_MAX);
    text_append(&path, position->path, position->path_end - position->path);
    const char *header = header_text(path.data, source);
    bool is_other_file = header || source_names(source, path.data) || strstr(path.data, "built-in") ||
                         strstr(path.data, "command line") || strstr(path.data, "scratch space") ||
                         (path.length > 2 && strcmp(path.data + path.length - 2, ".h") == 0);
    // NVIDIA's log takes no notice of #line.
    static const char renaming[] = "#line 1 \"";
    const char *own_name = source + strlen(renaming);
    if (!is_other_file && position->line > 1 && strncmp(source, renaming, strlen(renaming)) == 0 &&
        !strstr(own_name, "#line") && strncmp(own_name, path.data, path.length) != 0) {
        text_add(text, "%.*s:%u:%u", (int)strcspn(own_name, "\"\n"), own_name, position->line - 1, position->column);
        return presumed_line(next_line(source), NULL, position->line - 1);
    }
    text_add(text, "%s:%u:%u", is_other_file ? path.data : "source", position->line, position->column);
    const char *line = presumed_line(source, is_other_file ? path.data : NULL, position->line);
    return line || !header ? line : presumed_line(header, NULL, position->line);
}

static bool is_caret_line(const char *line) {
    return line[strspn(line, " \t~|")] == '^';
}

static void note_first_error(struct text *first_error, const char *line, const char *line_end,
                             const char *after_position) {
    const char *label = memmem(line, line_end - line, "error: ", 7);
    if (first_error->length || !label)
        return;
    const char *words = after_position && after_position > label ? after_position : label + 7;
    const char *spelling_end = strncmp(words, " <Spelling", 10) == 0 ? memchr(words, '>', line_end - words) : NULL;
    words = spelling_end ? spelling_end + 1 : words;
    words += strspn(words, ": ");
    if (words < line_end)
        text_append(first_error, words, line_end - words);
}

void annotate_build_log(const char *log, const char *source, struct text *annotated, struct text *first_error) {
    unsigned excerpts = 0;
    for (const char *line = log; *line; line = next_line(line)) {
        const char *line_end = line + strcspn(line, "\n"), *at = line, *after_first = NULL;
        line_end -= line_end > line && line_end[-1] == '\r';
        LOCAL_TEXT(excerpt_text, 1024);
        for (struct position position; source && find_position(at, line_end, &position); at = position.end) {
            text_append(annotated, at, position.path - at);
            const char *excerpt = add_position(annotated, &position, source);
            if (!after_first && excerpt)
                add_excerpt(&excerpt_text, excerpt, position.line, position.column);
            after_first = after_first ? after_first : position.end;
        }
        text_append(annotated, at, line_end - at);
        text_add(annotated, "%s", line < line_end ? "\n" : "");
        note_first_error(first_error, line, line_end, after_first);
        // Some drivers quote the source themselves.
        if (excerpt_text.length && !is_caret_line(next_line(next_line(line))) && excerpts++ < MOST_EXCERPTS)
            text_add(annotated, "%s", excerpt_text.data);
    }
}
