// The figures of one view at one time, which a kernel of clsan's works out.
#pragma once

#include "device/views.h"
#include "record/contents.h"

struct summary;

// NULL if it cannot be had.
struct summary *summary_begin(const struct view *view, struct escort *escort);
// Each accepts NULL.
struct summary *summary_hold(struct summary *summary);
void summary_let_go(struct summary *summary);
// Asks the driver until a time on the monotonic clock. One that has failed is over too.
bool summary_is_over(struct summary *summary, uint64_t deadline_ns);
// NULL unless it is over, and has not failed.
const struct figures *summary_figures(const struct summary *summary);

// Releases the programs and buffers that are kept for it.
void summaries_leave_context(struct object *context);
