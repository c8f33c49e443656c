// Several texts in one string: each is its length, a line break, the text and another line break.
#pragma once

#include "base/common.h"

#include <stdlib.h>
#include <string.h>

#define FIELD_FORMAT "%zu\n%s\n"
#define FIELD(text) strlen(text), text

// Ends the next field with a zero byte and returns it. NULL at the end, and for anything that is no field.
static inline char *take_field(char **rest) {
    char *text = *rest;
    size_t length = text ? strtoul(text, &text, 10) : 0;
    if (!text || *text++ != '\n' || strnlen(text, length) < length || text[length] != '\n')
        return *rest = NULL;
    text[length] = '\0';
    *rest = text + length + 1;
    return text;
}
