// RFC 4180, with a row for each call and each finding.
#include "export/exporters.h"

#include "api/names.h"

static void write_text(const char *text, FILE *out) {
    // A spreadsheet would run a cell that starts like a formula.
    fputs(*text && strchr("=+-@\t", *text) ? ",\"'" : ",\"", out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputc('"', out);
}

static void write_time(const struct trace *trace, bool is_known, uint64_t ns, FILE *out) {
    fprintf(out, ",%.0lu", is_known ? trace->header.start_ns + ns : 0);
}

static void write_start(const char *type, const struct trace *trace, uint32_t thread, uint64_t ns, FILE *out) {
    fprintf(out, "%s,%d,", type, trace->header.pid);
    if (trace->header.rank >= 0)
        fprintf(out, "%d", trace->header.rank);
    fprintf(out, ",%u", thread);
    write_time(trace, true, ns, out);
}

static void write_call(void *out, struct trace *trace, const struct traced_call *call) {
    const uint64_t stamps[] = {call->queued_ns, call->submit_ns, call->device_start_ns, call->device_end_ns};
    write_start("call", trace, call->thread, call->start_ns, out);
    write_time(trace, call->returned, call->end_ns, out);
    for (size_t i = 0; i < COUNT_OF(stamps); i++)
        write_time(trace, call->outcome == COMMAND_TIMED, stamps[i], out);
    fprintf(out, ",%lu", call->bytes);
    LOCAL_TEXT(detail, 32 * KIB);
    add_traced_call(&detail, call);
    add_traced_result(&detail, call);
    write_text(call->function->name, out);
    write_text(call->kernel ? call->kernel[0] : "", out);
    write_text(call->returned ? status_name(call->status).text : "", out);
    write_text(trace_location(trace, call->site), out);
    write_text(detail.data, out);
    fprintf(out, ",%u\r\n", trace->run.number);
}

static void write_finding(void *out, struct trace *trace, const struct traced_finding *finding) {
    write_start(severity_name(finding->severity), trace, finding->thread, finding->time_ns, out);
    fputs(",,,,,,,,", out);
    write_text(finding->rule, out);
    write_text(finding->location, out);
    write_text(finding->message, out);
    fprintf(out, ",%u\r\n", trace->run.number);
}

void export_csv(struct trace **traces, FILE *out) {
    fputs("type,pid,rank,thread,start_ns,end_ns,device_queued_ns,device_submit_ns,device_start_ns,device_end_ns,bytes,"
          "function,kernel,status,site,detail,run\r\n",
          out);
    for (ptrdiff_t i = 0; i < arrlen(traces); i++)
        trace_read(traces[i], &(struct visitor){.data = out, .call = write_call, .finding = write_finding});
}
