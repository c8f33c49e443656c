// Reads the replies of `clsan statics` and `clsan locals`, which tracer/symbols/variables.h describes.
#include "host/variables.h"

#include "base/arena.h"
#include "base/helper.h"
#include "base/linker.h"
#include "base/peek.h"
#include "base/text.h"
#include "base/variable_format.h"
#include "stack/unwind.h"

#include <stdlib.h>

enum { DEEPEST_FRAME = 64, NEAREST_FRAMES = 24 };

struct static_symbols {
    size_t count;
    struct variable variables[]; // in order of address, and not overlapping
};

struct local {
    uintptr_t scope_start, scope_end;
    enum base base;
    enum variable_role role;
    struct variable variable; // its start is an offset
};

struct unit_variables {
    struct unit_variables *next;
    uintptr_t *bounds; // of each range of code that the reply covers; NULL for the whole module
    size_t bound_count;
    size_t count;
    struct local locals[];
};

static size_t count_lines(const char *text) {
    size_t count = 0;
    while (text && (text = strchr(text, '\n')) && text++)
        count++;
    return count;
}

static uint64_t next_number(char **reply) {
    return strtoull(*reply, reply, 16);
}

static struct variable next_variable(char **reply) {
    struct variable variable = {.type = ""};
    variable.start = next_number(reply);
    variable.size = next_number(reply);
    variable.name = strsep(reply, "\n") + 1;
    return variable;
}

static struct static_symbols *load_symbols(const struct module *module) {
    char *reply = helper_run((const char *[]){"clsan", "statics", module->path->text, module->build_id->text, NULL});
    size_t count = count_lines(reply);
    struct static_symbols *symbols = arena_allocate(sizeof *symbols + count * sizeof(struct variable));
    while (symbols->count < count)
        symbols->variables[symbols->count++] = next_variable(&reply);
    return symbols;
}

static int compare_with_variable(const void *key, const void *element) {
    const struct variable *variable = element;
    uintptr_t address = *(const uintptr_t *)key;
    return address < variable->start ? -1 : address - variable->start >= variable->size;
}

bool static_variable_at(struct module *module, uintptr_t address, struct variable *variable) {
    // Two threads may load them at once. Names are pointed to, so both copies have to stay.
    if (!module->symbols)
        module->symbols = load_symbols(module);
    address -= module->bias;
    const struct variable *found =
        bsearch(&address, module->symbols->variables, module->symbols->count, sizeof *found, compare_with_variable);
    if (found) {
        *variable = *found;
        variable->start += module->bias;
    }
    return found;
}

static struct unit_variables *load_unit(const struct module *module, uintptr_t instruction) {
    LOCAL_TEXT(position, 24);
    text_add(&position, "0x%lx", instruction);
    char *reply = helper_run(
        (const char *[]){"clsan", "locals", module->path->text, module->build_id->text, position.data, NULL});
    size_t lines = count_lines(reply);
    struct unit_variables *unit = arena_allocate(sizeof *unit + lines * sizeof(struct local));
    if (lines)
        unit->bounds = arena_allocate((strcspn(reply, "\n") / 2 + 1) * sizeof *unit->bounds);
    while (lines && *reply != '\n')
        unit->bounds[unit->bound_count++] = next_number(&reply);
    const char **types = arena_allocate(lines * sizeof *types);
    for (; unit->count + 1 < lines; unit->count++) {
        struct local *local = &unit->locals[unit->count];
        local->scope_start = next_number(&reply);
        local->scope_end = next_number(&reply);
        local->base = next_number(&reply);
        local->role = next_number(&reply);
        size_t number = next_number(&reply) % lines;
        const char *type = strsep(&reply, "\t") + 1;
        types[number] = types[number] ? types[number] : type;
        local->variable = next_variable(&reply);
        local->variable.type = types[number];
    }
    arena_free(types);
    return unit;
}

static bool covers(const struct unit_variables *unit, uintptr_t instruction) {
    for (size_t i = 0; i + 1 < unit->bound_count; i += 2)
        if (instruction >= unit->bounds[i] && instruction < unit->bounds[i + 1])
            return true;
    return !unit->bounds;
}

static const struct unit_variables *unit_at(struct module *module, uintptr_t instruction) {
    struct unit_variables *unit = module->units;
    while (unit && !covers(unit, instruction))
        unit = unit->next;
    if (!unit) {
        unit = load_unit(module, instruction);
        unit->next = module->units;
        module->units = unit;
    }
    return unit;
}

static bool locate(const struct local *local, const struct module *module, const struct unwound_frame *frame,
                   struct variable *variable) {
    uintptr_t instruction = frame->instruction - module->bias;
    if (instruction < local->scope_start || instruction >= local->scope_end)
        return false;
    *variable = local->variable;
    variable->start += local->base == BASE_MODULE          ? module->bias
                       : local->base == BASE_FRAME_POINTER ? frame->frame_pointer
                                                           : frame[1].stack_pointer;
    return true;
}

// A compiler may let a variable share its slot with a larger temporary. Then only the next variable is a sure limit.
static void narrow_to_variable(const struct unwound_frame *frame, uintptr_t address, struct stack_object *object) {
    struct module *module = module_at(frame->instruction);
    if (!module)
        return;
    uintptr_t holder_end = 0;
    const struct unit_variables *unit = unit_at(module, frame->instruction - module->bias);
    bool has_own_slot = false;
    for (const struct local *local = unit->locals; local < unit->locals + unit->count; local++) {
        struct variable variable;
        if (local->role == VARIABLE_POINTER || local->base == BASE_MODULE || !locate(local, module, frame, &variable))
            continue;
        if (variable.start > address) {
            object->limit = smaller(object->limit, variable.start);
        } else if (variable.start + variable.size > larger(address, holder_end)) {
            object->variable = variable;
            holder_end = variable.start + variable.size;
            has_own_slot = local->role == VARIABLE_IN_OWN_SLOT;
        }
    }
    object->limit = has_own_slot ? holder_end : larger(object->limit, holder_end);
}

bool stack_object_at(uintptr_t address, struct stack_object *object) {
    struct unwound_frame frames[DEEPEST_FRAME];
    size_t count = unwind_frames_past(address, frames, COUNT_OF(frames));
    for (size_t i = 0; i + 1 < count; i++) {
        uintptr_t start = frames[i].stack_pointer, end = frames[i + 1].stack_pointer;
        if (thread_stack.left_at && !stack_holds(start) && linker_is_clsan((void *)frames[i].instruction))
            continue;
        // Code without unwind tables, or a switch of stacks, makes the rest a guess.
        if (end <= start || end > thread_stack.high || !unwind_has_tables(frames[i].instruction))
            return false;
        if (address >= start && address < end) {
            *object = (struct stack_object){.limit = end};
            narrow_to_variable(&frames[i], address, object);
            return true;
        }
    }
    return false;
}

// A pointer may never have been set, which a memory checker would object to if it were read in place.
static void search_frame(struct module *module, const struct unwound_frame *frame, uintptr_t address,
                         variable_taker *take, void *data) {
    const struct unit_variables *unit = unit_at(module, frame->instruction - module->bias);
    for (const struct local *local = unit->locals; local < unit->locals + unit->count; local++) {
        struct variable variable;
        uintptr_t value;
        bool points = local->role == VARIABLE_POINTER;
        if (*local->variable.type && locate(local, module, frame, &variable) &&
            (points ? peek(&value, (void *)variable.start, sizeof value) && value == address
                    : address - variable.start < variable.size))
            take(data, &variable, points);
    }
}

// It keeps to the module that has called, since the system's have debug information that is large and of no use.
void variables_at(uintptr_t address, const void *caller, variable_taker *take, void *data) {
    struct module *module = module_at((uintptr_t)caller);
    if (!module || !unit_at(module, (uintptr_t)caller - 1 - module->bias)->count)
        return;
    struct unwound_frame frames[NEAREST_FRAMES];
    size_t count = unwind_frames(NULL, frames, COUNT_OF(frames));
    for (size_t i = 0; i + 1 < count; i++)
        if (stack_holds(frames[i].stack_pointer) && module_at(frames[i].instruction) == module)
            search_frame(module, &frames[i], address, take, data);
}
