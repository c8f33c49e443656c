#include "rewrite/frontend/build_options.h"

#include "rewrite/support.h"

#include <string.h>

#define BLANKS " \t\r\n"

// Double quotes keep blanks inside a word. NULL at the end.
static char *next_word(const char **rest) {
    const char *start = *rest + strspn(*rest, BLANKS), *end = start;
    for (bool is_quoted = false; *end && (is_quoted || !strchr(BLANKS, *end)); end++)
        is_quoted ^= *end == '"';
    *rest = end;
    return end > start ? format_string("%.*s", (int)(end - start), start) : NULL;
}

static void remove_quotes(char *word) {
    for (char *quote; (quote = strchr(word, '"'));)
        memmove(quote, quote + 1, strlen(quote));
}

struct build_options split_build_options(const char *options) {
    struct build_options split = {.driver = "-w"};
    for (char *word; (word = next_word(&options));) {
        bool is_preprocessors = word[0] == '-' && word[1] && strchr("DUI", word[1]);
        const char *value = is_preprocessors && !word[2] ? next_word(&options) : NULL;
        if (value)
            word = format_string("%s%s", word, value);
        if (is_preprocessors && word[1] == 'I')
            remove_quotes(word);
        // Drivers differ on whether quotes and backslashes are part of a definition.
        bool is_quoted = is_preprocessors && word[1] == 'D' && strpbrk(word, "\"'\\");
        if (is_quoted)
            arrput(split.quoted_names, format_string("%.*s", (int)strcspn(word + 2, "=("), word + 2));
        if (is_preprocessors && !is_quoted)
            arrput(split.preprocessor, word);
        else if (strcmp(word, "-Werror") != 0 && strcmp(word, "-w") != 0)
            split.driver = format_string("%s %s", split.driver, word);
    }
    return split;
}
