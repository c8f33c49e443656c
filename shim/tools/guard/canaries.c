// Canaries that the host can read without the driver.
#include "tools/guard/internal.h"

#include "describe/notes.h"
#include "host/heap.h"

size_t first_broken(const uint8_t *bytes, size_t size) {
    if (!size || (*bytes == CANARY && memcmp(bytes, bytes + 1, size - 1) == 0))
        return size;
    size_t at = 0;
    while (bytes[at] == CANARY)
        at++;
    return at;
}

static bool canaries_are_still_there(const struct guard *guard) {
    const struct object *root = guard->root;
    struct heap_block block;
    // A program that has asked malloc_usable_size may use the slack itself.
    if (guard->kind == GUARD_HEAP_SLACK)
        return root->memory.backing && heap_find((uintptr_t)guard->data, &block) && !block.freed &&
               block.start + block.size == (uintptr_t)guard->data + root->memory.size;
    // Shared memory may have gone with its context, or been freed unseen.
    return guard->kind == GUARD_PAGES || (root->context->references && (root->released || !root->destroyed));
}

// Returns whether one was broken, and then where, counting from the root's start.
static bool find_and_mend_break(struct guard *guard, int64_t *offset) {
    size_t size = guard->root->memory.size;
    if (!canaries_are_still_there(guard))
        return false;
    size_t in_tail = first_broken(guard->data + size, guard->tail),
           in_front = first_broken(guard->data - guard->front, guard->front);
    if (in_tail == guard->tail && in_front == guard->front)
        return false;
    *offset = in_tail < guard->tail ? (int64_t)(size + in_tail) : (int64_t)(in_front - guard->front);
    memset(guard->data + size, CANARY, guard->tail);
    memset(guard->data - guard->front, CANARY, guard->front);
    return true;
}

void canaries_check(struct guard *guard) {
    int64_t offset;
    if (suspect_in_progress(guard).command)
        return;
    // A kernel that has faulted has been reported, and has most likely been through the slack on its way.
    if (find_and_mend_break(guard, &offset) && !guard->is_breached)
        suspects_report(guard, offset);
    if (guard->is_breached)
        block_close_guards(guard->block);
    guard->is_breached = false;
    suspects_forget(guard, UINT64_MAX);
}

void canaries_before_unmap(struct call *call) {
    struct guard *guard = guard_of(call->objects[PARAMETER_INDEX(clEnqueueUnmapMemObject, memory)]);
    int64_t offset;
    if (!guard || guard->kind != GUARD_PAGES || guard->suspect_count || suspect_in_progress(guard).command ||
        !find_and_mend_break(guard, &offset) || guard->is_breached)
        return;
    struct finding *finding = finding_open(RULE_BUFFER_OVERFLOW, call->site, 0,
                                           "while it was mapped, the host wrote at offset %ld of the %zu-byte %s",
                                           offset, guard->root->memory.size, object_name(guard->root).text);
    finding_note_object(finding, guard->root);
    finding_close(finding);
}
