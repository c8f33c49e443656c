#include "checks/verdict.h"

#include "model/kernels.h"

static struct finding *open_for_call(struct call *call, enum rule rule, uint64_t subject, const char *format,
                                     va_list arguments) {
    subject = hash_mix(hash_mix(subject, call->function), call->kernel ? call->kernel->kernel.signature->name->id : 0);
    struct finding *finding = finding_open_list(rule, call_site(call), subject, format, arguments);
    finding_note_call(finding, "call", call);
    return finding;
}

struct finding *call_finding(struct call *call, enum rule rule, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding = open_for_call(call, rule, 0, format, arguments);
    va_end(arguments);
    return finding;
}

struct finding *call_finding_about(struct call *call, enum rule rule, uint64_t subject, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    struct finding *finding = open_for_call(call, rule, subject + 1, format, arguments);
    va_end(arguments);
    return finding;
}

void refuse(struct finding *finding, struct call *call, cl_int status) {
    call->outcome = CALL_REFUSED;
    call->reported = true;
    call->status = status;
    if (call->row->returns_status || call->row->roles.status_out)
        finding_outcome(finding, "The call was not passed on and returned %s.", status_name(status).text);
    else
        finding_outcome(finding, "The call was not passed on.");
    finding_close(finding);
}

void conclude_rejection(struct finding *finding, struct call *call) {
    if (call->driver_message)
        finding_note(finding, "driver", "%s", call->driver_message);
    finding_outcome(finding, "The driver returned %s.",
                    call->row->returns_status || call->row->roles.status_out ? status_name(call->status).text : "NULL");
    pass_on(finding, call);
}

void pass_on(struct finding *finding, struct call *call) {
    call->reported = true;
    finding_close(finding);
}
