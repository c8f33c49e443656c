#include "model/written.h"

// They stay in order, and apart.
void written_add(struct memory *root, uint64_t start, uint64_t end) {
    if (LIKELY(is_written_whole(root)) || start >= end)
        return;
    struct span_of_bytes runs[3], added = {start, end};
    size_t count = 0, before = 0;
    for (const struct span_of_bytes *old = root->written; old < root->written + COUNT_OF(root->written) && old->end;
         old++) {
        if (old->end < added.start || old->start > added.end)
            before += (runs[count++] = *old).end < added.start;
        else
            added = (struct span_of_bytes){smaller(added.start, old->start), larger(added.end, old->end)};
    }
    memmove(runs + before + 1, runs + before, (count++ - before) * sizeof *runs);
    runs[before] = added;
    bool joins_first = count == 3 && runs[1].start - runs[0].end < runs[2].start - runs[1].end;
    root->written[0] = (struct span_of_bytes){runs[0].start, runs[joins_first].end};
    root->written[1] = count == 1 ? (struct span_of_bytes){0}
                                  : (struct span_of_bytes){runs[1 + joins_first].start, runs[count - 1].end};
}

struct span_of_bytes first_unwritten(const struct memory *root, struct span_of_bytes range) {
    for (const struct span_of_bytes *run = root->written; run < root->written + COUNT_OF(root->written) && run->end;
         run++) {
        if (run->start <= range.start)
            range.start = larger(range.start, run->end);
        else
            range.end = smaller(range.end, run->start);
    }
    return range.start < range.end ? range : (struct span_of_bytes){0};
}
