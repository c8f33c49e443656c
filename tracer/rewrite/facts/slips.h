#pragma once

// The W rows of base/rewriter_protocol.h, for the functions that a kernel needs.
const char *slip_rows(void);
