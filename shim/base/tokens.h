// Splits OpenCL C into tokens, without preprocessing it. Comments are skipped.
// It serves the rewriter, and hints after a failed build. No finding may rest on it.
#pragma once

#include "base/common.h"

#include <string.h>

struct token {
    const char *text;
    size_t length; // 0 at the end
    unsigned line;
    bool starts_line;
};

struct tokenizer {
    const char *at;
    unsigned line;
    bool at_line_start;
    unsigned open_comment_line; // of a comment that the source never closes, or 0
};

static inline struct tokenizer tokenizer_over(const char *source) {
    return (struct tokenizer){.at = source, .line = 1, .at_line_start = true};
}

struct token next_token(struct tokenizer *tokenizer);

static inline struct token peek_token(struct tokenizer tokenizer) {
    return next_token(&tokenizer);
}

static inline bool token_is(struct token token, const char *text) {
    return token.length == strlen(text) && memcmp(token.text, text, token.length) == 0;
}

// `words` are separated by spaces.
bool token_is_one_of(struct token token, const char *words);
bool token_is_word(struct token token);
