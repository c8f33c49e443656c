#include "finding/rules.h"

const struct rule_row rule_rows[RULES] = {
#define RULE(name, id, severity, ...) {id, SEVERITY_##severity},
#include "finding/rules.def"
#undef RULE
};
