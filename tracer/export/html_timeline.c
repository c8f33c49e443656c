// The data from which page.js draws the timeline.
#include "analysis/tracks.h"
#include "export/exporters.h"

#include <resolv.h>
#include <stdlib.h>

// As page.js reads it.
struct slice {
    double start_ns;
    float duration_ns;
    uint32_t label;
};

// A multiple of three bytes, so that chunks need no padding.
enum { SLICES_PER_CHUNK = 3 * 4096 };

struct timeline {
    FILE *out;
    uint64_t offset_ns;
    size_t first_track; // of the process that is being read
    struct tracks tracks;
    struct slice **slices; // for each of its tracks, those not yet written
    json_t *track_list, *labels, *marks;
    struct {
        struct label_key {
            const char *name;
            uint64_t site;
        } key;
        uint32_t value;
    } * label_indices;
};

static void flush_slices(struct timeline *timeline, size_t track) {
    static char encoded[SLICES_PER_CHUNK * sizeof(struct slice) / 3 * 4 + 1];
    b64_ntop((const u_char *)timeline->slices[track], arrlen(timeline->slices[track]) * sizeof(struct slice), encoded,
             sizeof encoded);
    fprintf(timeline->out, "<script type=\"text/plain\" data-track=\"%zu\">%s</script>\n",
            timeline->first_track + track, encoded);
    arrfree(timeline->slices[track]);
}

static void add_slice(struct timeline *timeline, struct trace *trace, const char *name, uint32_t site,
                      struct placed_command place) {
    struct label_key key = {name, site};
    if (hmgeti(timeline->label_indices, key) < 0) {
        hmput(timeline->label_indices, key, json_array_size(timeline->labels));
        json_array_append_new(timeline->labels, json_pack("[ss]", name, trace_location(trace, site)));
    }
    while ((size_t)arrlen(timeline->slices) <= place.track)
        arrput(timeline->slices, NULL);
    struct slice slice = {(double)(timeline->offset_ns + place.start_ns), (float)(place.end_ns - place.start_ns),
                          hmget(timeline->label_indices, key)};
    arrput(timeline->slices[place.track], slice);
    if (arrlen(timeline->slices[place.track]) == SLICES_PER_CHUNK)
        flush_slices(timeline, place.track);
}

static void on_call(void *data, struct trace *trace, const struct traced_call *call) {
    struct timeline *timeline = data;
    struct placed_command on_host = {thread_track(&timeline->tracks, call->thread), call->start_ns,
                                     call->returned ? call->end_ns : trace_duration(trace)};
    add_slice(timeline, trace, call->function->name, call->site, on_host);
    if (call->outcome == COMMAND_TIMED)
        add_slice(timeline, trace, call_title(call), call->site, place_command(&timeline->tracks, trace, call));
}

static void on_finding(void *data, struct trace *trace, const struct traced_finding *finding) {
    (void)trace;
    struct timeline *timeline = data;
    json_array_append_new(timeline->marks,
                          json_pack("{sf ss ss}", "time", (double)(timeline->offset_ns + finding->time_ns), "severity",
                                    severity_name(finding->severity), "rule", finding->rule));
}

void write_timeline_data(struct trace **traces, FILE *out) {
    struct timeline timeline = {.out = out, .track_list = json_array(), .labels = json_array(), .marks = json_array()};
    for (ptrdiff_t i = 0; i < arrlen(traces); i++) {
        timeline.offset_ns = start_offset(traces, traces[i]);
        timeline.first_track = json_array_size(timeline.track_list);
        trace_read(traces[i], &(struct visitor){.data = &timeline, .call = on_call, .finding = on_finding});
        for (ptrdiff_t track = 0; track < arrlen(timeline.slices); track++) {
            json_array_append_new(timeline.track_list,
                                  json_pack("[ss]", process_name(traces[i]).text, timeline.tracks.list[track].name));
            if (timeline.slices[track])
                flush_slices(&timeline, track);
        }
        arrfree(timeline.slices);
        hmfree(timeline.label_indices);
        tracks_free(&timeline.tracks);
    }
    json_t *index =
        json_pack("{so so so}", "tracks", timeline.track_list, "labels", timeline.labels, "marks", timeline.marks);
    char *text = json_dumps(index, JSON_COMPACT);
    fputs("<div hidden id=\"index\">", out);
    write_markup(text, out);
    fputs("</div>\n", out);
    free(text);
    json_decref(index);
}
