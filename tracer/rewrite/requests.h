// Each answers one of the library's requests, with the reply of base/rewriter_protocol.h.
#pragma once

#include "rewrite/frontend/expand.h"

const char *answer_expand(const struct recipe *recipe, const struct setting *setting);
// `fields` is the recipe as it came.
const char *answer_checked(const char *request, const char *fields, const struct setting *setting);
const char *answer_facts(const char *fields, const struct setting *setting);
