// A call in progress.
#pragma once

#include "call/regions.h"
#include "call/threads.h"
#include "driver/driver.h"
#include "record/codec.h"
#include "stack/site.h"

#define PARAMETER_INDEX(function, name) ((int)(offsetof(union arguments, function.name) / sizeof(uint64_t)))

// Who gives the program its result. Unless it is the driver, that result is `status`.
enum __attribute__((packed)) call_outcome {
    CALL_FORWARDED, // the driver
    CALL_ANSWERED,  // a tool, with what the driver would have said without clsan's changes
    CALL_REFUSED,   // a check, because the call would crash or corrupt memory
    CALL_INJECTED,  // the option inject
};

struct call {
    const struct function_row *row;
    enum function function;
    const void *caller;
    const void *anchor;                     // in the wrapper's frame, and so at a fixed distance from the caller's
    union arguments args;                   // as the program gave them
    union arguments forwarded;              // as the driver gets them
    struct object *objects[MAX_PARAMETERS]; // pinned; NULL where a parameter is no handle, or unresolved
    void *address;                          // of the real function
    uint64_t commands_before;               // the sequence number of the newest command when the call began
    struct call *outer, *inner;             // callbacks nest calls

    // Zeroed from here for each call.
    struct site *site; // see call_site
    struct object *queue, *kernel;
    const cl_event *waits;
    uint32_t wait_count, added_waits;
    // Sets of parameters.
    uint16_t given_pointers; // those that point to memory and are not NULL
    uint16_t unreadable;     // those whose memory must not be touched
    uint16_t unresolved;     // the handles that are no live object of the right kind
    uint16_t altered;        // see call_alter
    uint8_t alterations;
    cl_int status;
    bool blocks;
    enum call_outcome outcome;
    bool reported;    // a finding explains it already
    bool has_finding; // of any kind but a note
    bool forwarding;
    bool was_retried; // as the program made it, after the driver had rejected clsan's version
    bool message_is_from_elsewhere;
    uint64_t result;
    uint64_t id; // in the trace; 0 if it has no record yet
    uint64_t start_ns, end_ns;
    struct object *created;
    struct object *freed;         // pinned: a shared allocation
    struct command *command;      // pinned
    struct program *before_build; // what the model knew of the program
    struct recipe *recipes;       // of a link, until it has a program
    cl_event *longer_wait_list;
    char *driver_message; // given to the context's callback during the call
    struct closure *closure;
    struct encoder encoded;
    struct {
        cl_event event;
        cl_int status;
        cl_uint count;
        size_t size;
    } outputs; // for those that the program did not ask for

    struct transfer transfer;
    uint8_t encoded_storage[8 * KIB];
};

static inline bool call_goes_to_driver(const struct call *call) {
    return call->outcome == CALL_FORWARDED;
}

// These need the lock.
struct call *call_begin(const struct function_row *row, const uint64_t *words, const void *caller);
void call_end(struct call *call);

// The innermost call of this thread's, if an exception or a longjmp has left it. `anchor` is that of a new call.
struct call *call_left_behind(const void *anchor);

// Changes an argument in a way that the driver might object to. If it does, the program's own request is tried.
static inline void call_alter(struct call *call, int index, uint64_t word) {
    call->forwarded.words[index] = word;
    call->altered |= 1U << index;
    call->alterations++;
}

void call_undo_alterations(struct call *call);

// Taken when first needed, since most calls are neither traced nor at fault.
struct site *call_site(struct call *call);

// Makes an enqueue also wait for an event of clsan's own, and takes over the reference.
void call_add_wait(struct call *call, cl_event event);
void call_release_added_waits(struct call *call);

#define CALL_PARAMETER(call, name) ROW_PARAMETER((call)->row, name)
// Both give 0 if there is no such parameter, or it cannot be read.
#define CALL_POINTER(call, name) ROW_POINTER(call, (call)->row, name)
#define CALL_WORD(call, name) ((uint64_t)CALL_POINTER(call, name))

// The same in a STAGE.
#define ROW_POINTER(call, row, name) ((void *)call_array(call, ROW_PARAMETER(row, name)))
#define ROW_WORD(call, row, name) ((uint64_t)ROW_POINTER(call, row, name))

// How many elements a parameter points to.
static inline uint64_t call_count(const struct call *call, int index) {
    const struct parameter *parameter = &call->row->parameters[index];
    return parameter->count_distance ? call->args.words[index + parameter->count_distance] : parameter->fixed_count;
}

// The array that a parameter points to, or NULL if it must not be read.
static STAGE const uint64_t *call_array(const struct call *call, int index) {
    return index == NO_PARAMETER || UNLIKELY(call->unreadable >> index & 1) ? NULL
                                                                            : (const uint64_t *)call->args.words[index];
}

// A constant row of another kind lets the compiler drop all that depends on there being one.
static inline struct command *call_command(const struct call *call, const struct function_row *row) {
    return row->kind == FUNCTION_ENQUEUE ? call->command : NULL;
}

static inline bool call_is_launch(const struct call *call, const struct function_row *row) {
    return row->kind == FUNCTION_ENQUEUE && call->kernel;
}
