// The rules. rules.def also feeds `clsan explain` and docs/rules.md.
#pragma once

#include "record/format.h"

enum rule {
#define RULE(name, ...) RULE_##name,
#include "finding/rules.def"
#undef RULE
    RULES
};

struct rule_row {
    const char *id;
    enum severity severity;
};

extern const struct rule_row rule_rows[RULES];
