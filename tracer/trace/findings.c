// A trace's findings and their counts.
#include "trace/state.h"

#include <stdlib.h>

static struct traced_finding get_finding(struct decoder *in, uint64_t id) {
    struct traced_finding finding = {.id = id, .count = 1};
    finding.thread = get_number(in);
    finding.time_ns = get_number(in);
    uint64_t severity = get_number(in);
    finding.severity = severity < SEVERITIES ? severity : SEVERITY_ERROR;
    char *line,
        **strings[] = {&finding.rule, &finding.message, &finding.location, &finding.function, &finding.file, &line};
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        struct span bytes = get_bytes(in);
        *strings[i] = printable_copy(bytes.data, bytes.size);
    }
    finding.line = strtoul(line, NULL, 10);
    free(line);
    struct span text = get_bytes(in);
    finding.text = printable_lines(text.data, text.size);
    char **optional[] = {&finding.module, &finding.in_kernel.kernel, &finding.in_kernel.file, &finding.in_kernel.number,
                         &finding.in_kernel.text};
    for (size_t i = 0; i < COUNT_OF(optional); i++) {
        struct span bytes = in->at < in->end ? get_bytes(in) : (struct span){"", 0};
        *optional[i] = printable_copy(bytes.data, bytes.size);
    }
    return finding;
}

static void replace(char **string, char *with) {
    free(*string);
    *string = with;
}

static uint32_t site_at(const char *placeholder) {
    return strtoul(placeholder + strlen(TRACED_SITE), NULL, 10);
}

static void fill_in_locations(struct trace *trace, char **text) {
    const char *start, *end;
    for (size_t done = 0; (start = strstr(*text + done, TRACED_SITE)) && (end = strchr(start, '>'));) {
        const char *location = trace_location(trace, site_at(start));
        done = start - *text + strlen(location);
        replace(text, format_string("%.*s%s%s", (int)(start - *text), *text, location, end + 1));
    }
}

static void locate_note(struct trace *trace, struct traced_finding *note) {
    struct source_frame *frames =
        starts_with(note->location, TRACED_SITE) ? site_frames(trace, site_at(note->location)) : NULL;
    const struct source_frame *frame = frames ? user_frame(frames) : NULL;
    if (frame) {
        replace(&note->function, printable_copy(frame->function, strlen(frame->function)));
        replace(&note->file, printable_copy(frame->file, strlen(frame->file)));
        replace(&note->module, printable_copy(frame->module, strlen(frame->module)));
        note->line = frame->line;
    }
    free_frames(frames);
    fill_in_locations(trace, &note->location);
    fill_in_locations(trace, &note->message);
    fill_in_locations(trace, &note->text);
}

bool take_finding(struct trace *trace, struct decoder *in) {
    uint64_t id = get_number(in);
    if (hmgeti(trace->state->finding_indices, id) < 0) {
        hmput(trace->state->finding_indices, id, arrlen(trace->findings));
        arrput(trace->findings, get_finding(in, id));
        trace->last_ns = larger(trace->last_ns, arrlast(trace->findings).time_ns);
        if (arrlast(trace->findings).severity == SEVERITY_NOTE)
            locate_note(trace, &arrlast(trace->findings));
    }
    return !in->overrun;
}

bool take_repeat(struct trace *trace, struct decoder *in) {
    uint64_t id = get_number(in), count = get_number(in);
    ptrdiff_t index = hmgeti(trace->state->finding_indices, id);
    struct traced_finding *finding = index < 0 ? NULL : &trace->findings[trace->state->finding_indices[index].value];
    if (finding)
        finding->count = larger(finding->count, count);
    return !in->overrun;
}
