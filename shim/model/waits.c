#include "model/waits.h"

enum { SEARCH_LIMIT = 4096 };

// A walk back through the pending commands that something waits for.
static struct search {
    uint32_t mark;
    uint64_t oldest; // commands before this one are of no interest
    bool gave_up;
    size_t count, next;
    struct command *found[SEARCH_LIMIT];
} search;

static void search_begin(uint64_t oldest) {
    search.mark++;
    search.oldest = oldest;
    search.gave_up = false;
    search.count = search.next = 0;
}

static void reach(struct command *command) {
    if (!command || command->awaited || command->visit == search.mark || command->sequence < search.oldest)
        return;
    command->visit = search.mark;
    if (search.count < SEARCH_LIMIT)
        search.found[search.count++] = command;
    else
        search.gave_up = true;
}

// `link` and all before it in its queue. One that follows all earlier commands will bring in the rest itself.
static void reach_back_from(struct link *link) {
    for (; link && !search.gave_up && ((struct command *)link)->sequence >= search.oldest; link = link->previous) {
        reach((struct command *)link);
        if (((struct command *)link)->follows_all_earlier)
            return;
    }
}

static void reach_predecessors(const struct command *command) {
    if (command->follows_all_earlier)
        reach_back_from(command->sequence ? command->link.previous : command->queue->queue.pending.last);
    for (size_t i = 0; i < command->dependency_count; i++)
        reach(command->dependencies[i]);
}

static struct command *search_next(void) {
    if (search.next == search.count)
        return NULL;
    struct command *command = search.found[search.next++];
    reach_predecessors(command);
    return command;
}

bool certainly_unordered(const struct command *earlier, struct command *later) {
    // The host decides when a gated command runs, by means that clsan cannot see.
    if (earlier->is_gated || later->is_gated || (earlier->queue == later->queue && later->follows_all_earlier))
        return false;
    search_begin(earlier->sequence);
    reach_predecessors(later);
    for (const struct command *command; (command = search_next());)
        if (command == earlier || (command->queue == earlier->queue && command->follows_all_earlier))
            return false;
    return !search.gave_up;
}

static void note_gates(struct blocker *blocker, const struct command *command) {
    for (size_t i = 0; i < command->gate_count && !blocker->user_event; i++) {
        if (command->gates[i]->event.is_user && !command->gates[i]->event.is_set) {
            blocker->user_event = command->gates[i];
            blocker->gated = command;
        }
    }
}

// Where the driver has not said, a kernel is the likeliest to be what takes the time, and of two the older one.
static bool is_likelier_running(const struct command *command, const struct command *other) {
    if (other && (command->sighted == SIGHTED_RUNNING) != (other->sighted == SIGHTED_RUNNING))
        return command->sighted == SIGHTED_RUNNING;
    if (other && !command->kernel == !other->kernel)
        return command->sequence < other->sequence;
    return !other || command->kernel;
}

const struct command *command_seen_running(void) {
    const struct command *found = NULL;
    LIST_EACH (struct object, queue, &busy_queues, queue.link) {
        LIST_EACH (struct command, command, &queue->queue.pending, link) {
            if (command->sighted == SIGHTED_RUNNING && is_likelier_running(command, found))
                found = command;
        }
    }
    return found;
}

bool command_waits_for_host(struct command *command) {
    struct blocker blocker = {0};
    search_begin(0);
    reach(command);
    for (const struct command *next; !blocker.user_event && (next = search_next());)
        note_gates(&blocker, next);
    return blocker.user_event || search.gave_up;
}

static void reach_from_wait(const struct call *call, struct blocker *blocker) {
    search_begin(0);
    if (call->command) {
        note_gates(blocker, call->command);
        reach_predecessors(call->command);
    } else if (call->queue) {
        reach_back_from(call->queue->queue.pending.last);
    }
    for (size_t i = 0; !call->command && i < call->wait_count; i++) {
        const struct object *event = object_find(call->waits[i]);
        if (!event || event->kind != OBJECT_EVENT)
            continue;
        reach(event->event.command);
        if (event->event.is_user && !event->event.is_set)
            blocker->user_event = event;
    }
}

struct blocker wait_blocker(const struct call *call) {
    struct blocker blocker = {0};
    reach_from_wait(call, &blocker);
    for (const struct command *command; (command = search_next());) {
        note_gates(&blocker, command);
        if (!command_was_seen_to_end(command) && is_likelier_running(command, blocker.likeliest))
            blocker.likeliest = command;
    }
    return blocker;
}

static bool flushes(const struct call *call, const struct object *queue) {
    for (size_t i = 0; !call->command && i < call->wait_count; i++) {
        const struct object *event = object_find(call->waits[i]);
        if (event && event->kind == OBJECT_EVENT && event->parent == queue)
            return true;
    }
    return queue == call->queue;
}

// A queue that another thread fills is that thread's to flush.
const struct command *unflushed_command_behind(const struct call *call) {
    reach_from_wait(call, &(struct blocker){0});
    for (const struct command *command; (command = search_next());)
        if (!command_is_flushed(command) && command->queue->queue.last_thread == this_thread->id &&
            !flushes(call, command->queue))
            return command;
    return NULL;
}
