// Counts the findings that repeat an earlier one: the same rule about the same subject at the same line.
// A line is known only once the helper has run, so a finding is first told by its whole stack.
#pragma once

#include "stack/site.h"

struct sighting;

// `key` stands for the rule and the subject. NULL if this has been counted as a repeat.
struct sighting *sighting_unless_repeat(uint64_t key, struct site *site);
// The same question, once the site's line is known.
bool sighting_repeats_line(struct sighting *sighting, uint64_t key, const struct site *site);
// Without this, as for one that is suppressed, only the same stack counts as a repeat.
void sighting_issued(struct sighting *sighting, uint64_t key, const struct site *site, uint64_t finding_id);
void sighting_forget(struct sighting *sighting);

// At exit, so that a trace that drops old records still has the final counts.
void repeats_keep_counts(void);
void repeats_after_fork(void);
