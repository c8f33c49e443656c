// Composing and issuing findings. The caller holds the lock. All text is made printable on its way in.
#pragma once

#include "base/text.h"
#include "finding/rules.h"
#include "record/records.h"
#include "stack/site.h"

struct finding;

// Returns NULL for a known repeat: the same rule about the same subject at the same line.
// For a note, the line does not count. The subject tells apart, say, two kernels launched by one line. Every function
// below accepts NULL.
struct finding *finding_open(enum rule rule, struct site *site, uint64_t subject, const char *format, ...)
    PRINTF_LIKE(4) COLD;
struct finding *finding_open_list(enum rule rule, struct site *site, uint64_t subject, const char *format,
                                  va_list arguments);

// False for a note, and for NULL.
bool finding_is_shown(const struct finding *finding);

// For suppressions: the OpenCL function and the kernel, either of which may be NULL. The first to be named count.
void finding_involves(struct finding *finding, const char *function, const char *kernel);

// "  label: text". An empty label continues the note before it.
void finding_note(struct finding *finding, const char *label, const char *format, ...) PRINTF_LIKE(3);
// Lines of someone else's text, indented.
void finding_quote(struct finding *finding, const char *lines);
// Makes a place in a kernel the finding's location, ahead of where it was "enqueued" or "built".
void finding_point_into_kernel(struct finding *finding, const char *place, const char *verb, struct kernel_line line);

// The sentence that ends the finding and says what clsan did about it.
void finding_outcome(struct finding *finding, const char *format, ...) PRINTF_LIKE(2);

// It is printed and recorded when this thread next lets go of the lock. With on_error=abort, an error ends it there.
void finding_close(struct finding *finding);
// Closes the finding for a fault that may yet turn out to be no crash. It is printed, but not recorded or counted.
void finding_preview(struct finding *finding);
// Does at once what any thread's closed findings are waiting for.
void findings_issue(void);

// Whether there has been an error, or with fail_on=warning any finding.
bool findings_fail_the_run(void);
// Makes that so, for unchecked=fail.
void findings_fail_for_missing_check(void);
// Whether the process is aborting because of on_error=abort, which is no crash.
bool findings_caused_abort(void);
// A forked child starts with a clean record.
void findings_after_fork(void);
