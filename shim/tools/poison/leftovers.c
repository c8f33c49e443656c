#include "tools/poison/leftovers.h"

#include "base/options.h"
#include "describe/contents.h"
#include "describe/notes.h"
#include "host/extent.h"
#include "host/heap.h"
#include "model/written.h"

#include <wchar.h>

// Only a site's first reads are searched, and no more than was filled.
enum { MOST_SEARCHES = 2 };
#define LONGEST_SEARCH (16 * MIB)

static struct search {
    const struct command *read; // not pinned: it is only compared
    struct object *buffer;      // pinned
    struct store store;
    const wchar_t *words;
    uint64_t offset, count;
} pending;

static void run(const struct search *search, const struct command *read) {
    size_t step = larger(search->store.type ? search->store.type->size / sizeof(wchar_t) : 1, 1), found = 0, first = 0;
    for (const wchar_t *at = search->words, *end = at + search->count; (at = wmemchr(at, NEW_MEMORY_PATTERN, end - at));
         at++) {
        size_t index = at - search->words, run = 0;
        while (index % step == 0 && run < step && at + run < end && at[run] == NEW_MEMORY_PATTERN)
            run++;
        first = found ? first : index;
        found += run == step;
    }
    if (!found)
        return;
    struct finding *finding =
        finding_open(RULE_UNWRITTEN_ELEMENTS, read->site, hash_pair(read->site->id, (uint32_t)NOT_AN_ARGUMENT),
                     "%s brings back %zu element%s of %s that nothing has written, or that came from such",
                     command_name(read).text, found, plural(found), object_name(search->buffer).text);
    finding_note(finding, "first", "element %lu, which holds the pattern of new memory",
                 (search->offset / sizeof(wchar_t) + first) / step);
    finding_note(finding, "written", "in part, by kernel %s through %s, at %s", search->store.kernel->text,
                 search->store.parameter->text, site_location(search->store.site));
    finding_note_object(finding, search->buffer);
    finding_note(finding, "help",
                 "a new buffer is not zeros; have the kernel write every element, or fill the buffer first");
    finding_close(finding);
}

static bool is_early_for(const struct site *site) {
    static struct table searches;
    for (uint64_t i = 0; i < MOST_SEARCHES; i++)
        if (table_add_key(&searches, hash_pair(site->id, i)))
            return true;
    return false;
}

// A memory checker would object to the search, and full checks have a better one.
void leftovers_look_for(const struct call *call) {
    const struct region *from = call->transfer.regions;
    bool is_map = call->function == FN_clEnqueueMapBuffer && call->blocks;
    if ((call->function != FN_clEnqueueReadBuffer && !is_map) || !call->transfer.count || !from->memory ||
        from->writes || !from->memory->memory.root->memory.was_made_blank || options.kernels == KERNELS_FULL ||
        heap_allocator == ALLOCATOR_UNSEEN || has_unreadable_pages)
        return;
    const struct contents *contents = attachment_of(from->memory->memory.root, &contents_kind);
    uintptr_t host = is_map ? call->result : (uintptr_t)call->args.clEnqueueReadBuffer.ptr;
    if (!contents || !contents->store.kernel || contents->is_diagnosed || (host | from->offset) % sizeof(wchar_t) ||
        (!call->blocks && pending.read) || !is_early_for(call->site))
        return;
    struct search search = {call->command,   from->memory,
                            contents->store, (const wchar_t *)host,
                            from->offset,    smaller(from->row_bytes, LONGEST_SEARCH) / sizeof(wchar_t)};
    if (call->blocks)
        return run(&search, call->command);
    pending = search;
    object_pin(pending.buffer);
}

void leftovers_read_is_over(const struct command *command) {
    if (LIKELY(command != pending.read))
        return;
    if (!has_unreadable_pages &&
        mappings_reach((uintptr_t)pending.words, pending.count * sizeof(wchar_t), false).obstacle == OBSTACLE_NONE)
        run(&pending, command);
    object_unpin(pending.buffer);
    pending.read = NULL;
}

void leftovers_after_fork(void) {
    pending.read = NULL;
}
