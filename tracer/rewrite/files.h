#pragma once

#include "rewrite/frontend/expand.h"

// The reply to the request `files`: sources that build in any folder, on any machine.
const char *answer_files(const struct recipe *recipe, const struct setting *setting);
