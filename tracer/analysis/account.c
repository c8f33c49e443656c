#include "analysis/account.h"

#include "analysis/spans.h"
#include "trace/filter.h"
#include "trace/traces.h"

#include <stdlib.h>

// Finding a site's line takes time, so only those that cost most get one.
enum { MOST_SITES = 300, MOST_SIZES = 4096, MOST_IN_FLIGHT = 4096, MEMO = 256 };

// A command that a later wait may be behind; or several of one kind, once there are many.
struct flight {
    struct activity *kind;
    uint64_t queue;
    struct time_span span; // from when it could have started
    uint64_t work_ns, delay_ns;
    bool is_merged;
};

struct cause {
    struct activity *key;
    uint64_t value;
};

struct site_time {
    uint64_t ns, count, blocked_ns, blocked_count;
    const struct traced_function *function;
    uint32_t site;
    struct cause *causes; // an stb hash map
};

struct accountant {
    struct time_tables *tables;
    struct trace *trace;
    struct time_account account;
    struct spans builds, builds_and_waits, calls, work, work_and_delay;
    struct time_span commands;
    uint64_t blocked_ns;
    struct flight *flights;   // an stb array
    struct site_time **sites; // likewise
    struct {
        uint64_t key, value;
    } * queue_ends; // a hash map
    struct memo {
        uint64_t key;
        void *value;
    } * known, recent[MEMO]; // a hash map, and what was last found in it
};

enum memo_kind { MEMO_SITE, MEMO_KIND, MEMO_SIZE };

static void *recall(struct accountant *accountant, uint64_t key) {
    struct memo *recent = &accountant->recent[key % MEMO];
    if (recent->key != key || !recent->value)
        *recent = (struct memo){key, hmget(accountant->known, key)};
    return recent->value;
}

static void *remember(struct accountant *accountant, uint64_t key, void *value) {
    hmput(accountant->known, key, value);
    return value;
}

struct accountant *accountant_new(struct time_tables *tables, struct trace *trace) {
    struct accountant *accountant = allocate(sizeof *accountant);
    accountant->tables = tables;
    accountant->trace = trace;
    accountant->commands.start = UINT64_MAX;
    return accountant;
}

static struct activity *kind_of(struct accountant *accountant, const struct traced_call *call) {
    uint64_t key = hash_pair((uintptr_t)call_title(call), MEMO_KIND);
    struct activity *kind = recall(accountant, key);
    return kind ? kind
                : remember(accountant, key,
                           activity_named(call->kernel ? &accountant->tables->kernels : &accountant->tables->transfers,
                                          call_title(call), NULL));
}

static struct activity *size_of(struct accountant *accountant, const struct traced_call *call) {
    struct decoder sizes = traced_argument(call, "global_size"), end = sizes;
    for (int i = 0; i < 2; i++) {
        struct value value = get_value(&end);
        skip_items(&end, &value);
    }
    uint64_t key = hash_bytes(hash_pair((uintptr_t)call->kernel[0], MEMO_SIZE), sizes.at, end.at - sizes.at);
    struct activity *activity = recall(accountant, key);
    if (activity)
        return activity;
    if (arrlen(accountant->tables->launches.list) >= MOST_SIZES)
        return activity_named(&accountant->tables->launches, call->kernel[0], "other sizes");
    LOCAL_TEXT(text, 256);
    for (int i = 0; i < 2 && sizes.at < sizes.end; i++) {
        text_add(&text, i ? ", local " : "global ");
        add_value(&text, &sizes);
    }
    return remember(accountant, key,
                    activity_named(&accountant->tables->launches, call->kernel[0], text.length ? text.data : "a task"));
}

static void add_flight(struct accountant *accountant, struct flight flight, uint64_t now_ns) {
    enum { NEARBY = 16 };
    struct flight *flights = accountant->flights;
    ptrdiff_t count = arrlen(flights), kept = 0;
    for (ptrdiff_t i = count - 1; count >= MOST_IN_FLIGHT / 2 && i >= count - NEARBY; i--) {
        if (flights[i].kind == flight.kind && flights[i].queue == flight.queue && flights[i].span.end > now_ns) {
            flights[i] = (struct flight){
                flight.kind,
                flight.queue,
                {smaller(flights[i].span.start, flight.span.start), larger(flights[i].span.end, flight.span.end)},
                flights[i].work_ns + flight.work_ns,
                flights[i].delay_ns + flight.delay_ns,
                true};
            return;
        }
    }
    if (count == MOST_IN_FLIGHT) {
        for (ptrdiff_t i = 0; i < count; i++)
            if (flights[i].span.end > now_ns && kept < MOST_IN_FLIGHT * 3 / 4)
                flights[kept++] = flights[i];
        arrsetlen(accountant->flights, kept);
    }
    arrput(accountant->flights, flight);
}

// It could have started once it was queued, and its queue had done all else.
static void take_command(struct accountant *accountant, const struct traced_call *call) {
    struct activity *activities[] = {kind_of(accountant, call), call->kernel ? size_of(accountant, call) : NULL};
    bool is_estimated = call->outcome == COMMAND_ESTIMATED, is_timed = is_estimated || call->outcome == COMMAND_TIMED;
    uint64_t queue = call->queue, queue_end = hmget(accountant->queue_ends, queue);
    uint64_t start = is_estimated ? larger(call->start_ns, queue_end) : call->device_start_ns,
             end = is_estimated ? saturating_add(start, call->estimate_ns) : larger(call->device_end_ns, start),
             ready = is_estimated ? start : smaller(larger(call->queued_ns, queue_end), start);
    accountant->account.timed += is_timed;
    accountant->account.estimates += is_estimated;
    for (size_t i = 0; i < COUNT_OF(activities) && activities[i]; i++) {
        activities[i]->count++;
        activities[i]->is_estimated |= is_estimated;
        activities[i]->bytes += call->bytes;
        activities[i]->timed_bytes += is_timed ? call->bytes : 0;
        activities[i]->delay_ns += is_timed ? start - ready : 0;
        if (is_timed)
            durations_add(&activities[i]->times, end - start);
    }
    if (!is_timed)
        return;
    hmput(accountant->queue_ends, queue, larger(queue_end, end));
    spans_add(&accountant->work, start, end);
    spans_add(&accountant->work_and_delay, ready, end);
    accountant->commands =
        (struct time_span){smaller(accountant->commands.start, ready), larger(accountant->commands.end, end)};
    add_flight(accountant, (struct flight){activities[0], call->queue, {ready, end}, end - start, start - ready, false},
               call->start_ns);
}

static uint64_t share_of(uint64_t amount, uint64_t part, uint64_t whole) {
    return whole ? (uint64_t)((unsigned __int128)amount * part / whole) : 0;
}

static void take_wait(struct accountant *accountant, struct site_time *site, const struct traced_call *call,
                      struct time_span wait) {
    uint64_t work_ns = 0, delay_ns = 0, duration = wait.end - wait.start;
    ptrdiff_t kept = 0;
    bool is_behind_own_queue = false;
    for (ptrdiff_t i = 0; i < arrlen(accountant->flights); i++) {
        const struct flight *flight = &accountant->flights[i];
        is_behind_own_queue |= flight->queue == call->queue && overlap(flight->span, wait);
        if (flight->span.end > wait.start)
            accountant->flights[kept++] = *flight;
    }
    arrsetlen(accountant->flights, kept);
    for (const struct flight *flight = accountant->flights; flight < accountant->flights + kept; flight++) {
        uint64_t part = overlap(flight->span, wait), whole = flight->span.end - flight->span.start;
        if (!part || (is_behind_own_queue && flight->queue != call->queue))
            continue;
        uint64_t work = flight->is_merged
                            ? share_of(flight->work_ns, part, whole)
                            : overlap((struct time_span){flight->span.end - flight->work_ns, flight->span.end}, wait);
        uint64_t delay = flight->is_merged ? share_of(flight->delay_ns, part, whole) : part - work;
        uint64_t before = hmget(site->causes, flight->kind);
        hmput(site->causes, flight->kind, before + work + delay);
        work_ns += work;
        delay_ns += delay;
    }
    accountant->account.wait_on_work_ns += smaller(work_ns, duration);
    accountant->account.wait_on_delay_ns += smaller(delay_ns, duration - smaller(work_ns, duration));
    accountant->blocked_ns += duration;
    site->blocked_ns += duration;
    site->blocked_count++;
}

static void take_build(struct accountant *accountant, const struct traced_call *call, uint64_t duration_ns) {
    struct decoder options = traced_argument(call, "options");
    LOCAL_TEXT(text, 200);
    if (options.at < options.end)
        add_value(&text, &options);
    char *printable = printable_copy(text.data, text.length);
    struct activity *build =
        activity_named(&accountant->tables->builds, trace_location(accountant->trace, call->site), printable);
    free(printable);
    build->count++;
    build->times.total += duration_ns;
    accountant->account.builds++;
}

void accountant_take(struct accountant *accountant, const struct traced_call *call, uint64_t duration_ns) {
    uint64_t key = hash_mix(hash_pair(call->site, MEMO_SITE), call->function->id);
    struct time_span span = {call->start_ns, saturating_add(call->start_ns, duration_ns)};
    struct site_time *site = recall(accountant, key);
    if (!site) {
        arrput(accountant->sites, site = remember(accountant, key, allocate(sizeof *site)));
        *site = (struct site_time){.function = call->function, .site = call->site};
    }
    site->count++;
    site->ns += duration_ns;
    bool is_build = call->function->kind == FUNCTION_BUILD;
    spans_add(&accountant->calls, span.start, span.end);
    if (is_build || call->blocks)
        spans_add(&accountant->builds_and_waits, span.start, span.end);
    if (is_build) {
        spans_add(&accountant->builds, span.start, span.end);
        take_build(accountant, call, duration_ns);
    }
    if (call_is_command(call) && (call->kernel || call->bytes))
        take_command(accountant, call);
    if (call->blocks)
        take_wait(accountant, site, call, span);
}

static void add_time(struct activity *activity, uint64_t count, uint64_t ns) {
    activity->count += count;
    activity->times.total += ns;
}

static void enter_site(struct accountant *accountant, const struct site_time *site, bool is_costly) {
    struct time_tables *tables = accountant->tables;
    const char *location = is_costly ? trace_location(accountant->trace, site->site) : "other lines";
    add_time(activity_named(&tables->functions, site->function->name, NULL), site->count, site->ns);
    add_time(activity_named(&tables->sites, location, site->function->name), site->count, site->ns);
    if (!site->blocked_count)
        return;
    struct activity *wait = activity_named(&tables->waits, location, site->function->name);
    add_time(wait, site->blocked_count, site->blocked_ns);
    wait->causes = wait->causes ? wait->causes : allocate(sizeof *wait->causes);
    for (ptrdiff_t i = 0; i < hmlen(site->causes); i++)
        activity_named(wait->causes, site->causes[i].key->name, NULL)->delay_ns += site->causes[i].value;
}

static int compare_sites(const void *left, const void *right) {
    return compare_numbers(*(struct site_time *const *)right, *(struct site_time *const *)left);
}

static uint64_t less(uint64_t whole, uint64_t part) {
    return whole - smaller(whole, part);
}

struct time_account accountant_finish(struct accountant *accountant) {
    struct time_account account = accountant->account;
    const struct filter *filter = accountant->trace->filter;
    uint64_t builds = spans_take_total(&accountant->builds), blocked = spans_take_total(&accountant->builds_and_waits),
             calls = spans_take_total(&accountant->calls);
    account.wall_ns =
        larger(calls, less(smaller(trace_duration(accountant->trace), filter ? filter->until_ns : UINT64_MAX),
                           filter ? filter->since_ns : 0));
    account.build_ns = builds;
    account.wait_ns = less(blocked, builds);
    account.other_calls_ns = less(calls, blocked);
    account.outside_ns = account.wall_ns - calls;
    account.wait_on_work_ns = share_of(account.wait_on_work_ns, account.wait_ns, accountant->blocked_ns);
    account.wait_on_delay_ns = share_of(account.wait_on_delay_ns, account.wait_ns, accountant->blocked_ns);
    account.busy_ns = spans_take_total(&accountant->work);
    account.delay_ns = less(spans_take_total(&accountant->work_and_delay), account.busy_ns);
    account.idle_ns =
        less(less(accountant->commands.end, accountant->commands.start), account.busy_ns + account.delay_ns);
    if (accountant->sites)
        qsort(accountant->sites, arrlen(accountant->sites), sizeof(void *), compare_sites);
    for (ptrdiff_t i = 0; i < arrlen(accountant->sites); i++) {
        enter_site(accountant, accountant->sites[i], i < MOST_SITES);
        hmfree(accountant->sites[i]->causes);
        free(accountant->sites[i]);
    }
    arrfree(accountant->sites);
    arrfree(accountant->flights);
    hmfree(accountant->known);
    hmfree(accountant->queue_ends);
    free(accountant);
    return account;
}

void time_account_add(struct time_account *sum, const struct time_account *part) {
    for (size_t i = 0; i < sizeof *sum / sizeof(uint64_t); i++)
        ((uint64_t *)sum)[i] += ((const uint64_t *)part)[i];
}

#define EVERY_TABLE(tables) \
    { \
        &(tables)->kernels, &(tables)->transfers, &(tables)->launches, &(tables)->functions, &(tables)->sites, \
            &(tables)->builds, &(tables)->waits \
    }

void time_tables_sort(struct time_tables *tables) {
    struct activities *all[] = EVERY_TABLE(tables);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        activities_sort(all[i]);
    for (ptrdiff_t i = 0; i < arrlen(tables->waits.list); i++)
        activities_sort(tables->waits.list[i]->causes);
}

void time_tables_free(struct time_tables *tables) {
    struct activities *all[] = EVERY_TABLE(tables);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        activities_free(all[i]);
}
