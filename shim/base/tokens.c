#include "base/tokens.h"

#include "base/text.h"

static bool is_word_character(char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

bool token_is_word(struct token token) {
    return token.length && is_word_character(*token.text);
}

bool token_is_one_of(struct token token, const char *words) {
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' '))
        if (length == token.length && memcmp(words, token.text, length) == 0)
            return true;
    return false;
}

// As for a compiler, a lone CR ends a line too.
static bool ends_line(const char *at) {
    return *at == '\n' || (*at == '\r' && at[1] != '\n');
}

static void skip_to(struct tokenizer *tokenizer, const char *end) {
    for (; tokenizer->at < end; tokenizer->at++)
        tokenizer->line += ends_line(tokenizer->at);
}

static void skip_space(struct tokenizer *tokenizer) {
    for (;;) {
        const char *at = tokenizer->at;
        if (*at == '\n' || *at == ' ' || *at == '\t' || *at == '\r' || *at == '\f') {
            tokenizer->at_line_start |= ends_line(at);
            skip_to(tokenizer, at + 1);
        } else if (*at == '\\' && (at[1] == '\r' || at[1] == '\n')) {
            skip_to(tokenizer, at + 2 + !ends_line(at + 1));
        } else if (*at == '/' && at[1] == '/') {
            tokenizer->at = at + strcspn(at, "\r\n");
        } else if (*at == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            if (!close)
                tokenizer->open_comment_line = tokenizer->line;
            skip_to(tokenizer, close ? close + 2 : at + strlen(at));
        } else if (*at & 0x80 && byte_order_mark_length(at)) {
            tokenizer->at += byte_order_mark_length(at);
        } else {
            return;
        }
    }
}

static size_t token_length(const char *at) {
    size_t length = 0;
    while (is_word_character(at[length]))
        length++;
    if (length || !*at)
        return length;
    if (*at == '"' || *at == '\'') {
        for (length = 1; at[length] && at[length] != *at && at[length] != '\n'; length++)
            length += at[length] == '\\' && at[length + 1] && at[length + 1] != '\n';
        return length + (at[length] == *at);
    }
    bool doubled = at[1] == *at && strchr("+-&|<>", *at);
    if (doubled)
        return 2 + (strchr("<>", *at) && at[2] == '=');
    return 1 + ((at[1] == '=' && strchr("+-*/%&|^<>=!", *at)) || (*at == '-' && at[1] == '>'));
}

struct token next_token(struct tokenizer *tokenizer) {
    skip_space(tokenizer);
    struct token token = {tokenizer->at, token_length(tokenizer->at), tokenizer->line, tokenizer->at_line_start};
    tokenizer->at += token.length;
    tokenizer->at_line_start = false;
    return token;
}
