// What the driver tells a context's callback.
#include "checks/subjects.h"

#include "base/arena.h"
#include "driver/late_message.h"

static struct late_message about_rejection;

void expect_message_about_rejection(void) {
    late_message_expect(&about_rejection);
}

static COLD void report_driver_message(const char *message, struct site *site) {
    struct finding *finding = finding_open(RULE_DRIVER_MESSAGE, site, hash_string(0, message), "the driver says: %.*s",
                                           (int)strcspn(message, "\r\n"), message);
    finding_quote(finding, next_line(message));
    finding_note_pending(finding, "in flight", NULL);
    finding_close(finding);
}

void check_driver_message(const char *message, struct site *context_site) {
    if (!message || late_message_is_expected(&about_rejection))
        return;
    struct call *call = this_thread ? this_thread->current : NULL;
    LIST_EACH (struct thread, thread, &threads, link) {
        if (!call && thread->current && thread->current->forwarding && thread->current->site)
            (call = thread->current)->message_is_from_elsewhere = true;
    }
    if (!call)
        report_driver_message(message, context_site);
    else if (!call->driver_message)
        call->driver_message = arena_copy_string(message);
}

// A rejection's finding quotes what the driver said during the call. About a call that succeeded, it was chatter.
void check_message_during_call(struct call *call) {
    if (call->message_is_from_elsewhere)
        report_driver_message(call->driver_message, call->site);
}
