#include "entry/callbacks.h"

#include "base/arena.h"
#include "base/stacks.h"
#include "checks/checks.h"
#include "device/messages.h"
#include "device/quirks.h"
#include "entry/retirement.h"
#include "model/accesses.h"
#include "model/commands.h"
#include "model/memory.h"
#include "model/programs.h"
#include "model/recipes.h"
#include "model/update.h"
#include "tools/footprint/footprint.h"

struct closure {
    struct table_entry entry; // of one for a context's messages
    void *function, *user_data;
    enum function registrar;
    struct site *site;
    struct object *object; // pinned: the call's first handle
    struct object *linked; // pinned
    struct command *command;
    char *link_options;
    struct recipe *link_recipes;
    bool holds_object, is_expected, has_run;
    unsigned owners; // the call that registers it, and the driver
};

static void drop(struct closure *closure) {
    if (--closure->owners)
        return;
    callbacks_expected -= closure->is_expected;
    if (closure->holds_object)
        object_let_go(closure->object);
    object_unpin(closure->object);
    object_unpin(closure->linked);
    command_unpin(closure->command);
    arena_free(closure->link_options);
    recipes_free(closure->link_recipes);
    arena_free(closure);
}

// What a callback has been given, for the part of it that is clsan's.
struct news {
    struct closure *closure;
    void (*learn)(const struct news *news);
    cl_int status;
    cl_program program;
    const char *message;
};

static void learn_and_retire(void *data) {
    const struct news *news = data;
    if (news->learn)
        news->learn(news);
    // What the host now knows to be complete must be put away before the callback acts on it.
    retire_settled_commands();
}

static struct whereabouts enter_program(struct news news) {
    struct whereabouts before = whereabouts;
    lock();
    with_ample_stack(learn_and_retire, &news);
    unlock();
    whereabouts = (struct whereabouts){.in_callback = true};
    return before;
}

static void leave_program(struct closure *closure, struct whereabouts before) {
    lock();
    struct object *held = closure->holds_object ? closure->object : NULL,
                  *context = object_pin(held ? held->context : NULL);
    bool was_alive = context && !context->destroyed;
    drop(closure);
    if (was_alive && context->destroyed)
        footprint_leave_context(context);
    object_unpin(context);
    unlock();
    whereabouts = before;
}

static void learn_of_event(const struct news *news) {
    event_status_learnt(news->closure->object, news->status);
}

static void on_event(cl_event event, cl_int status, void *data) {
    struct closure *closure = data;
    struct whereabouts before = enter_program((struct news){closure, learn_of_event, .status = status});
    ((event_callback)closure->function)(event, status, closure->user_data);
    leave_program(closure, before);
}

static void learn_of_memory(const struct news *news) {
    struct object *memory = news->closure->object;
    if (memory && memory->memory.root == memory) {
        memory_await_commands(memory);
        memory_lose_backing(memory, NULL);
    }
}

static void on_memory_destroyed(cl_mem memory, void *data) {
    struct closure *closure = data;
    struct whereabouts before = enter_program((struct news){closure, .learn = learn_of_memory});
    ((memory_callback)closure->function)(memory, closure->user_data);
    leave_program(closure, before);
}

static void learn_of_context(const struct news *news) {
    context_await(news->closure->object);
}

static void on_context_destroyed(cl_context context, void *data) {
    struct closure *closure = data;
    struct whereabouts before = enter_program((struct news){closure, .learn = learn_of_context});
    ((context_callback)closure->function)(context, closure->user_data);
    leave_program(closure, before);
}

static void on_program_released(cl_program program, void *data) {
    struct closure *closure = data;
    struct whereabouts before = enter_program((struct news){.closure = closure});
    ((program_callback)closure->function)(program, closure->user_data);
    leave_program(closure, before);
}

static void learn_of_free(const struct news *news) {
    if (news->closure->command)
        command_await_predecessors(news->closure->command);
}

static void on_svm_free(cl_command_queue queue, cl_uint count, void *pointers[], void *data) {
    struct closure *closure = data;
    struct whereabouts before = enter_program((struct news){closure, .learn = learn_of_free});
    ((svm_free_callback)closure->function)(queue, count, pointers, closure->user_data);
    leave_program(closure, before);
}

static struct object *linked_program(struct closure *closure, cl_program handle) {
    if (!closure->linked && handle)
        closure->linked = object_pin(
            program_linked(handle, closure->object, closure->site, closure->link_options, &closure->link_recipes));
    return closure->linked;
}

static void learn_of_build(const struct news *news) {
    struct closure *closure = news->closure;
    struct object *program =
        closure->registrar == FN_clLinkProgram ? linked_program(closure, news->program) : closure->object;
    closure->has_run = true;
    if (program)
        check_finished_build(closure->registrar, program, closure->site, CL_SUCCESS);
}

static void on_built(cl_program handle, void *data) {
    struct closure *closure = data;
    struct whereabouts before = enter_program((struct news){closure, learn_of_build, .program = handle});
    if (closure->function)
        ((program_callback)closure->function)(handle, closure->user_data);
    leave_program(closure, before);
}

static void learn_of_message(const struct news *news) {
    check_driver_message(news->message, news->closure->site);
}

// The driver may call this at any time, so its closure is kept for good.
static void on_context_message(const char *message, const void *details, size_t size, void *data) {
    struct closure *closure = data;
    lock();
    bool is_for_clsan = message_is_about_own_work();
    unlock();
    if (is_for_clsan)
        return;
    struct whereabouts before = enter_program((struct news){closure, learn_of_message, .message = message});
    if (closure->function)
        ((context_notify)closure->function)(message, details, size, closure->user_data);
    whereabouts = before;
}

static void *trampoline_for(enum function function) {
    switch (function) {
    case FN_clCreateContext:
    case FN_clCreateContextFromType:
        return on_context_message;
    case FN_clSetEventCallback:
        return on_event;
    case FN_clSetMemObjectDestructorCallback:
        return on_memory_destroyed;
    case FN_clSetContextDestructorCallback:
        return on_context_destroyed;
    case FN_clSetProgramReleaseCallback:
        return on_program_released;
    case FN_clEnqueueSVMFree:
        return on_svm_free;
    case FN_clBuildProgram:
    case FN_clCompileProgram:
    case FN_clLinkProgram:
        return on_built;
    default:
        return NULL;
    }
}

// A context's messages come no other way. On some drivers, nor does the log of a link that fails.
static bool needs_callback_anyway(const struct call *call) {
    return call->row->result_kinds == KIND(CONTEXT) ||
           (call->function == FN_clLinkProgram && quirks_of(call->objects[0])->logs_links_by_callback);
}

// No driver says when a context's last message has come, so these last, and contexts share them.
static struct closure *closure_for_messages(const struct call *call, void *function, void *user_data) {
    static struct table closures;
    uint64_t key = hash_mix(hash_pair((uintptr_t)function, (uintptr_t)user_data), (uintptr_t)call->site);
    struct closure *closure = (struct closure *)table_find(&closures, key);
    if (closure && closure->function == function && closure->user_data == user_data && closure->site == call->site)
        return closure;
    struct closure *made = arena_copy(
        &(struct closure){{.key = key}, function, user_data, call->function, call->site, .owners = 1}, sizeof *made);
    if (!closure)
        table_insert(&closures, &made->entry);
    return made;
}

static OUT_OF_LINE void wrap_callback(struct call *call) {
    void *trampoline = trampoline_for(call->function);
    if (!trampoline)
        return;
    int index = call->row->roles.callback;
    void *function = (void *)call->args.words[index], *user_data = (void *)call->args.words[index + 1];
    // user_data without a callback is a mistake that the driver has to see.
    if (!function && (user_data || !needs_callback_anyway(call)))
        return;
    call->forwarded.words[index] = (uintptr_t)trampoline;
    if (trampoline == on_context_message) {
        call->forwarded.words[index + 1] = (uintptr_t)closure_for_messages(call, function, user_data);
        return;
    }
    struct closure *closure = call->closure = arena_allocate(sizeof *closure);
    *closure = (struct closure){
        {0}, function, user_data, call->function, call->site, object_pin(call->objects[0]), .owners = 2};
    closure->holds_object = trampoline == on_event || trampoline == on_svm_free || trampoline == on_built;
    closure->is_expected = closure->holds_object || trampoline == on_memory_destroyed;
    callbacks_expected += closure->is_expected;
    if (closure->holds_object)
        object_hold(closure->object);
    if (call->command)
        closure->command = command_pin(call->command);
    if (call->function == FN_clLinkProgram && call->args.clLinkProgram.options)
        closure->link_options = arena_copy_string(call->args.clLinkProgram.options);
    closure->link_recipes = call->recipes;
    call->recipes = NULL;
    call->forwarded.words[index + 1] = (uintptr_t)closure;
}

STAGE void callbacks_before(struct call *call, const struct function_row *row) {
    if (row->roles.callback)
        wrap_callback(call);
}

STAGE void callbacks_after(struct call *call, const struct function_row *row) {
    struct closure *closure = call->closure;
    if (!row->roles.callback || !closure)
        return;
    if (row->function == FN_clLinkProgram) {
        call->created = linked_program(closure, (cl_program)call->result);
        // The callback has seen a program that the driver then took back.
        if (call->created && !call->result)
            object_release(call->created, call->site);
    }
    if (row->kind == FUNCTION_BUILD) {
        // A build that has failed at once may or may not call back later, so the closure has to stay.
        if (call->status != CL_SUCCESS && !closure->has_run && closure->holds_object) {
            closure->holds_object = false;
            object_let_go(closure->object);
        }
    } else if (call->status != CL_SUCCESS) {
        drop(closure);
    }
    drop(closure);
}
