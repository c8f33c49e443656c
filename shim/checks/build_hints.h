// The classic reasons for a failed build, found in the source itself.
#pragma once

#include "finding/finding.h"

void add_build_hints(struct finding *finding, const char *source, const char *log);
