// Joins the records of each call: its entry, its return, and the end of its command.
#include "trace/filter.h"
#include "trace/state.h"

#include <stdlib.h>

// The fuzzer needs a small one to get past its end.
#ifndef WINDOW
#define WINDOW (1U << 16)
#endif

enum { SPILLED_CONTENTS = 2, SPILLED_DUMP };

struct slot {
    struct traced_call call; // an id of 0 marks the slot as free
    bool is_announced;
    uint8_t *spilled[4]; // arguments and results that do not fit below; then the contents, and the dump's name
    size_t argument_size, result_size, contents_size;
    uint8_t arguments[88], results[24];
};

struct assembler {
    struct trace *trace;
    const struct visitor *visitor;
    struct slot *window; // by id, from `oldest` to `newest`
    uint64_t oldest, newest;
    ptrdiff_t findings_emitted;
    uint64_t passed; // the filter
    struct {
        uint64_t key;
        struct slot value;
    } * overdue; // an stb hash map of those that the window has left behind
};

static bool is_complete(const struct assembler *assembler, const struct slot *slot) {
    const struct traced_call *call = &slot->call;
    bool awaits_contents = assembler->trace->header.has_contents && call->id && call->function->launches &&
                           !slot->spilled[SPILLED_CONTENTS];
    return !call->id || (call->returned && (assembler->visitor->follows || !call_is_command(call) ||
                                            (call->outcome != OUTCOME_UNKNOWN && !awaits_contents)));
}

static void find_queue_and_kernel(struct trace *trace, struct traced_call *call) {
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

static bool is_past_skipped(struct assembler *assembler) {
    return assembler->passed++ >= assembler->trace->skipped;
}

static void emit_findings_before(struct assembler *assembler, uint64_t id) {
    struct trace *trace = assembler->trace;
    for (;
         assembler->findings_emitted < arrlen(trace->findings) && trace->findings[assembler->findings_emitted].id < id;
         assembler->findings_emitted++) {
        const struct traced_finding *finding = &trace->findings[assembler->findings_emitted];
        if ((!trace->filter || filter_passes_finding(trace->filter, finding)) && is_past_skipped(assembler) &&
            assembler->visitor->finding)
            assembler->visitor->finding(assembler->visitor->data, trace, finding);
    }
}

static void show(struct assembler *assembler, struct slot *slot) {
    struct traced_call *call = &slot->call;
    struct trace *trace = assembler->trace;
    emit_findings_before(assembler, call->id);
    if (!call->id || !assembler->visitor->call)
        return;
    call->arguments = decoder_over(slot->spilled[0] ? slot->spilled[0] : slot->arguments, slot->argument_size);
    call->results = decoder_over(slot->spilled[1] ? slot->spilled[1] : slot->results, slot->result_size);
    call->contents = slot->spilled[SPILLED_CONTENTS]
                         ? decoder_over(slot->spilled[SPILLED_CONTENTS], slot->contents_size)
                         : (struct decoder){0};
    call->dump = (const char *)slot->spilled[SPILLED_DUMP];
    if ((trace->filter && !filter_passes_call(trace->filter, trace, call)) || !is_past_skipped(assembler))
        return;
    find_queue_and_kernel(trace, call);
    assembler->visitor->call(assembler->visitor->data, trace, call);
}

static void emit(struct assembler *assembler, struct slot *slot) {
    show(assembler, slot);
    for (size_t i = 0; i < COUNT_OF(slot->spilled); i++) {
        if (slot->spilled[i])
            free(slot->spilled[i]);
        slot->spilled[i] = NULL;
    }
    slot->call.id = 0;
    slot->is_announced = false;
}

// Emits what is complete at the old end, and pushes out all before `keep_from` in any case.
static void advance(struct assembler *assembler, uint64_t keep_from) {
    for (; assembler->oldest <= assembler->newest; assembler->oldest++) {
        struct slot *slot = &assembler->window[assembler->oldest % WINDOW];
        if (is_complete(assembler, slot)) {
            emit(assembler, slot);
        } else if (assembler->oldest < keep_from) {
            hmput(assembler->overdue, assembler->oldest, *slot);
            *slot = (struct slot){0};
        } else {
            return;
        }
    }
}

static struct slot *new_slot(struct assembler *assembler, uint64_t id) {
    if (id <= assembler->newest || id > INT64_MAX)
        return NULL;
    advance(assembler, id >= WINDOW ? id - WINDOW + 1 : 0);
    if (assembler->oldest > assembler->newest)
        assembler->oldest = id;
    assembler->newest = id;
    struct slot *slot = &assembler->window[id % WINDOW];
    slot->call = (struct traced_call){.id = id, .outcome = OUTCOME_UNKNOWN};
    slot->result_size = 0;
    return slot;
}

static struct slot *find_slot(struct assembler *assembler, uint64_t id) {
    struct slot *slot = &assembler->window[id % WINDOW];
    if (id && slot->call.id == id)
        return slot;
    ptrdiff_t index = hmgeti(assembler->overdue, id);
    return index < 0 ? NULL : &assembler->overdue[index].value;
}

static void emit_if_overdue_and_complete(struct assembler *assembler, struct slot *slot) {
    uint64_t id = slot->call.id;
    if (id < assembler->oldest && is_complete(assembler, slot)) {
        emit(assembler, slot);
        (void)hmdel(assembler->overdue, id);
    }
}

static size_t copy_remaining_bytes(const struct decoder *in, uint8_t *room, size_t room_size, uint8_t **spilled) {
    size_t size = in->end - in->at;
    memcpy(size <= room_size ? room : (*spilled = allocate(size)), in->at, size);
    return size;
}

static void note_time(struct trace *trace, uint64_t ns) {
    trace->last_ns = larger(trace->last_ns, ns);
}

static bool take_call(struct assembler *assembler, struct decoder *in) {
    uint64_t id = get_number(in);
    const struct traced_function *function = trace_function(assembler->trace, get_number(in));
    struct slot *slot = function ? new_slot(assembler, id) : NULL;
    // The first calls after dropped or missed records may have lost their definitions.
    if (!slot) {
        assembler->trace->undefined_calls++;
        return assembler->trace->header.limit || assembler->trace->header.resumed_ns;
    }
    struct traced_call *call = &slot->call;
    call->function = function;
    call->thread = get_number(in);
    call->site = get_number(in);
    note_time(assembler->trace, call->start_ns = get_number(in));
    call->bytes = get_number(in);
    slot->argument_size = copy_remaining_bytes(in, slot->arguments, sizeof slot->arguments, &slot->spilled[0]);
    return !in->overrun;
}

static bool take_return(struct assembler *assembler, struct decoder *in) {
    struct slot *slot = find_slot(assembler, get_number(in));
    if (!slot || slot->call.returned)
        return true;
    struct traced_call *call = &slot->call;
    call->returned = true;
    note_time(assembler->trace, call->end_ns = call->start_ns + get_number(in));
    call->status = (int)get_signed(in);
    slot->result_size = copy_remaining_bytes(in, slot->results, sizeof slot->results, &slot->spilled[1]);
    emit_if_overdue_and_complete(assembler, slot);
    return !in->overrun;
}

static bool take_command(struct assembler *assembler, struct decoder *in) {
    struct slot *slot = find_slot(assembler, get_number(in));
    if (!slot)
        return true;
    struct traced_call *call = &slot->call;
    int64_t outcome = get_signed(in);
    call->outcome = outcome > COMMAND_ESTIMATED || outcome < INT32_MIN ? COMMAND_UNTIMED : (int)outcome;
    if (call->outcome == COMMAND_TIMED) {
        call->queued_ns = get_number(in);
        call->submit_ns = call->queued_ns + get_number(in);
        call->device_start_ns = call->submit_ns + get_number(in);
        note_time(assembler->trace, call->device_end_ns = call->device_start_ns + get_number(in));
    } else if (call->outcome == COMMAND_ESTIMATED) {
        call->estimate_ns = get_number(in);
    }
    emit_if_overdue_and_complete(assembler, slot);
    return !in->overrun;
}

static bool take_contents(struct assembler *assembler, struct decoder *in) {
    struct slot *slot = find_slot(assembler, get_number(in));
    if (slot && !slot->spilled[SPILLED_CONTENTS]) {
        slot->contents_size = in->end - in->at;
        slot->spilled[SPILLED_CONTENTS] = memcpy(allocate(slot->contents_size + 1), in->at, slot->contents_size);
        emit_if_overdue_and_complete(assembler, slot);
    }
    return !in->overrun;
}

static bool take_dump(struct assembler *assembler, struct decoder *in) {
    struct slot *slot = find_slot(assembler, get_number(in));
    struct span name = get_bytes(in);
    if (slot && !slot->spilled[SPILLED_DUMP] && !memchr(name.data, '/', name.size))
        slot->spilled[SPILLED_DUMP] = (uint8_t *)printable_copy(name.data, name.size);
    return !in->overrun;
}

static bool take_object_end(struct assembler *assembler, struct decoder *in) {
    uint64_t kind = get_number(in), serial = get_number(in);
    if (in->overrun || kind >= OBJECT_KINDS)
        return false;
    if (assembler->visitor->object_end)
        assembler->visitor->object_end(assembler->visitor->data, assembler->trace, kind, serial);
    return true;
}

static bool take_record(void *data, enum record_type type, struct decoder *in) {
    struct assembler *assembler = data;
    switch (type) {
    case RECORD_CALL:
        return take_call(assembler, in);
    case RECORD_RETURN:
        return take_return(assembler, in);
    case RECORD_COMMAND:
        return take_command(assembler, in);
    case RECORD_CONTENTS:
        return take_contents(assembler, in);
    case RECORD_DUMP:
        return take_dump(assembler, in);
    case RECORD_FINDING:
        return take_finding(assembler->trace, in);
    case RECORD_REPEAT:
        return take_repeat(assembler->trace, in);
    case RECORD_STRING:
        return define_string(assembler->trace->state, in);
    case RECORD_FUNCTION:
        return define_function(assembler->trace->state, in);
    case RECORD_SITE:
        return define_site(assembler->trace->state, in);
    case RECORD_OBJECT:
        return define_object(assembler->trace, in, assembler->visitor);
    case RECORD_OBJECT_END:
        return take_object_end(assembler, in);
    default:
        return type == RECORD_BLOCK;
    }
}

// A call that is taking its time is shown once now, and again when it returns.
static void show_calls_so_far(struct assembler *assembler) {
    for (ptrdiff_t i = 0; i < hmlen(assembler->overdue); i++) {
        if (!assembler->overdue[i].value.is_announced)
            show(assembler, &assembler->overdue[i].value);
        assembler->overdue[i].value.is_announced = true;
    }
    advance(assembler, UINT64_MAX);
    emit_findings_before(assembler, UINT64_MAX);
    fflush(stdout);
}

void trace_read(struct trace *trace, const struct visitor *visitor) {
    struct assembler assembler = {trace, visitor, allocate(WINDOW * sizeof(struct slot)), .oldest = 1};
    if (visitor->follows)
        for (uint64_t offset = TRACE_HEADER_SIZE; scan_new_records(trace, &offset, take_record, &assembler);)
            show_calls_so_far(&assembler);
    else
        scan_records(trace, take_record, &assembler);
    size_t overdue_count = hmlen(assembler.overdue);
    if (overdue_count)
        qsort(assembler.overdue, overdue_count, sizeof *assembler.overdue, compare_numbers);
    for (size_t i = 0; i < overdue_count; i++)
        emit(&assembler, &assembler.overdue[i].value);
    for (; assembler.oldest <= assembler.newest; assembler.oldest++)
        emit(&assembler, &assembler.window[assembler.oldest % WINDOW]);
    emit_findings_before(&assembler, UINT64_MAX);
    hmfree(assembler.overdue);
    free(assembler.window);
}
