// Two commands that touch the same bytes, one of them writing, with nothing to order them.
#include "checks/subjects.h"

#include "model/accesses.h"
#include "model/kernels.h"
#include "model/waits.h"

// Bytes of a root that a command certainly touches: all of them, or else at least one.
struct footprint {
    uint64_t start, end;
    bool is_solid, is_sure;
};

// The first is sure to be among them.
static uint64_t items_below_bound(const struct command *launch) {
    int64_t bound;
    if (!launch->signature->bound || !launch_integer(launch, launch->signature->bound - 1, &bound))
        return 1;
    return smaller(launch->work.global[0], (uint64_t)larger(bound - (int64_t)launch->work.offset[0], 0));
}

static struct footprint footprint_of(const struct access *access, bool of_writes) {
    const struct command *command = access->command;
    if (access->argument == NOT_AN_ARGUMENT)
        return of_writes && !access->writes ? (struct footprint){0}
                                            : (struct footprint){access->start, access->end, true, true};
    struct parameter_facts use = parameter_facts(command->kernel, access->argument);
    enum touch touch = of_writes ? use.writes : larger(use.reads, use.writes);
    size_t element = command->signature->parameters[access->argument].size;
    if (touch == TOUCH_NOT_SHOWN || work_is_empty(&command->work))
        return (struct footprint){0};
    if (touch == TOUCH_SOMEWHERE || !element)
        return (struct footprint){access->start, access->end, false, false};
    uint64_t start = saturating_add(access->start, saturating_multiply(command->work.offset[0], element));
    uint64_t items = touch == TOUCH_EVERY_ITEM ? command->work.global[0] : items_below_bound(command);
    return (struct footprint){start, smaller(saturating_add(start, saturating_multiply(items, element)), access->end),
                              true, touch == TOUCH_EVERY_ITEM};
}

static bool covers(struct footprint outer, struct footprint inner) {
    return outer.is_solid && outer.start <= inner.start && outer.end >= inner.end;
}

static bool collide(struct footprint a, struct footprint b, struct footprint *shared) {
    *shared = (struct footprint){larger(a.start, b.start), smaller(a.end, b.end), a.is_solid && b.is_solid,
                                 a.is_sure && b.is_sure};
    return shared->start < shared->end && (shared->is_solid || covers(a, b) || covers(b, a));
}

// Whether a number that the launch was given marks an edge of the bytes, as if the two had shared out the buffer.
static bool is_told_of_edge(const struct access *launch, const struct access *read, size_t element) {
    const uint64_t edges[] = {read->start - launch->start, read->end - launch->start};
    for (size_t i = 0; i < launch->command->signature->count; i++) {
        int64_t number;
        for (size_t side = 0; side < COUNT_OF(edges) && launch_integer(launch->command, i, &number); side++)
            if (edges[side] && edges[side] < launch->end - launch->start &&
                (edges[side] == (uint64_t)number || edges[side] == number * element))
                return true;
    }
    return launch->command->work.offset[0] || launch->command->work.offset[1] || launch->command->work.offset[2];
}

// For a read of the host's, where the source does not show which bytes the kernel stores to.
static enum rule rule_for_read_beside(const struct access *launch, const struct access *read,
                                      const struct object *root) {
    enum { A_RESULT = 64 };
    const struct command *command = launch->command;
    const struct kernel_parameter *parameter = &command->signature->parameters[launch->argument];
    size_t element = larger(parameter->facts.size, 1);
    bool is_shown = parameter->facts.writes == TOUCH_EVERY_ITEM ||
                    (parameter->facts.writes == TOUCH_FIRST_ITEM && command->signature->bound);
    if (!parameter_may_write(parameter) || work_is_empty(&command->work) || is_shown ||
        (!command->signature->has_facts && !(root->memory.flags & CL_MEM_WRITE_ONLY)))
        return RULES;
    if (read->start <= launch->start && read->end >= launch->end)
        return RULE_UNORDERED_KERNEL;
    bool is_likely =
        read->end - read->start <= A_RESULT || (parameter->facts.writes == TOUCH_SOMEWHERE &&
                                                work_items(&command->work) >= (launch->end - launch->start) / element);
    return is_likely && !is_told_of_edge(launch, read, element) ? RULE_UNORDERED_KERNEL : RULE_UNORDERED_READ;
}

static void check_pair(struct call *call, const struct object *memory, const struct access *earlier,
                       const struct access *later) {
    struct footprint shared;
    bool earlier_writes = collide(footprint_of(earlier, true), footprint_of(later, false), &shared);
    enum rule rule = earlier_writes || collide(footprint_of(earlier, false), footprint_of(later, true), &shared)
                         ? shared.is_sure ? RULE_UNORDERED_COMMANDS : RULE_UNORDERED_KERNEL
                         : RULES;
    if (rule == RULES && earlier->command->kernel && !later->command->kernel && !later->writes) {
        rule = rule_for_read_beside(earlier, later, memory);
        shared =
            (struct footprint){larger(earlier->start, later->start), smaller(earlier->end, later->end), false, false};
        earlier_writes = true;
    }
    if (rule == RULES || !certainly_unordered(earlier->command, later->command))
        return;
    struct finding *finding = call_finding(call, rule, "%s %s %s, which %s %s, with nothing to order the two",
                                           command_name(later->command).text, earlier_writes ? "uses" : "writes",
                                           object_name(memory).text, command_name(earlier->command).text,
                                           rule == RULE_UNORDERED_READ ? "may write"
                                           : earlier_writes            ? "writes"
                                                                       : "uses");
    finding_note_command(finding, "other", earlier->command);
    finding_note_object(finding, memory);
    finding_note(finding, "bytes", "%s%lu to %lu", shared.is_solid ? "" : "some of ", shared.start, shared.end - 1);
    finding_note(finding, "help", "put the first command's event in this one's wait list, or wait for it on the host%s",
                 earlier->command->queue == later->command->queue ? "; this queue is out of order" : "");
    finding_close(finding);
}

static void check_access(struct call *call, const struct object *memory, struct access later) {
    const struct object *root = memory->memory.root;
    if (!root->memory.accesses || !memory_shares_coordinates(memory) ||
        root->memory.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
        return;
    later.start += memory->memory.root_offset;
    later.end += memory->memory.root_offset;
    for (const struct access *earlier = root->memory.accesses; earlier < root->memory.accesses + REMEMBERED_ACCESSES;
         earlier++) {
        const struct command *command = earlier->command;
        if (command && !command->awaited && (earlier->writes || later.writes) && earlier->start < later.end &&
            later.start < earlier->end &&
            !(command->queue == later.command->queue && later.command->follows_all_earlier))
            check_pair(call, root, earlier, &later);
    }
}

void check_ordering(struct call *call) {
    struct command *command = call->command;
    // The usual case, one in-order queue, has nothing to find.
    if (!command || blind_spots & BLIND_TO_WAITS || !busy_queues.count ||
        (busy_queues.count == 1 && command->queue->queue.pending.count && command->follows_all_earlier))
        return;
    for (size_t i = 0; i < call->transfer.count; i++) {
        const struct region *region = &call->transfer.regions[i];
        if (region->memory)
            check_access(call, region->memory,
                         (struct access){command, region->offset, region->offset + region_solid_bytes(region),
                                         NOT_AN_ARGUMENT, region->writes});
    }
    for (size_t i = 0; call->kernel && i < command->signature->count; i++) {
        const struct object *object = call->kernel->kernel.arguments[i].object;
        if (object && object_is_memory(object))
            check_access(call, object, argument_access(command, &call->kernel->kernel, i));
    }
}
