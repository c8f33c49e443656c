// Notes on what is plainly slow. Each site's habits are counted as the program runs, and judged at its exit.
#include "describe/notes.h"
#include "model/kernels.h"
#include "tools/tool.h"

enum { MANY_ITEMS = 4096, MANY_TIMES = 100, SMALL_READ = 4096, TIGHT_NS = 2000000, HIGH_PILE = 1000, REBUILDS = 3 };

enum habit_kind { HABIT_READ, HABIT_BUFFER, HABIT_BUILD, HABIT_PILE };

struct habit {
    struct table_entry entry;
    enum habit_kind kind;
    struct site *site;
    uint64_t count, amount, spent_ns, first_ns, last_ns;
};

static struct table habits;

static struct habit *count_habit(const struct call *call, enum habit_kind kind, uint64_t subject) {
    uint64_t key = hash_pair(subject, kind);
    struct habit *habit = (struct habit *)table_find(&habits, key);
    if (UNLIKELY(!habit)) {
        habit =
            arena_copy(&(struct habit){.entry.key = key, .kind = kind, .site = call->site, .first_ns = call->start_ns},
                       sizeof *habit);
        table_insert(&habits, &habit->entry);
    }
    habit->count++;
    habit->spent_ns += call->end_ns - call->start_ns;
    habit->last_ns = call->end_ns;
    return habit;
}

static COLD void note_groups_of_one(const struct call *call) {
    struct finding *finding = finding_open(RULE_GROUPS_OF_ONE, call->site, call->command->signature->name->id,
                                           "kernel %s runs %lu work-items with a local size of 1",
                                           call_kernel_name(call), work_items(&call->command->work));
    finding_note(
        finding, "help",
        "a work-group of one leaves most of a device's lanes idle; pass NULL for the local size, or a multiple of 64");
    finding_close(finding);
}

static void count_read(const struct call *call) {
    if (call->transfer.bytes <= SMALL_READ)
        count_habit(call, HABIT_READ, call->site->id)->amount = call->transfer.bytes;
    uint64_t pile = call->queue->queue.pending.count;
    if (UNLIKELY(pile >= HIGH_PILE)) {
        struct habit *habit = count_habit(call, HABIT_PILE, call->site->id);
        habit->amount = larger(habit->amount, pile);
    }
}

static void count_build(const struct call *call) {
    const struct object *program = call->objects[0];
    if (!program || !program->program.source)
        return;
    uint64_t subject =
        hash_string(hash_string(0, program->program.source), program->program.options ? program->program.options : "");
    const __auto_type args = &call->args.clBuildProgram;
    count_habit(call, HABIT_BUILD,
                args->devices ? hash_bytes(subject, args->devices, args->num_devices * sizeof(cl_device_id)) : subject)
        ->site = call->site;
}

// Only those that are released again: others may all be needed.
static void count_release(const struct call *call) {
    const struct object *buffer = call->objects[0];
    if (!buffer || buffer->references || buffer->kind != OBJECT_BUFFER || buffer->parent || !buffer->created ||
        buffer->memory.flags & CL_MEM_USE_HOST_PTR)
        return;
    struct habit *habit = count_habit(call, HABIT_BUFFER, buffer->created->id);
    habit->site = buffer->created;
    if (habit->amount != buffer->memory.size)
        habit->count = 1;
    habit->amount = buffer->memory.size;
}

STAGE void *pace_prepare(struct call *call, const struct function_row *row) {
    (void)call, (void)row;
    return NULL;
}

STAGE void pace_commit(struct call *call, const struct function_row *row, void *state) {
    (void)state;
    const struct command *command = call_command(call, row);
    if (command && call->kernel) {
        const struct work *work = &command->work;
        if (UNLIKELY(work->has_local && (work->local[0] | work->local[1] | work->local[2]) == 1) &&
            work_items(work) >= MANY_ITEMS)
            note_groups_of_one(call);
    } else if (command && call->blocks &&
               (row->function == FN_clEnqueueReadBuffer || row->function == FN_clEnqueueMapBuffer)) {
        count_read(call);
    } else if (row->function == FN_clBuildProgram) {
        count_build(call);
    } else if (row->function == FN_clReleaseMemObject) {
        count_release(call);
    }
}

static void judge(const struct habit *habit) {
    struct finding *finding = NULL;
    double spent_ms = (double)habit->spent_ns / 1e6;
    // One line may be reached by many stacks. That of Python is further out.
    const struct site *site = habit->site;
    bool is_native = site->frame_count && !site->frames[site->frame_count - 1].is_python && habit->kind != HABIT_BUILD;
    uint64_t subject = is_native ? site->frames[0].position : habit->entry.key;
    if (habit->kind == HABIT_READ && habit->count >= MANY_TIMES &&
        (habit->last_ns - habit->first_ns) / habit->count < TIGHT_NS) {
        finding =
            finding_open(RULE_BLOCKING_LOOP, habit->site, subject,
                         "a blocking read of %lu bytes is made %lu times in a tight loop, and takes %.1f ms in all",
                         habit->amount, habit->count, spent_ms);
        finding_note(finding, "help",
                     "each is a round trip that leaves the device idle; read once after the loop, or less often");
    } else if (habit->kind == HABIT_BUFFER && habit->count >= MANY_TIMES / 2) {
        finding =
            finding_open(RULE_BUFFER_CHURN, habit->site, subject,
                         "a buffer of %lu bytes is created and released again %lu times", habit->amount, habit->count);
        finding_note(finding, "help", "create it once before the loop, and reuse it");
    } else if (habit->kind == HABIT_BUILD && habit->count >= REBUILDS) {
        finding =
            finding_open(RULE_REPEATED_BUILD, habit->site, subject,
                         "the same source is built again with the same options: %lu times, which take %.1f ms in all",
                         habit->count, spent_ms);
        finding_note(finding, "help", "build it once, and keep the program or its kernels");
    } else if (habit->kind == HABIT_PILE) {
        finding = finding_open(
            RULE_PILED_LAUNCHES, habit->site, subject,
            "a blocking read waits behind %lu or more commands that have piled up in its queue, for %.1f ms in all",
            habit->amount, spent_ms);
        finding_note(
            finding, "help",
            "the time is theirs, and mostly the driver's cost of starting each; make fewer and larger launches");
    }
    finding_close(finding);
}

STAGE void pace_settled(enum moment moment, struct command *retired) {
    (void)retired;
    if (moment == MOMENT_FAREWELL)
        for (const struct table_entry *entry = NULL; (entry = table_next(&habits, entry));)
            judge((const struct habit *)entry);
}

void pace_after_fork(void) {
    habits = (struct table){0};
}

WITHOUT_ROLLBACK(pace)
