// Joins the records of each call: its entry, its return, and the end of its command.
#include "trace_state.h"

#include <stdlib.h>

// The fuzzer needs a small one to get past its end.
#ifndef WINDOW
#define WINDOW (1U << 16)
#endif

struct slot {
    struct traced_call call; // an id of 0 marks the slot as free
    bool is_announced;
    uint8_t *spilled[2]; // arguments and results that do not fit below
    size_t argument_size, result_size;
    uint8_t arguments[88], results[24];
};

struct joiner {
    struct trace *trace;
    const struct visitor *visitor;
    struct slot *window; // by id, from `oldest` to `newest`
    uint64_t oldest, newest;
    ptrdiff_t findings_emitted;
    struct {
        uint64_t key;
        struct slot value;
    } * stragglers; // an stb hash map of those that the window has left behind
};

static bool is_complete(const struct joiner *joiner, const struct slot *slot) {
    const struct traced_call *call = &slot->call;
    return !call->id ||
           (call->returned && (joiner->visitor->follows || !call_is_command(call) || call->outcome != OUTCOME_UNKNOWN));
}

static void find_subjects(struct trace *trace, struct traced_call *call) {
    struct decoder in = call->arguments;
    call->blocks = call->function->kind == FUNCTION_WAIT;
    // All three are among the first few parameters.
    for (ptrdiff_t i = 0; i < 3 && i < arrlen(call->function->parameters); i++) {
        struct value value = get_value(&in);
        if (value.tag == VALUE_LIST && value.detail && i == 1 && call->function->kind == FUNCTION_ENQUEUE &&
            !call->queue) {
            value = get_value(&in);
            i = 3;
        }
        skip_items(&in, &value);
        if (value.tag == VALUE_BLOCKING) {
            call->blocks = value.number;
        } else if (value.tag == VALUE_OBJECT && value.detail == OBJECT_QUEUE) {
            call->queue = value.number;
        } else if (value.tag == VALUE_OBJECT && value.detail == OBJECT_KERNEL &&
                   call->function->kind == FUNCTION_ENQUEUE) {
            const struct traced_object *kernel = trace_object(trace, OBJECT_KERNEL, value.number);
            call->kernel = kernel ? kernel->names : NULL;
        }
    }
}

static void emit_findings_before(struct joiner *joiner, uint64_t id) {
    struct trace *trace = joiner->trace;
    for (; joiner->findings_emitted < arrlen(trace->findings) && trace->findings[joiner->findings_emitted].id < id;
         joiner->findings_emitted++)
        if (joiner->visitor->finding)
            joiner->visitor->finding(joiner->visitor->data, trace, &trace->findings[joiner->findings_emitted]);
}

static void show(struct joiner *joiner, struct slot *slot) {
    struct traced_call *call = &slot->call;
    emit_findings_before(joiner, call->id);
    if (call->id && joiner->visitor->call) {
        call->arguments = decoder_over(slot->spilled[0] ? slot->spilled[0] : slot->arguments, slot->argument_size);
        call->results = decoder_over(slot->spilled[1] ? slot->spilled[1] : slot->results, slot->result_size);
        find_subjects(joiner->trace, call);
        joiner->visitor->call(joiner->visitor->data, joiner->trace, call);
    }
}

static void emit(struct joiner *joiner, struct slot *slot) {
    show(joiner, slot);
    for (size_t i = 0; i < COUNT_OF(slot->spilled); i++) {
        if (slot->spilled[i])
            free(slot->spilled[i]);
        slot->spilled[i] = NULL;
    }
    slot->call.id = 0;
    slot->is_announced = false;
}

// Emits what is complete at the old end, and pushes out all before `keep_from` in any case.
static void advance(struct joiner *joiner, uint64_t keep_from) {
    for (; joiner->oldest <= joiner->newest; joiner->oldest++) {
        struct slot *slot = &joiner->window[joiner->oldest % WINDOW];
        if (is_complete(joiner, slot)) {
            emit(joiner, slot);
        } else if (joiner->oldest < keep_from) {
            hmput(joiner->stragglers, joiner->oldest, *slot);
            *slot = (struct slot){0};
        } else {
            return;
        }
    }
}

static struct slot *new_slot(struct joiner *joiner, uint64_t id) {
    if (id <= joiner->newest || id > INT64_MAX)
        return NULL;
    advance(joiner, id >= WINDOW ? id - WINDOW + 1 : 0);
    if (joiner->oldest > joiner->newest)
        joiner->oldest = id;
    joiner->newest = id;
    struct slot *slot = &joiner->window[id % WINDOW];
    slot->call = (struct traced_call){.id = id, .outcome = OUTCOME_UNKNOWN};
    slot->result_size = 0;
    return slot;
}

static struct slot *find_slot(struct joiner *joiner, uint64_t id) {
    struct slot *slot = &joiner->window[id % WINDOW];
    if (id && slot->call.id == id)
        return slot;
    ptrdiff_t index = hmgeti(joiner->stragglers, id);
    return index < 0 ? NULL : &joiner->stragglers[index].value;
}

static void updated(struct joiner *joiner, struct slot *slot) {
    uint64_t id = slot->call.id;
    if (id < joiner->oldest && is_complete(joiner, slot)) {
        emit(joiner, slot);
        (void)hmdel(joiner->stragglers, id);
    }
}

static size_t keep_rest(const struct decoder *in, uint8_t *room, size_t room_size, uint8_t **spilled) {
    size_t size = in->end - in->at;
    memcpy(size <= room_size ? room : (*spilled = allocate(size)), in->at, size);
    return size;
}

static void note_time(struct trace *trace, uint64_t ns) {
    trace->last_ns = larger(trace->last_ns, ns);
}

static bool take_call(struct joiner *joiner, struct decoder *in) {
    uint64_t id = get_number(in);
    const struct traced_function *function = trace_function(joiner->trace, get_number(in));
    struct slot *slot = function ? new_slot(joiner, id) : NULL;
    // The oldest calls that trace_limit has kept may have lost their definitions.
    if (!slot) {
        joiner->trace->undefined_calls++;
        return joiner->trace->header.limit;
    }
    struct traced_call *call = &slot->call;
    call->function = function;
    call->thread = get_number(in);
    call->site = get_number(in);
    note_time(joiner->trace, call->start_ns = get_number(in));
    call->bytes = get_number(in);
    slot->argument_size = keep_rest(in, slot->arguments, sizeof slot->arguments, &slot->spilled[0]);
    return !in->overrun;
}

static bool take_return(struct joiner *joiner, struct decoder *in) {
    struct slot *slot = find_slot(joiner, get_number(in));
    if (!slot || slot->call.returned)
        return true;
    struct traced_call *call = &slot->call;
    call->returned = true;
    note_time(joiner->trace, call->end_ns = call->start_ns + get_number(in));
    call->status = (int)get_signed(in);
    slot->result_size = keep_rest(in, slot->results, sizeof slot->results, &slot->spilled[1]);
    updated(joiner, slot);
    return !in->overrun;
}

static bool take_command(struct joiner *joiner, struct decoder *in) {
    struct slot *slot = find_slot(joiner, get_number(in));
    if (!slot)
        return true;
    struct traced_call *call = &slot->call;
    int64_t outcome = get_signed(in);
    call->outcome = outcome > COMMAND_UNTIMED || outcome < INT32_MIN ? COMMAND_UNTIMED : (int)outcome;
    if (call->outcome == COMMAND_TIMED) {
        call->queued_ns = get_number(in);
        call->submit_ns = call->queued_ns + get_number(in);
        call->device_start_ns = call->submit_ns + get_number(in);
        note_time(joiner->trace, call->device_end_ns = call->device_start_ns + get_number(in));
    }
    updated(joiner, slot);
    return !in->overrun;
}

static struct traced_finding get_finding(struct decoder *in, uint64_t id) {
    struct traced_finding finding = {.id = id, .count = 1};
    finding.thread = get_number(in);
    finding.time_ns = get_number(in);
    finding.severity = get_number(in) ? SEVERITY_ERROR : SEVERITY_WARNING;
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
    return finding;
}

static bool take_finding(struct joiner *joiner, struct decoder *in) {
    struct trace *trace = joiner->trace;
    uint64_t id = get_number(in);
    if (hmgeti(trace->state->finding_indices, id) < 0) {
        hmput(trace->state->finding_indices, id, arrlen(trace->findings));
        arrput(trace->findings, get_finding(in, id));
        note_time(trace, arrlast(trace->findings).time_ns);
    }
    return !in->overrun;
}

static bool take_repeat(struct trace *trace, struct decoder *in) {
    uint64_t id = get_number(in), count = get_number(in);
    ptrdiff_t index = hmgeti(trace->state->finding_indices, id);
    struct traced_finding *finding = index < 0 ? NULL : &trace->findings[trace->state->finding_indices[index].value];
    if (finding)
        finding->count = larger(finding->count, count);
    return !in->overrun;
}

static bool take_object_end(struct joiner *joiner, struct decoder *in) {
    uint64_t kind = get_number(in), serial = get_number(in);
    if (in->overrun || kind >= OBJECT_KINDS)
        return false;
    if (joiner->visitor->object_end)
        joiner->visitor->object_end(joiner->visitor->data, joiner->trace, kind, serial);
    return true;
}

static bool take_record(void *data, enum record_type type, struct decoder *in) {
    struct joiner *joiner = data;
    switch (type) {
    case RECORD_CALL:
        return take_call(joiner, in);
    case RECORD_RETURN:
        return take_return(joiner, in);
    case RECORD_COMMAND:
        return take_command(joiner, in);
    case RECORD_FINDING:
        return take_finding(joiner, in);
    case RECORD_REPEAT:
        return take_repeat(joiner->trace, in);
    case RECORD_STRING:
        return define_string(joiner->trace->state, in);
    case RECORD_FUNCTION:
        return define_function(joiner->trace->state, in);
    case RECORD_SITE:
        return define_site(joiner->trace->state, in);
    case RECORD_OBJECT:
        return define_object(joiner->trace, in, joiner->visitor);
    case RECORD_OBJECT_END:
        return take_object_end(joiner, in);
    default:
        return type == RECORD_BLOCK;
    }
}

// A call that is taking its time is shown once now, and again when it returns.
static void catch_up(struct joiner *joiner) {
    for (ptrdiff_t i = 0; i < hmlen(joiner->stragglers); i++) {
        if (!joiner->stragglers[i].value.is_announced)
            show(joiner, &joiner->stragglers[i].value);
        joiner->stragglers[i].value.is_announced = true;
    }
    advance(joiner, UINT64_MAX);
    emit_findings_before(joiner, UINT64_MAX);
    fflush(stdout);
}

void trace_read(struct trace *trace, const struct visitor *visitor) {
    struct joiner joiner = {trace, visitor, allocate(WINDOW * sizeof(struct slot)), .oldest = 1};
    if (visitor->follows)
        for (uint64_t offset = TRACE_HEADER_SIZE; scan_new_records(trace, &offset, take_record, &joiner);)
            catch_up(&joiner);
    else
        scan_records(trace, take_record, &joiner);
    size_t straggler_count = hmlen(joiner.stragglers);
    if (straggler_count)
        qsort(joiner.stragglers, straggler_count, sizeof *joiner.stragglers, compare_numbers);
    for (size_t i = 0; i < straggler_count; i++)
        emit(&joiner, &joiner.stragglers[i].value);
    for (; joiner.oldest <= joiner.newest; joiner.oldest++)
        emit(&joiner, &joiner.window[joiner.oldest % WINDOW]);
    emit_findings_before(&joiner, UINT64_MAX);
    hmfree(joiner.stragglers);
    free(joiner.window);
}
