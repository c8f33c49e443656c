// The rule table, with its prose.
#pragma once

#include "record/format.h"
#include "support.h"

struct rule_text {
    const char *id;
    enum severity severity;
    const char *meaning, *faulty, *right, *fix;
};

// Ends with an entry whose id is NULL.
extern const struct rule_text rule_texts[];
