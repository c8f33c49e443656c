#include "tools/inject/inject.h"

#include "base/options.h"
#include "base/output.h"
#include "record/ledger.h"

static struct {
    uint64_t calls;
    bool has_gone_on;
    uint64_t arguments; // a hash of those of the call that has failed
} so_far;

static uint64_t arguments_of(const struct call *call) {
    return hash_bytes(0, call->args.words, call->row->parameter_count * sizeof *call->args.words);
}

// The same call again, or another that looks for a device or a context, is taken for an answer to the failure.
static void watch_aftermath(const struct call *call, bool is_same_function) {
    enum function_kind kind = call->row->kind;
    bool cleans_up = kind == FUNCTION_RELEASE || kind == FUNCTION_FREE || kind == FUNCTION_WAIT ||
                     call->function == FN_clGetProgramBuildInfo;
    if (call->outcome == CALL_REFUSED && !cleans_up)
        ledger_note_injection(INJECTION_RESULT_USED);
    else if (is_same_function && !so_far.has_gone_on &&
             (arguments_of(call) == so_far.arguments || call->function == FN_clGetDeviceIDs ||
              call->row->result_kinds == KIND(CONTEXT)))
        ledger_note_injection(INJECTION_RETRIED);
    so_far.has_gone_on |= !cleans_up && kind != FUNCTION_QUERY;
}

static cl_int status_named(const char *name) {
    enum { LEAST_STATUS = -1200 };
    cl_int status = -1;
    while (status > LEAST_STATUS && strcmp(status_name(status).text, name) != 0)
        status--;
    return status;
}

COLD void inject_consider(struct call *call) {
    bool is_same_function = strcmp(call->row->name, options.inject.function) == 0;
    if (so_far.calls >= options.inject.number)
        return watch_aftermath(call, is_same_function);
    if (!is_same_function || ++so_far.calls < options.inject.number || !call_goes_to_driver(call))
        return;
    call->outcome = CALL_INJECTED;
    so_far.arguments = arguments_of(call);
    call->status = status_named(options.inject.error);
    ledger_note_injection(INJECTION_MADE);
    output_notice("call %lu of %s, at %s, is made to fail with %s", so_far.calls, call->row->name,
                  site_text(call_site(call))->location, status_name(call->status).text);
}

void inject_at_exit(void) {
    if (options.inject.function && so_far.calls < options.inject.number)
        output_notice("inject=%s was never reached: there %s %lu such call%s", options.inject.text,
                      so_far.calls == 1 ? "was" : "were", so_far.calls, plural(so_far.calls));
    else if (*options.inject.text && !options.inject.function)
        output_notice("inject=each does nothing here: it is for clsan run");
}

void inject_after_fork(void) {
    memset(&so_far, 0, sizeof so_far);
}
