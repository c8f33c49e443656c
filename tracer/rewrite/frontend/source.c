#include "rewrite/frontend/source.h"

#include "base/tokens.h"
#include "rewrite/frontend/preprocess.h"
#include "rewrite/support.h"

#include <ctype.h>

struct source source;

static bool take_pragma(struct tokenizer *tokenizer, const char *name) {
    return token_is(next_token(tokenizer), "#") && token_is(next_token(tokenizer), "pragma") &&
           token_is(next_token(tokenizer), name);
}

// The preprocessor leaves macros in a pragma, and they are gone by the time the driver sees it.
static bool is_unrolling_by_macro(const char *line) {
    struct tokenizer tokenizer = tokenizer_over(line);
    return take_pragma(&tokenizer, "unroll") && tokenizer.at[strspn(tokenizer.at, " \t()0123456789")];
}

// This one changes the program's meaning.
static void decline_on_packing_by_macro(const char *line) {
    struct tokenizer tokenizer = tokenizer_over(line);
    if (!take_pragma(&tokenizer, "pack"))
        return;
    for (struct token token; (token = next_token(&tokenizer)).length;)
        if (token_is_word(token) && !isdigit((unsigned char)*token.text) && !token_is_one_of(token, "push pop"))
            decline("#pragma pack is given a name, %.*s; write the number out", (int)token.length, token.text);
}

static void add_unit(const struct unit *unit) {
    struct source_line position = {.unit = unit, .file = ""};
    for (char *rest = format_string("%s", unit->expanded), *line; (line = strsep(&rest, "\n"));) {
        if (take_line_marker(line, &position.file, &position.number))
            continue;
        position.start = arrlen(source.text);
        arrput(source.lines, position);
        position.number++;
        decline_on_packing_by_macro(line);
        append(&source.text, "%s\n", is_unrolling_by_macro(line) ? "" : line);
    }
}

static void count_brackets(void) {
    struct tokenizer tokenizer = tokenizer_over(source.text);
    source.nesting = allocate((arrlen(source.text) + 1) * sizeof *source.nesting);
    for (struct token token; (token = next_token(&tokenizer)).length;)
        source.nesting[token.text + 1 - source.text] = !!strchr("([{", *token.text) - !!strchr(")]}", *token.text);
    for (ptrdiff_t i = 0; i < arrlen(source.text); i++)
        source.nesting[i + 1] += source.nesting[i];
}

void join_units(struct unit **units) {
    source = (struct source){0};
    arrput(source.unit_starts, 0);
    EACH (unit, units) {
        add_unit(unit);
        arrput(source.unit_starts, arrlen(source.text));
    }
    count_brackets();
}

const struct source_line *line_at(size_t offset) {
    size_t low = 0, high = arrlen(source.lines);
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(source.lines[middle].start <= offset ? &low : &high) = middle;
    }
    return &source.lines[low];
}

const char *line_file(const struct source_line *line) {
    const char *name = file_name(line->unit, line->file);
    return printable_copy(name, strcspn(name, "\t"));
}

// An stb array of the starts of its lines, or NULL if their numbers say nothing.
static const char **lines_of(const char *text) {
    static struct {
        const char *key;
        const char **value;
    } * known;
    if (hmgeti(known, text) < 0) {
        const char **starts = NULL;
        for (const char *line = strstr(text, "#line") ? "" : text; *line; line = next_line(line))
            arrput(starts, line);
        hmput(known, text, starts);
    }
    return hmget(known, text);
}

const char *line_text(const struct source_line *line) {
    enum { LONGEST = 200 };
    const char **starts = lines_of(*line->file ? file_text(line->unit, line->file) : line->unit->source);
    const char *text = line->number - 1 < arrlenu(starts) ? starts[line->number - 1] : source.text + line->start;
    return format_string("%.*s", (int)smaller(strcspn(text, "\r\n"), LONGEST), text);
}

const char *text_between(size_t start, size_t end) {
    return format_string("%.*s", (int)(end - smaller(start, end)), source.text + start);
}

size_t skip_blanks(size_t offset) {
    return offset + strspn(source.text + offset, " \t\r\n");
}
