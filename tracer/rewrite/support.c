#include "rewrite/support.h"

#include "base/tokens.h"

void decline(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *reason = format_list(format, arguments);
    va_end(arguments);
    printf(FIELD_FORMAT FIELD_FORMAT, FIELD("declined"), FIELD(reason));
    exit(EXIT_SUCCESS);
}

void append(char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *added = format_list(format, arguments);
    va_end(arguments);
    size_t size = strlen(added) + 1;
    memcpy(arraddnptr(*text, size), added, size);
    arrsetlen(*text, arrlenu(*text) - 1);
    free(added);
}

bool is_one_of(const char *word, const char *words) {
    return token_is_one_of((struct token){.text = word, .length = strlen(word)}, words);
}
