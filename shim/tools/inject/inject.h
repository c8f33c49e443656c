// inject=: one call fails without reaching the driver. It is a stage of its own, ahead of the model and the tools.
#pragma once

#include "model/calls.h"

// For every call that the checks have seen, while the option is set.
void inject_consider(struct call *call);
void inject_at_exit(void);
void inject_after_fork(void);
