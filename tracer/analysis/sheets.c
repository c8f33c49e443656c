#include "analysis/sheets.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST_TEXT = 160 };

struct maker {
    struct sheet *sheets;
    uint64_t wall_ns; // of all the processes
    size_t most_rows;
};

static void add_cell(struct maker *maker, char *text, bool is_number, uint64_t value) {
    arrput(arrlast(maker->sheets).cells, ((struct cell){text, is_number, value}));
}

static void add_text(struct maker *maker, const char *text) {
    add_cell(maker, printable_copy(text, smaller(strlen(text), LONGEST_TEXT)), false, 0);
}

static void add_count(struct maker *maker, uint64_t count) {
    add_cell(maker, format_string("%lu", count), true, count);
}

static void add_duration(struct maker *maker, uint64_t ns, bool is_known) {
    add_cell(maker, format_string("%s", is_known ? duration_text(ns).text : "-"), true, ns);
}

static void add_total(struct maker *maker, const struct activity *activity, bool is_known) {
    add_cell(maker,
             format_string("%s%s", activity->is_estimated ? "~" : "",
                           is_known ? duration_text(activity->times.total).text : "-"),
             true, activity->times.total);
}

static void add_share(struct maker *maker, uint64_t ns, bool is_known) {
    double share = 100 * (double)ns / (double)larger(maker->wall_ns, 1);
    add_cell(maker, is_known ? format_string("%.1f%%", share) : format_string("-"), true, ns);
}

// The headings are separated by |.
static void begin_sheet(struct maker *maker, const char *headings) {
    arrput(maker->sheets, (struct sheet){0});
    for (size_t length; *headings; headings += length + !!headings[length], arrlast(maker->sheets).columns++)
        add_cell(maker, format_string("%.*s", (int)(length = strcspn(headings, "|")), headings), false, 0);
}

static void add_sheet(struct maker *maker, const char *headings, struct activity **rows,
                      void (*add_rest)(struct maker *, struct activity *)) {
    size_t count = arrlen(rows);
    if (!count)
        return;
    begin_sheet(maker, headings);
    arrlast(maker->sheets).rows_left_out = count - smaller(count, maker->most_rows);
    for (size_t i = 0; i < smaller(count, maker->most_rows); i++) {
        add_text(maker, rows[i]->name);
        add_count(maker, rows[i]->count);
        add_rest(maker, rows[i]);
    }
}

static void add_kernel(struct maker *maker, struct activity *kernel) {
    bool is_timed = kernel->times.count;
    add_total(maker, kernel, is_timed);
    add_duration(maker, durations_percentile(&kernel->times, 50), is_timed);
    add_duration(maker, durations_percentile(&kernel->times, 99), is_timed);
    add_share(maker, kernel->times.total, is_timed);
    add_duration(maker, kernel->delay_ns, is_timed);
    if (kernel->detail)
        add_text(maker, kernel->detail);
}

static void add_transfer(struct maker *maker, struct activity *transfer) {
    double rate = transfer->times.total ? (double)transfer->timed_bytes / (double)transfer->times.total : 0;
    add_count(maker, transfer->bytes);
    add_total(maker, transfer, transfer->times.total);
    add_cell(maker, transfer->times.total ? format_string("%.2f GB/s", rate) : format_string("-"), true,
             (uint64_t)fmin(rate * 1e9, 1e18));
    add_share(maker, transfer->times.total, transfer->times.count);
    add_duration(maker, transfer->delay_ns, transfer->times.count);
}

static void add_host_time(struct maker *maker, struct activity *activity) {
    add_duration(maker, activity->times.total, true);
    add_share(maker, activity->times.total, true);
    if (activity->detail)
        add_text(maker, activity->detail);
}

static void add_wait(struct maker *maker, struct activity *wait) {
    LOCAL_TEXT(text, 1024);
    add_host_time(maker, wait);
    for (ptrdiff_t i = 0; i < arrlen(wait->causes->list) && i < 3; i++) {
        double share = fmin(100, 100 * (double)wait->causes->list[i]->delay_ns / (double)larger(wait->times.total, 1));
        if (!i || share >= 5)
            text_add(&text, "%s%s %.0f%%", i ? ", " : "", wait->causes->list[i]->name, share);
    }
    add_text(maker, text.length ? text.data : "-");
}

// Of the kernels that have more than one.
static struct activity **sizes_that_differ(const struct activities *launches) {
    struct activities names = {0};
    struct activity **rows = NULL;
    for (ptrdiff_t i = 0; i < arrlen(launches->list); i++)
        activity_named(&names, launches->list[i]->name, NULL)->count++;
    for (ptrdiff_t i = 0; i < arrlen(launches->list); i++)
        if (activity_named(&names, launches->list[i]->name, NULL)->count > 1)
            arrput(rows, launches->list[i]);
    activities_free(&names);
    return rows;
}

static void add_part(struct maker *maker, const char *name, uint64_t ns) {
    add_text(maker, name);
    add_duration(maker, ns, true);
    add_share(maker, ns, true);
}

static void add_account(struct maker *maker, const struct process_summary *processes) {
    struct time_account all = {0};
    for (const struct process_summary *process = processes; process < processes + arrlen(processes); process++)
        time_account_add(&all, &process->time);
    maker->wall_ns = all.wall_ns;
    begin_sheet(maker, "The host's time|total|share");
    add_part(maker, "building", all.build_ns);
    if (all.timed) {
        add_part(maker, "waiting while commands ran", all.wait_on_work_ns);
        add_part(maker, "waiting for commands to start", all.wait_on_delay_ns);
    }
    add_part(maker, all.timed ? "waiting for anything else" : "waiting",
             all.wait_ns - all.wait_on_work_ns - all.wait_on_delay_ns);
    add_part(maker, "in other traced calls", all.other_calls_ns);
    add_part(maker, "outside those", all.outside_ns);
    if (!all.timed)
        return;
    begin_sheet(maker, "The devices' time|total|share");
    add_part(maker, all.estimates ? "working (~: estimated)" : "working", all.busy_ns);
    add_part(maker, all.estimates ? "delay of those timed" : "delay before start", all.delay_ns);
    add_part(maker, all.estimates ? "idle, or delay of others" : "idle between commands", all.idle_ns);
}

struct sheet *time_sheets(struct summary *summary, size_t most_rows) {
    struct maker maker = {.most_rows = most_rows};
    const struct time_tables *tables = &summary->tables;
    struct activity **sizes = sizes_that_differ(&tables->launches);
    add_account(&maker, summary->processes);
    add_sheet(&maker, "Kernels|count|total|median|p99|share|delay", tables->kernels.list, add_kernel);
    add_sheet(&maker, "By work size|count|total|median|p99|share|delay|sizes", sizes, add_kernel);
    add_sheet(&maker, "Transfers|count|bytes|total|bandwidth|share|delay", tables->transfers.list, add_transfer);
    maker.most_rows = most_rows / 4;
    add_sheet(&maker, "Waits|count|total|share|function|behind", tables->waits.list, add_wait);
    add_sheet(&maker, "Builds|count|total|share|options", tables->builds.list, add_host_time);
    add_sheet(&maker, "Host time by function|count|total|share", tables->functions.list, add_host_time);
    add_sheet(&maker, "Host time by line|count|total|share|function", tables->sites.list, add_host_time);
    arrfree(sizes);
    return maker.sheets;
}

void add_process_sheet(struct sheet **sheets, const struct summary *summary, size_t most_rows) {
    struct maker maker = {.sheets = *sheets};
    size_t count = arrlen(summary->processes);
    begin_sheet(&maker, "Processes|commands|blocked in waits|building|device busy|device idle|peak buffer memory");
    arrlast(maker.sheets).rows_left_out = count - smaller(count, most_rows);
    for (const struct process_summary *process = summary->processes;
         process < summary->processes + smaller(count, most_rows); process++) {
        const struct time_account *time = &process->time;
        add_text(&maker, process_name(process->trace).text);
        add_count(&maker, process->commands);
        add_duration(&maker, time->wait_ns, true);
        add_duration(&maker, time->build_ns, true);
        add_duration(&maker, time->busy_ns, time->timed);
        add_duration(&maker, time->delay_ns + time->idle_ns, time->timed);
        add_cell(&maker, format_string("%s", bytes_text(process->peak_memory).text), true, process->peak_memory);
    }
    *sheets = maker.sheets;
}

void sheets_free(struct sheet *sheets) {
    for (struct sheet *sheet = sheets; sheet < sheets + arrlen(sheets); sheet++) {
        for (ptrdiff_t i = 0; i < arrlen(sheet->cells); i++)
            free(sheet->cells[i].text);
        arrfree(sheet->cells);
    }
    arrfree(sheets);
}
