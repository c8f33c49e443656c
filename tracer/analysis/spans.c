#include "analysis/spans.h"

enum { OPEN_SPANS = 1024 };

static void close_oldest(struct spans *spans, size_t count) {
    for (size_t i = 0; i < count; i++)
        spans->closed_ns += spans->open[i].end - spans->open[i].start;
    if (count)
        arrdeln(spans->open, 0, count);
}

void spans_add(struct spans *spans, uint64_t start, uint64_t end) {
    struct time_span span = {start, larger(start, end)};
    ptrdiff_t after = arrlen(spans->open), first;
    while (after && spans->open[after - 1].start > span.end)
        after--;
    for (first = after; first && spans->open[first - 1].end >= span.start; first--)
        span = (struct time_span){smaller(span.start, spans->open[first - 1].start),
                                  larger(span.end, spans->open[first - 1].end)};
    if (after > first + 1)
        arrdeln(spans->open, first + 1, after - first - 1);
    if (after > first)
        spans->open[first] = span;
    else if (first == arrlen(spans->open))
        arrput(spans->open, span);
    else
        arrins(spans->open, first, span);
    if (arrlen(spans->open) == 2L * OPEN_SPANS)
        close_oldest(spans, OPEN_SPANS);
}

uint64_t spans_take_total(struct spans *spans) {
    close_oldest(spans, arrlen(spans->open));
    uint64_t total = spans->closed_ns;
    arrfree(spans->open);
    spans->closed_ns = 0;
    return total;
}
