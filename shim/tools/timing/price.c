#include "tools/timing/price.h"

#include "base/clock.h"
#include "base/options.h"
#include "device/quirks.h"
#include "finding/finding.h"
#include "record/trace_file.h"

enum { LEAST_NS = 50000000, ONE_PART_IN = 10 };

static struct {
    uint64_t ns, commands;
    struct site *site;
} price;

void price_add_reading(uint64_t spent_ns) {
    price.ns += spent_ns;
}

void price_add_event(const struct command *command) {
    const struct object *queue = command->queue;
    if (options.timing != TIMING_ALL || queue->queue.flags & CL_QUEUE_PROFILING_ENABLE)
        return;
    price.ns += smaller(quirks_of(queue)->profiled_event_ns, command->end_ns - command->start_ns);
    price.commands++;
    price.site = command->site;
}

void price_judge(void) {
    uint64_t run_ns = trace_time(now_ns());
    if (!price.commands || price.ns < larger(LEAST_NS, run_ns / ONE_PART_IN))
        return;
    struct finding *finding =
        finding_open(RULE_TIMING_COST, price.site, 0, "timing %lu commands has cost this run about %lu ms of its %lu",
                     price.commands, price.ns / 1000000, run_ns / 1000000);
    finding_note(finding, "help", "the option timing=sampled times only a share of the short ones");
    finding_close(finding);
}

void price_after_fork(void) {
    price.ns = price.commands = 0;
}
