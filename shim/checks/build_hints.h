// The classic reasons for a failed build, found in the source itself.
#pragma once

#include "finding/finding.h"
#include "model/tokens.h"

void add_build_hints(struct finding *finding, const char *source, const char *log);

struct extension_pragma {
    struct token name;
    bool is_conditional; // inside an #if, so perhaps never reached
};

// Goes through the pragmas that enable an extension. `depth` starts at 0.
bool next_extension_pragma(struct tokenizer *tokenizer, int *depth, struct extension_pragma *pragma);
