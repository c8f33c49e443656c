#include "analysis/rule_texts.h"

const struct rule_text rule_texts[] = {
#define RULE(name, id, severity, meaning, faulty, right, fix) {id, SEVERITY_##severity, meaning, faulty, right, fix},
#include "finding/rules.def"
#undef RULE
    {0}};
