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

static struct leak *tally(bool by_line) {
    struct table sites = {0};
    struct leak *leaks = NULL;
    for (const struct object *object = NULL; (object = next_leaked(object));) {
        uint64_t key = hash_mix(by_line ? hash_string(0, site_location(object->created)) : object->created->id,
                                (uint64_t)object->kind << 32);
        struct leak *leak = (struct leak *)table_find(&sites, key);
        if (!leak) {
            leak = arena_allocate(sizeof *leak);
            *leak = (struct leak){.entry.key = key, .next = leaks, .first = object};
            table_insert(&sites, &(leaks = leak)->entry);
        }
        leak->count++;
        leak->bytes += object_is_memory(object) && !object->parent ? object->memory.size : 0;
        leak->first = object->serial < leak->first->serial ? object : leak->first;
    }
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
    const struct leak *leaks = tally(false);
    for (const struct leak *leak = leaks; leak; leak = leak->next, sites++)
        total += leak->count;
    if (total < least || blind_spots & BLIND_TO_OBJECTS)
        return;
    // One line can be reached by several stacks, but finding that out takes a run of the helper for each.
    for (const struct leak *leak = sites <= MOST_SITES_MERGED || least == 1 ? tally(true) : leaks; leak;
         leak = leak->next)
        if (leak->count >= least)
            report_leak(leak);
}
