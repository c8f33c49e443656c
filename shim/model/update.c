#include "model/update.h"

#include "base/arena.h"
#include "call/answer.h"
#include "model/accesses.h"
#include "model/binaries.h"
#include "model/commands.h"
#include "model/devices.h"
#include "model/enqueued_frees.h"
#include "model/host_uses.h"
#include "model/kernels.h"
#include "model/memory.h"
#include "model/programs.h"

// Root devices have no count.
static struct object *counted_object(const struct call *call) {
    struct object *object = call->objects[0];
    return object && (object->kind != OBJECT_DEVICE || object->parent) ? object : NULL;
}

STAGE bool call_is_last_release(const struct call *call, const struct function_row *row) {
    return row->kind == FUNCTION_RELEASE && counted_object(call) && call->objects[0]->references == 1;
}

static void set_user_event(const struct call *call) {
    struct object *event = call->objects[0];
    cl_int status = call->args.clSetUserEventStatus.status;
    if (!event || !event->event.is_user || status > CL_COMPLETE)
        return;
    event->event.is_set = true;
    if (status < 0 && event->context)
        event->context->as_context.has_failed_commands = true;
    frees_catch_up();
}

static STAGE void ask_for_outputs(struct call *call, const struct function_row *row) {
    if (row->roles.status_out && !call->args.words[row->roles.status_out])
        call->forwarded.words[row->roles.status_out] = (uintptr_t)&call->outputs.status;
    if (asks_for_info(row) && !call_query(call).size)
        call->forwarded.words[row->parameter_count - 1] = (uintptr_t)&call->outputs.size;
    int list = row->roles.handles_out;
    if (list && call->args.words[list] && !call->args.words[list + 1])
        call->forwarded.words[list + 1] = (uintptr_t)&call->outputs.count;
}

// A call that blocks has flushed before it returns, which another thread may be waiting for.
static STAGE void note_flushes(const struct call *call, const struct function_row *row) {
    if (call->queue && (call->blocks || row->function == FN_clFlush || row->function == FN_clReleaseCommandQueue))
        call->queue->queue.flushed = newest_command;
    for (size_t i = 0; row->function == FN_clWaitForEvents && i < call->wait_count; i++) {
        const struct object *event = object_find(call->waits[i]);
        if (event && event->kind == OBJECT_EVENT && event->event.command)
            event->event.command->queue->queue.flushed = newest_command;
    }
}

STAGE void model_before(struct call *call, const struct function_row *row) {
    note_flushes(call, row);
    switch (row->kind) {
    case FUNCTION_RELEASE:
        if (counted_object(call))
            object_release(call->objects[0], call->site);
        return;
    case FUNCTION_FREE: {
        uintptr_t pointer = (uintptr_t)call->args.clSVMFree.pointer;
        call->freed = object_pin(shared_allocation_at(pointer));
        if (row->function == FN_clMemBlockingFreeINTEL && call->freed)
            memory_await_commands(call->freed);
        return shared_allocation_freed(pointer, call->site);
    }
    case FUNCTION_ENQUEUE:
        for (const struct region *region = call->transfer.regions;
             region < call->transfer.regions + call->transfer.count; region++)
            if (region->writes && !region->memory)
                host_range_will_be_written(region->base + region->offset, region_span(region));
        break;
    case FUNCTION_SIGNAL:
        return set_user_event(call);
    case FUNCTION_BUILD:
        program_before_build(call);
        break;
    case FUNCTION_OTHER:
        if (call->kernel && sets_argument(row->function))
            call->kernel->kernel.setting_thread = this_thread->id;
        return;
    default:
        break;
    }
    ask_for_outputs(call, row);
}

static void learn_listed_handles(struct call *call) {
    int list = call->row->roles.handles_out;
    if (!list || !call->args.words[list])
        return;
    call->outputs.count = *(const cl_uint *)call->forwarded.words[list + 1];
    void *const *handles = (void *const *)call->args.words[list];
    for (size_t i = 0; i < smaller(call->outputs.count, call_count(call, list)); i++) {
        if (call->function == FN_clGetPlatformIDs)
            platform_learn(handles[i]);
        else if (call->function == FN_clGetDeviceIDs)
            device_learn(handles[i]);
        else if (!call->objects[0])
            blind_spots |= BLIND_TO_EVERYTHING;
        else if (call->function == FN_clCreateKernelsInProgram)
            kernel_created(handles[i], call->objects[0], NULL, call->site);
        else
            sub_device_created(handles[i], call->objects[0], call->site);
    }
}

static struct object *command_buffer_created(const struct call *call) {
    const __auto_type args = &call->args.clCreateCommandBufferKHR;
    struct object **queues = arena_allocate((args->num_queues + 1) * sizeof(void *));
    for (size_t i = 0; i < args->num_queues; i++)
        queues[i] = object_find(args->queues[i]);
    struct object *buffer = object_create(OBJECT_COMMAND_BUFFER, (void *)call->result,
                                          queues[0] ? queues[0]->context : NULL, NULL, call->site);
    object_hold_many(buffer, queues, args->num_queues);
    arena_free(queues);
    return buffer;
}

static STAGE struct object *create_result(struct call *call, const struct function_row *row) {
    void *handle = (void *)call->result;
    struct object *first = call->objects[0];
    switch (row->result_kinds) {
    case KIND(CONTEXT):
        return context_created(call);
    case KIND(QUEUE):
        return queue_created(call);
    case MEMORY_KINDS:
        return memory_created(call, row);
    case KIND(SAMPLER):
        return object_create(OBJECT_SAMPLER, handle, first, NULL, call->site);
    case KIND(PROGRAM):
        return program_created(call);
    case KIND(KERNEL):
        if (!first)
            return NULL;
        return call->kernel ? kernel_cloned(handle, first, call->site)
                            : kernel_created(handle, first, call->args.clCreateKernel.kernel_name, call->site);
    case KIND(EVENT): {
        struct object *event = object_create(OBJECT_EVENT, handle, first, NULL, call->site);
        event->event.is_user = row->function == FN_clCreateUserEvent;
        return event;
    }
    case KIND(COMMAND_BUFFER):
        return command_buffer_created(call);
    default:
        return shared_allocation_created(call);
    }
}

void event_status_learnt(const struct object *event, cl_int status) {
    struct command *command = event && event->kind == OBJECT_EVENT ? event->event.command : NULL;
    if (command && status <= CL_COMPLETE)
        command_await(command);
    else if (command && status == CL_RUNNING)
        command_await_predecessors(command);
}

static void await_event(const void *handle) {
    event_status_learnt(object_find(handle), CL_COMPLETE);
}

static STAGE void after_enqueue(struct call *call, const struct function_row *row) {
    struct command *command = call->command;
    cl_event *event = row->roles.event_out ? (cl_event *)call->args.words[row->roles.event_out] : NULL;
    if (event) {
        struct object *queue = command ? command->queue : NULL;
        call->created = object_create(OBJECT_EVENT, *event, queue ? queue->context : NULL, queue, call->site);
        call->created->event.command = command ? command_pin(command) : NULL;
    }
    if (!command)
        return;
    command_enqueued(command, call);
    if (call->kernel)
        kernel_launched(call->kernel);
    if (row->function == FN_clEnqueueSVMFree)
        free_was_enqueued(call);
    // A native kernel can tell the host that it has run, and OpenGL waits for what is handed back to it.
    if (row->function == FN_clEnqueueNativeKernel || row->function == FN_clEnqueueReleaseGLObjects ||
        row->function == FN_clEnqueueReleaseEGLObjectsKHR)
        blind_spots |= BLIND_TO_WAITS;
    if (call->blocks)
        command_await(command);
}

// A program can also learn that a command is complete by asking.
static STAGE void after_query(struct call *call, const struct function_row *row) {
    if (row->function == FN_clGetEventProfilingInfo) {
        await_event(call->args.clGetEventProfilingInfo.event);
    } else if (row->function == FN_clGetEventInfo) {
        struct query query = call_query(call);
        if (query.name == CL_EVENT_COMMAND_EXECUTION_STATUS && query.value)
            event_status_learnt(call->objects[0], *(cl_int *)query.value);
    } else if (row->function == FN_clGetPlatformIDs || row->function == FN_clGetDeviceIDs) {
        learn_listed_handles(call);
    } else if (row->function == FN_clGetProgramInfo && call->objects[0]) {
        binaries_saved(call);
    }
}

static void after_setting(struct call *call) {
    if (call->function == FN_clSetCommandQueueProperty && call->queue) {
        const __auto_type args = &call->args.clSetCommandQueueProperty;
        call->queue->queue.flags =
            (call->queue->queue.flags & ~args->properties) | (args->enable ? args->properties : 0);
        blind_spots |= BLIND_TO_WAITS;
    } else if (call->function == FN_clSetKernelExecInfo && call->kernel) {
        call->kernel->kernel.reaches_other_memory = true;
    } else if (call->function == FN_clSetMemObjectDestructorCallback && call->objects[0]) {
        call->objects[0]->memory.root->memory.has_destructor = true;
    } else if (call->function == FN_clSetContextDestructorCallback && call->objects[0]) {
        call->objects[0]->as_context.has_destructor = true;
    }
}

// A wait that ends in an error has still ended, and the program cannot be expected to wait again.
static void after_wait(const struct call *call) {
    if (call->queue)
        queue_await(call->queue, call->commands_before);
    for (size_t i = 0; i < call->wait_count; i++)
        await_event(call->waits[i]);
}

STAGE void model_after(struct call *call, const struct function_row *row) {
    if (call->kernel && sets_argument(row->function)) {
        call->kernel->kernel.setting_thread = 0;
        return kernel_argument_set(call);
    }
    if (row->kind == FUNCTION_WAIT && call_goes_to_driver(call))
        return after_wait(call);
    if (row->kind == FUNCTION_BUILD)
        program_after_build(call);
    // What the model has let go of already lives on.
    if (UNLIKELY(call->status != CL_SUCCESS) && call_goes_to_driver(call) &&
        (row->kind == FUNCTION_RELEASE ? !!counted_object(call) : row->kind == FUNCTION_FREE && call->freed))
        blind_spots |= BLIND_TO_OBJECTS;
    // PoCL returns a context that has no devices along with its error.
    if (call->status != CL_SUCCESS && call->result && row->result_kinds == KIND(CONTEXT))
        call->created = object_create(OBJECT_CONTEXT, (void *)call->result, NULL, NULL, call->site);
    if (UNLIKELY(call->status != CL_SUCCESS))
        return;
    switch (row->kind) {
    case FUNCTION_CREATE:
        if (row->returns_status)
            learn_listed_handles(call);
        else if (call->result)
            call->created = create_result(call, row);
        if (row->function == FN_clCreateProgramWithBinary)
            binaries_loaded(call);
        return;
    case FUNCTION_RETAIN:
        if (counted_object(call))
            call->objects[0]->references++;
        return;
    case FUNCTION_ENQUEUE:
        return after_enqueue(call, row);
    case FUNCTION_QUERY:
        return after_query(call, row);
    case FUNCTION_OTHER:
        return after_setting(call);
    default:
        return;
    }
}
