#include "stack/site.h"

#include "base/arena.h"
#include "base/linker.h"
#include "stack/known_stacks.h"
#include "stack/modules.h"
#include "stack/python.h"
#include "stack/unwind.h"

enum { CRASH_DEPTH = 64, PYTHON_DEPTH = 16 };

static struct table sites;

struct site *site_with_key(uint64_t key) {
    return (struct site *)table_find(&sites, key);
}

static struct frame native_frame(uintptr_t instruction) {
    const struct module *module = module_at(instruction);
    if (!module)
        return (struct frame){intern(""), intern(""), instruction, false};
    return (struct frame){module->path, module->build_id, instruction - module->bias, false};
}

// Python's frames take the place of the interpreter's own and of all that lies beyond them.
static struct site *new_site(const uintptr_t *native, size_t native_count, const struct python_frame *python,
                             size_t python_count) {
    struct site *site = arena_allocate(sizeof *site + (native_count + python_count) * sizeof(struct frame));
    for (size_t i = 0; i < native_count && !(python_count && i && python_is_interpreter(native[i])); i++)
        if (!linker_is_clsan((void *)native[i]))
            site->frames[site->frame_count++] = native_frame(native[i]);
    for (size_t i = 0; i < python_count; i++) {
        struct python_position at = python_position(&python[i]);
        site->frames[site->frame_count++] = (struct frame){at.file, at.function, at.line < 0 ? 0 : at.line, true};
    }
    return site;
}

static struct site *site_for(uint64_t key, const uintptr_t *native, size_t native_count) {
    struct python_frame python[PYTHON_DEPTH];
    size_t python_count = python_frames(python, COUNT_OF(python));
    for (size_t i = 0; i < python_count; i++)
        key = python_hash(key, &python[i]);

    struct site *site = site_with_key(key);
    if (!site) {
        site = new_site(native, native_count, python, python_count);
        site->entry.key = key;
        site->id = sites.count + 1;
        table_insert(&sites, &site->entry);
    }
    return site;
}

static uint64_t hash_of(const uintptr_t *instructions, size_t count) {
    return hash_bytes(0, instructions, count * sizeof *instructions);
}

static OUT_OF_LINE struct site *site_by_walking(const void *caller, const void *anchor) {
    // Copies of these that were left on the stack would keep stacks from being learnt.
    static uintptr_t returns[CALL_DEPTH];
    struct native_stack stack = {.instructions = {(uintptr_t)caller - 1}};
    for (size_t found = unwind_program_returns(returns, COUNT_OF(returns)); stack.count < found; stack.count++)
        stack.instructions[stack.count] = returns[stack.count] - 1;
    stack.count = larger(stack.count, 1);
    stack.hash = hash_of(stack.instructions, stack.count);
    known_stack_consider(caller, anchor, &stack);
    return site_for(stack.hash, stack.instructions, stack.count);
}

struct site *site_of_call(const void *caller, const void *anchor) {
    struct native_stack *known = known_stack_here(caller, anchor);
    if (!known)
        return site_by_walking(caller, anchor);
    if (!known->site || python_is_present())
        known->site = site_for(known->hash, known->instructions, known->count);
    return known->site;
}

struct site *site_of_signal(const ucontext_t *context) {
    struct unwound_frame frames[CRASH_DEPTH];
    uintptr_t instructions[CRASH_DEPTH];
    size_t count = unwind_frames(context, frames, COUNT_OF(frames));
    for (size_t i = 0; i < count; i++)
        instructions[i] = frames[i].instruction;
    return site_for(hash_of(instructions, count), instructions, count);
}
