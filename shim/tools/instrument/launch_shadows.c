// The shadows that one launch is given.
#include "tools/instrument/shadows.h"

#define ID_LIMIT (UINT64_C(1) << ID_BITS)

// A context's launches take their ids in turn, so that cells have to be cleared only when the ids start again.
struct ids {
    struct attachment attachment;
    uint32_t used, era;
};

static const struct attachment_kind ids_kind = {sizeof(struct ids)};

size_t writer_of(const struct kernel *kernel, const char *passings, size_t index) {
    for (size_t i = 0; argument_root(kernel, index) && passings[i]; i++)
        if (passings[i] == PASSING_WRITTEN && argument_root(kernel, i) == argument_root(kernel, index))
            return i;
    return SIZE_MAX;
}

uint64_t local_room_of(const struct kernel *kernel, const struct checked_kernel *checked) {
    uint64_t room = checked->local_room;
    for (size_t i = 0; checked->passings[i]; i++)
        room += checked->passings[i] == PASSING_LOCAL ? round_up(kernel->arguments[i].size, LOCAL_ROOM) : 0;
    return room;
}

// Where the driver chooses the groups, each work-item may be one.
static uint64_t most_groups(const struct work *work) {
    uint64_t groups = 1;
    for (size_t i = 0; i < COUNT_OF(work->global); i++)
        groups =
            saturating_multiply(groups, work->has_local ? (work->global[i] - 1) / work->local[i] + 1 : work->global[i]);
    return groups;
}

static uint64_t ids_needed(const struct work *work) {
    uint64_t per_group = work->has_local ? 1 : 2;
    while (work->has_local && per_group < work->local[0] * work->local[1] * work->local[2])
        per_group *= 2;
    return smaller(saturating_multiply(most_groups(work), per_group), ID_LIMIT - 1);
}

// Returns their era. No id is 0, which is a cleared cell's.
static uint32_t take_ids(struct object *context, struct launch_shadows *shadows) {
    struct ids *ids = attachment_for(context, &ids_kind);
    if (!ids->era || ids->used + shadows->id_count >= ID_LIMIT) {
        ids->era++;
        ids->used = 0;
    }
    shadows->first_id = ids->used + 1;
    ids->used += shadows->id_count;
    return ids->era;
}

static size_t cells_size(const struct object *root) {
    return round_up(root->memory.size, sizeof(uint32_t)) * CELL_BYTES;
}

static bool are_cleared_for(const struct shadow_buffer *cells, const struct command *launch, uint32_t era) {
    const struct command *first = cells->cleared_for;
    return first && cells->era == era &&
           (first == launch || command_is_surely_over(first) ||
            (first->queue == launch->queue && launch->follows_all_earlier));
}

static struct shadow_buffer *cleared_cells(struct call *launch, struct object *root, uint32_t era) {
    struct shadow_buffer *cells = shadow_buffer_in(&shadow_of(root)->cells, root, cells_size(root), -1);
    if (!cells || are_cleared_for(cells, launch->command, era))
        return cells;
    if (!zero_ahead(launch, cells, 0, cells->size))
        return shadow_buffer_let_go(cells), NULL;
    command_unpin(cells->cleared_for);
    cells->cleared_for = command_pin(launch->command);
    cells->era = era;
    return cells;
}

static struct shadow_buffer *scratch_for(struct call *launch, struct shadow_buffer **slot, uint64_t size) {
    return launch->command->follows_all_earlier ? shadow_buffer_in(slot, launch->queue, size, -1)
                                                : shadow_buffer_new(launch->queue->context, size, -1);
}

static bool take_scratch(struct call *launch, const struct checked_program *checked,
                         const struct checked_kernel *kernel, struct launch_shadows *shadows, bool is_for_trial) {
    struct object *context = checked->program->context;
    struct scratch *scratch = scratch_of(launch->queue);
    uint64_t groups = most_groups(&launch->command->work);
    if (checked->variant == VARIANT_SPILLED) {
        uint64_t size = saturating_multiply(groups, (uint64_t)shadows->local_room * (CELL_BYTES + MARK_BYTES));
        shadows->spill =
            is_for_trial ? shadow_buffer_new(context, size, -1) : scratch_for(launch, &scratch->spill, size);
        if (!shadows->spill)
            return false;
    }
    if (!(kernel->traits & KERNEL_HANDS_OVER))
        return true;
    uint64_t size = round_up(sizeof(cl_uint) * (HANDOVER_WORDS_PER_ID * (uint64_t)shadows->id_count +
                                                HANDOVER_WORDS_PER_GROUP * smaller(groups, shadows->id_count)),
                             REPORT_ALIGNMENT);
    shadows->handovers =
        is_for_trial ? shadow_buffer_new(context, size, 0) : scratch_for(launch, &scratch->handovers, size);
    return shadows->handovers && (is_for_trial || zero_ahead(launch, shadows->handovers, 0, size));
}

// A buffer that is all set needs marks only if something unset can be copied into it.
static bool may_copy_unset(const struct kernel *kernel, const struct checked_kernel *checked) {
    bool has_source = local_room_of(kernel, checked);
    for (size_t i = 0; checked->passings[i]; i++)
        has_source |= argument_root(kernel, i) && may_be_unset(argument_root(kernel, i));
    return has_source && checked->traits & KERNEL_COPIES;
}

static bool is_pointer(enum passing passing) {
    return passing == PASSING_READ || passing == PASSING_WRITTEN;
}

// The kernel cannot tell where in such an argument it is, or what a lost pointer leads into.
static bool hides_stores(const struct kernel *kernel, const struct checked_kernel *checked, size_t index) {
    return checked->passings[index] == PASSING_IMAGE ||
           (checked->passings[index] == PASSING_WRITTEN &&
            (checked->traits & KERNEL_FINDS_POINTERS ||
             argument_extent(kernel, &kernel->arguments[index]) == UNKNOWN_SIZE));
}

static bool take_shadows_of(size_t index, struct call *launch, const struct checked_kernel *checked,
                            struct launch_shadows *shadows, uint32_t era) {
    const struct kernel *kernel = &launch->kernel->kernel;
    struct object *root = argument_root(kernel, index);
    struct argument_shadows *own = &shadows->of[index];
    size_t writer = writer_of(kernel, checked->passings, index);
    own->offset = kernel->arguments[index].object->memory.root_offset;
    if (writer < index) {
        own->cells = shadow_buffer_hold(shadows->of[writer].cells);
        own->marks = shadow_buffer_hold(shadows->of[writer].marks);
        return true;
    }
    if (writer != SIZE_MAX &&
        !(own->cells = era ? cleared_cells(launch, root, era) : shadow_buffer_new(root->context, cells_size(root), 0)))
        return false;
    if (!era)
        return writer == SIZE_MAX || !(checked->traits & KERNEL_COPIES) ||
               (own->marks = shadow_buffer_new(root->context, root->memory.size, 0));
    bool wants_marks = may_be_unset(root) || (writer != SIZE_MAX && shadow_of(root)->is_followed &&
                                              !(blind_spots & BLIND_TO_CONTENTS) && may_copy_unset(kernel, checked));
    return !wants_marks || (own->marks = marks_of(root));
}

struct launch_shadows *launch_shadows_for(struct call *launch, const struct checked_program *checked,
                                          const struct checked_kernel *kernel, bool is_for_trial) {
    const struct kernel *given = &launch->kernel->kernel;
    size_t count = strlen(kernel->passings);
    struct launch_shadows *shadows = arena_allocate(sizeof *shadows + count * sizeof *shadows->of);
    *shadows = (struct launch_shadows){.first_id = 1,
                                       .id_count = ids_needed(&launch->command->work),
                                       .local_room = local_room_of(given, kernel),
                                       .count = count};
    uint32_t era = is_for_trial ? 0 : take_ids(checked->program->context, shadows);
    bool has_all = take_scratch(launch, checked, kernel, shadows, is_for_trial);
    for (size_t i = 0; has_all && i < count; i++)
        if (argument_root(given, i) && is_pointer(kernel->passings[i]) &&
            argument_extent(given, &given->arguments[i]) != UNKNOWN_SIZE)
            has_all = take_shadows_of(i, launch, kernel, shadows, era);
    if (has_all)
        return shadows;
    launch_shadows_let_go(shadows);
    return NULL;
}

void launch_shadows_let_go(struct launch_shadows *shadows) {
    if (!shadows)
        return;
    for (size_t i = 0; i < shadows->count; i++) {
        shadow_buffer_let_go(shadows->of[i].cells);
        shadow_buffer_let_go(shadows->of[i].marks);
    }
    shadow_buffer_let_go(shadows->spill);
    shadow_buffer_let_go(shadows->handovers);
    arena_free(shadows);
}

void shadows_note_launch(const struct call *launch, const struct checked_kernel *checked) {
    const struct kernel *kernel = &launch->kernel->kernel;
    bool reaches_others = kernel->reaches_other_memory || (checked && checked->traits & KERNEL_FINDS_POINTERS);
    for (size_t i = 0; i < kernel->signature->count; i++) {
        const struct kernel_parameter *parameter = &kernel->signature->parameters[i];
        struct object *root = argument_root(kernel, i);
        reaches_others |= !checked && parameter->facts.uses & USE_HOLDS_POINTERS;
        if (!root || (checked ? checked->passings[i] == PASSING_READ || checked->passings[i] == PASSING_VALUE
                              : !parameter_may_write(parameter)))
            continue;
        shadow_note_writer(shadow_of(root), launch->command);
        const char *padding;
        shadow_of(root)->element = larger(parameter->facts.size, checked ? padding_of(checked, i, &padding) : 0);
        if (!checked || hides_stores(kernel, checked, i))
            shadow_forget(root);
    }
    if (reaches_others)
        shadows_forget_shared_allocations(launch->kernel->context);
}
