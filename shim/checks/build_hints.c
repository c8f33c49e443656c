#include "checks/build_hints.h"

#include "base/tokens.h"

#define HOST_HEADERS \
    "assert cassert cmath complex cstdint cstdio cstdlib cstring ctype float inttypes iostream limits math stdarg " \
    "stdbool " \
    "stddef stdint stdio stdlib string time unistd vector"

static void hint_at_include(struct finding *finding, struct tokenizer tokenizer, unsigned line, const char *log) {
    struct token name = next_token(&tokenizer);
    if (token_is(name, "<"))
        name = next_token(&tokenizer);
    else if (name.length > 2 && *name.text == '"')
        name = (struct token){.text = name.text + 1, .length = strcspn(name.text + 1, ".\"\n")};
    size_t length = strcspn(name.text, ">\"\n");
    if (token_is_one_of(name, HOST_HEADERS) && memmem(log, strlen(log), name.text, length))
        finding_note(finding, "help",
                     "line %u includes %.*s, a header of the host; OpenCL C has its types and maths built in", line,
                     (int)length, name.text);
}

void add_build_hints(struct finding *finding, const char *source, const char *log) {
    struct tokenizer tokenizer = tokenizer_over(source);
    bool saw_backslash = false;
    for (struct token before = {0}, token; (token = next_token(&tokenizer)).length; before = token) {
        if (token_is(before, "#") && token_is(token, "include"))
            hint_at_include(finding, tokenizer, token.line, log);
        if (token_is(token, "\\") && token.text[1] == 'n' && !saw_backslash) {
            saw_backslash = true;
            finding_note(finding, "help",
                         "line %u has a literal \\n, a backslash and an n, where a line break was meant; the string "
                         "was escaped twice",
                         token.line);
        }
        if (token_is(before, "void") && token_is(token, "main") && token_is(peek_token(tokenizer), "("))
            finding_note(finding, "help", "line %u names a kernel main, which OpenCL C does not allow; rename it",
                         token.line);
    }
    if (tokenizer.open_comment_line)
        finding_note(finding, "help", "the comment that opens on line %u is never closed; add */",
                     tokenizer.open_comment_line);
    if (!strchr(source, '\n') && strstr(source, "//"))
        finding_note(finding, "help",
                     "the source is one line, so its first // comments out all the rest; end each line with \\n");
}
