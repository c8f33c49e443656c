// The data from which page.js draws the timeline. Where there are too many slices, short neighbours are merged.
#include "analysis/tracks.h"
#include "export/exporters.h"

#include <math.h>
#include <resolv.h>
#include <stdlib.h>

// As page.js reads it. A merged one has the label of its longest.
struct slice {
    double start_ns;
    float duration_ns;
    uint16_t label, track;
    uint32_t count;
    float longest_ns;
};

// Later labels and tracks share the last.
enum { MOST_SLICES = 160000, MOST_LABELS = 2000, MOST_TRACKS = 500, MOST_MARKS = 1000, LONGEST_NAME = 80 };

struct timeline {
    uint64_t offset_ns;
    struct tracks tracks; // of the process that is being read
    size_t first_track;
    struct slice *slices;          // an stb array
    ptrdiff_t latest[MOST_TRACKS]; // 1 more than the index of each track's last slice
    double grain_ns;               // slices that fit in this together are merged
    json_t *track_list, *labels, *marks;
    struct {
        struct label_key {
            const char *name;
            uint64_t site;
        } key;
        uint16_t value;
    } * label_indices;
};

static json_t *short_name(const char *name) {
    char *part = printable_copy(name, smaller(strlen(name), LONGEST_NAME));
    json_t *string = json_string(part);
    free(part);
    return string;
}

static bool merge_into_latest(struct timeline *timeline, const struct slice *slice) {
    struct slice *latest =
        timeline->latest[slice->track] ? &timeline->slices[timeline->latest[slice->track] - 1] : NULL;
    if (!latest)
        return false;
    double start = fmin(latest->start_ns, slice->start_ns),
           end = fmax(latest->start_ns + latest->duration_ns, slice->start_ns + slice->duration_ns);
    if (end - start >= timeline->grain_ns)
        return false;
    *latest = (struct slice){start,
                             (float)(end - start),
                             slice->longest_ns > latest->longest_ns ? slice->label : latest->label,
                             slice->track,
                             latest->count + slice->count,
                             fmaxf(latest->longest_ns, slice->longest_ns)};
    return true;
}

static void coarsen(struct timeline *timeline) {
    ptrdiff_t kept = 0;
    timeline->grain_ns = fmax(1000, timeline->grain_ns * 1.5);
    memset(timeline->latest, 0, sizeof timeline->latest);
    for (ptrdiff_t i = 0; i < arrlen(timeline->slices); i++) {
        struct slice slice = timeline->slices[i];
        if (!merge_into_latest(timeline, &slice)) {
            timeline->slices[kept] = slice;
            timeline->latest[slice.track] = ++kept;
        }
    }
    arrsetlen(timeline->slices, kept);
}

static uint16_t label_of(struct timeline *timeline, struct trace *trace, const char *name, uint32_t site) {
    struct label_key key = {name, site};
    size_t count = json_array_size(timeline->labels);
    if (hmgeti(timeline->label_indices, key) < 0) {
        hmput(timeline->label_indices, key, smaller(count, MOST_LABELS));
        if (count < MOST_LABELS)
            json_array_append_new(timeline->labels,
                                  json_pack("[oo]", short_name(name), short_name(trace_location(trace, site))));
        else if (count == MOST_LABELS)
            json_array_append_new(timeline->labels, json_pack("[ss]", "others", "other lines"));
    }
    return hmget(timeline->label_indices, key);
}

static void add_slice(struct timeline *timeline, uint16_t label, struct placed_command place) {
    float duration = (float)(place.end_ns - smaller(place.start_ns, place.end_ns));
    struct slice slice = {(double)(timeline->offset_ns + place.start_ns),
                          duration,
                          label,
                          smaller(timeline->first_track + place.track, MOST_TRACKS - 1),
                          1,
                          duration};
    if (merge_into_latest(timeline, &slice))
        return;
    arrput(timeline->slices, slice);
    timeline->latest[slice.track] = arrlen(timeline->slices);
    if (arrlen(timeline->slices) >= MOST_SLICES)
        while (arrlen(timeline->slices) > MOST_SLICES * 7 / 8)
            coarsen(timeline);
}

static void on_call(void *data, struct trace *trace, const struct traced_call *call) {
    struct timeline *timeline = data;
    struct placed_command on_host = {thread_track(&timeline->tracks, call->thread), call->start_ns,
                                     call->returned ? call->end_ns : trace_duration(trace)};
    add_slice(timeline, label_of(timeline, trace, call->function->name, call->site), on_host);
    if (call->outcome == COMMAND_TIMED)
        add_slice(timeline, label_of(timeline, trace, call_title(call), call->site),
                  place_command(&timeline->tracks, trace, call));
}

static void on_finding(void *data, struct trace *trace, const struct traced_finding *finding) {
    (void)trace;
    struct timeline *timeline = data;
    if (finding->severity != SEVERITY_NOTE && json_array_size(timeline->marks) < MOST_MARKS)
        json_array_append_new(timeline->marks,
                              json_pack("{sf ss so}", "time", (double)(timeline->offset_ns + finding->time_ns),
                                        "severity", severity_name(finding->severity), "rule",
                                        short_name(finding->rule)));
}

static void add_process(struct timeline *timeline, struct trace *trace) {
    timeline->first_track = json_array_size(timeline->track_list);
    trace_read(trace, &(struct visitor){.data = timeline, .call = on_call, .finding = on_finding});
    for (ptrdiff_t i = 0; i < arrlen(timeline->tracks.list) && json_array_size(timeline->track_list) < MOST_TRACKS;
         i++) {
        bool is_last = json_array_size(timeline->track_list) == MOST_TRACKS - 1;
        json_array_append_new(timeline->track_list,
                              json_pack("[oof]", short_name(process_name(trace).text),
                                        short_name(is_last ? "all others" : timeline->tracks.list[i].name),
                                        (double)timeline->offset_ns));
    }
    hmfree(timeline->label_indices);
    tracks_free(&timeline->tracks);
}

void write_timeline_data(struct trace **traces, FILE *out) {
    struct timeline timeline = {.track_list = json_array(), .labels = json_array(), .marks = json_array()};
    for (ptrdiff_t i = 0; i < arrlen(traces); i++) {
        timeline.offset_ns = start_offset(traces, traces[i]);
        add_process(&timeline, traces[i]);
    }
    size_t size = arrlen(timeline.slices) * sizeof(struct slice), room = size / 3 * 4 + 8;
    char *encoded = allocate(room);
    b64_ntop((const u_char *)timeline.slices, size, encoded, room);
    fprintf(out, "<script type=\"text/plain\" id=\"slices\">%s</script>\n", encoded);
    json_t *index =
        json_pack("{so so so}", "tracks", timeline.track_list, "labels", timeline.labels, "marks", timeline.marks);
    char *text = json_dumps(index, JSON_COMPACT);
    fputs("<div hidden id=\"index\">", out);
    write_markup(text, out);
    fputs("</div>\n", out);
    free(text);
    free(encoded);
    json_decref(index);
    arrfree(timeline.slices);
}
