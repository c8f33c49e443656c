// clsan-replay FOLDER SOURCE DEVICE TIMES TOLERANCE: makes the calls of a capture's main.c. It compiles none of the
// folder's C, which may have come from anyone.
#include "replay.h"

#include "api/names.h"
#include "base/tokens.h"
#include "support.h"

enum { MOST_ARGUMENTS = 8, FIRST_CONSTANT = 0x1000, LAST_CONSTANT = 0x1200 };

struct literal {
    const char *text;
    uint64_t number;
    double real;
};

static struct tokenizer tokenizer;

static void __attribute__((noreturn)) refuse(struct token token, const char *wanted) {
    cannot("main.c, line %u: %s is wanted, and there is %s%s. If it has been edited beyond numbers and strings, use "
           "make run",
           token.length ? token.line : tokenizer.line, wanted, token.length ? "" : "nothing more",
           printable_copy(token.text, smaller(token.length, 40)));
}

static void skip(const char *symbol) {
    struct token token = next_token(&tokenizer);
    if (!token_is(token, symbol))
        refuse(token, symbol);
}

static char *unescaped(struct token token) {
    char *text = allocate(token.length), *to = text;
    for (const char *from = token.text + 1; from < token.text + token.length - 1; to++) {
        bool is_octal = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        from += *from == '\\';
        *to = (char)(is_octal ? strtol((char[]){from[0], from[1], from[2], '\0'}, NULL, 8) : *from);
        from += is_octal ? 3 : 1;
    }
    return text;
}

static uint64_t constant_named(struct token token) {
    for (uint64_t value = FIRST_CONSTANT; value < LAST_CONSTANT; value++)
        if (token_is(token, value_name(NAMES_CONSTANT, value).text))
            return value;
    for (uint64_t flag = CL_MEM_READ_WRITE; flag <= CL_MEM_READ_ONLY; flag *= 2)
        if (token_is(token, value_name(NAMES_MEM_FLAGS, flag).text))
            return flag;
    refuse(token, "a number");
}

// `kind` is s for a string, n for a number and r for a real.
static struct literal read_literal(char kind) {
    struct token token = next_token(&tokenizer);
    if (kind == 's' && (token.length < 2 || *token.text != '"' || token.text[token.length - 1] != '"'))
        refuse(token, "a string");
    if (kind == 's')
        return (struct literal){.text = unescaped(token)};
    char *end;
    struct literal literal = {0};
    if (kind == 'r')
        literal.real = strtod(token.text, &end);
    else
        literal.number = strtoull(token.text, &end, 0);
    if (end == token.text)
        return (struct literal){.number = constant_named(token)};
    tokenizer.at = end;
    return literal;
}

// Only the folder's own files are read.
static const char *file_named(const struct literal *literal) {
    if (strchr(literal->text, '/') || strcmp(printable_copy(literal->text, strlen(literal->text)), literal->text) != 0)
        cannot("main.c, line %u: a file's name is not that of one in the folder", tokenizer.line);
    return literal->text;
}

// clang-format off
#define FUNCTIONS(X) \
    X(recorded_on, "s", a[0].text) \
    X(build, "ss", file_named(a), a[1].text) \
    X(compile, "ss", file_named(a), a[1].text) \
    X(link_all, "s", a[0].text) \
    X(kernel, "s", a[0].text) \
    X(buffer, "snnn", file_named(a), a[1].number, a[2].number, a[3].number) \
    X(image, "snnnnnnn", file_named(a), a[1].number, a[2].number, a[3].number, a[4].number, a[5].number, a[6].number, a[7].number) \
    X(sampler, "nnn", a[0].number, a[1].number, a[2].number) \
    X(local_memory, "n", a[0].number) \
    X(null_buffer, "") \
    X(integer, "nn", (int64_t)a[0].number, a[1].number) \
    X(real, "rn", a[0].real, a[1].number) \
    X(bytes, "s", a[0].text) \
    X(expect, "ss", file_named(a), a[1].text) \
    X(global_offset, "nnn", a[0].number, a[1].number, a[2].number) \
    X(global_size, "nnn", a[0].number, a[1].number, a[2].number) \
    X(local_size, "nnn", a[0].number, a[1].number, a[2].number)
// clang-format on

static void read_arguments(const char *kinds, struct literal *arguments) {
    skip("(");
    for (size_t i = 0; kinds[i]; i++) {
        if (i)
            skip(",");
        arguments[i] = read_literal(kinds[i]);
    }
    skip(")");
    skip(";");
}

static void make_call(struct token name) {
    struct literal a[MOST_ARGUMENTS];
#define MAKE_CALL(function, kinds, ...) \
    if (token_is(name, #function)) \
        return read_arguments(kinds, a), function(__VA_ARGS__);
    FUNCTIONS(MAKE_CALL)
    refuse(name, "a call of one of replay.h's functions");
}

int main(int count, char **arguments) {
    if (count != 6)
        give_up("clsan-replay is for `clsan replay` to run");
    replay.edited_source = *arguments[2] ? realpath(arguments[2], NULL) : NULL;
    if (*arguments[2] && !replay.edited_source)
        give_up("%s: %s", arguments[2], strerror(errno));
    FILE *file = chdir(arguments[1]) == 0 ? fopen("main.c", "r") : NULL;
    if (!file)
        give_up("%s/main.c: %s; is that a capture's folder?", arguments[1], strerror(errno));
    begin(count - 2, arguments + 2);
    tokenizer = tokenizer_over(read_and_close(file));
    struct token token;
    while (!token_is(token = peek_token(tokenizer), "recorded_on"))
        if (!next_token(&tokenizer).length)
            refuse(token, "recorded_on");
    while (!token_is(token = next_token(&tokenizer), "return"))
        make_call(token);
    struct literal dimensions;
    skip("launch");
    read_arguments("n", &dimensions);
    skip("}");
    return launch(dimensions.number);
}
