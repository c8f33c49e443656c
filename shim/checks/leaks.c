// Objects that the program never released.
#include "checks/subjects.h"

#include "base/arena.h"
#include "base/options.h"
#include "base/process.h"
#include "model/memory.h"

// A few objects that last as long as the program are no leak worth a word.
enum { MANY = 100, MOST_SITES_MERGED = 64 };

struct leak {
    struct table_entry entry;
    struct leak *next;
    const struct object *first;
    uint64_t count, bytes;
};

static const struct object *next_leaked(const struct object *object) {
    do {
        bool among_handles = !object || object->kind != OBJECT_SVM;
        object = among_handles ? object_next(object) : shared_allocation_next(object);
        if (!object && among_handles)
            object = shared_allocation_next(NULL);
        // A forked child is not to blame for what it inherited.
    } while (object && !(object->references && object->created && object->creator == process.pid));
    return object;
}

static void add_leak(struct table *known, struct leak **leaks, uint64_t place, const struct leak *part) {
    uint64_t key = hash_mix(place, (uint64_t)part->first->kind << 32);
    struct leak *leak = (struct leak *)table_find(known, key);
    if (!leak) {
        leak = arena_allocate(sizeof *leak);
        *leak = (struct leak){.entry.key = key, .next = *leaks, .first = part->first};
        table_insert(known, &(*leaks = leak)->entry);
    }
    leak->count += part->count;
    leak->bytes += part->bytes;
    leak->first = part->first->serial < leak->first->serial ? part->first : leak->first;
}

static struct leak *tally_by_stack(void) {
    struct table known = {0};
    struct leak *leaks = NULL;
    for (const struct object *object = NULL; (object = next_leaked(object));) {
        uint64_t bytes = object_is_memory(object) && !object->parent ? object->memory.size : 0;
        add_leak(&known, &leaks, object->created->id, &(struct leak){.first = object, .count = 1, .bytes = bytes});
    }
    return leaks;
}

static struct leak *merge_by_line(const struct leak *by_stack) {
    struct table known = {0};
    struct leak *leaks = NULL;
    // Finding a line lets go of the lock. The process is ending, so the pins stay.
    for (const struct leak *leak = by_stack; leak; leak = leak->next)
        object_pin((struct object *)leak->first);
    for (const struct leak *leak = by_stack; leak; leak = leak->next)
        add_leak(&known, &leaks, hash_string(0, site_text(leak->first->created)->location), leak);
    return leaks;
}

static void report_leak(const struct leak *leak) {
    const struct object *first = leak->first;
    LOCAL_TEXT(detail, 256);
    if (leak->bytes)
        text_add(&detail, ", %lu bytes in all,", leak->bytes);
    else if (first->kind == OBJECT_EVENT && first->event.command)
        text_add(&detail, " of %s", command_name(first->event.command).text);
    struct finding *finding = finding_open(
        RULE_LEAK, first->created, first->kind, "%lu %s%s%s created here %s never released", leak->count,
        object_kind_name(first->kind), plural(leak->count), detail.data, leak->count == 1 ? "was" : "were");
    finding_note_object(finding, first);
    if (first->kind == OBJECT_EVENT && first->event.command)
        finding_note(finding, "help", "release each event, or pass NULL if it is not needed");
    finding_close(finding);
}

void check_leaks(void) {
    uint64_t least = options.leaks == LEAKS_ALL ? 1 : MANY, total = 0, sites = 0;
    const struct leak *leaks = tally_by_stack();
    for (const struct leak *leak = leaks; leak; leak = leak->next, sites++)
        total += leak->count;
    if (total < least || blind_spots & BLIND_TO_OBJECTS)
        return;
    // One line can be reached by several stacks, but finding that out takes a run of the helper for each.
    for (const struct leak *leak = sites <= MOST_SITES_MERGED || least == 1 ? merge_by_line(leaks) : leaks; leak;
         leak = leak->next)
        if (leak->count >= least)
            report_leak(leak);
}
