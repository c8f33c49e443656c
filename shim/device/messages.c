#include "device/messages.h"

#include "call/call.h"
#include "driver/late_message.h"

static unsigned mutings;
static struct late_message about_muted_call;

void messages_mute(void) {
    mutings++;
}

void messages_unmute(bool failed) {
    mutings--;
    if (failed)
        late_message_expect(&about_muted_call);
}

bool message_is_about_own_work(void) {
    const struct call *call = this_thread && whereabouts.forwarding ? this_thread->current : NULL;
    // A creation that the program is to blame for will draw its message again when it is retried.
    return mutings || late_message_is_expected(&about_muted_call) ||
           (call && (!call->forwarding || (call->altered && call->row->kind == FUNCTION_CREATE)));
}
