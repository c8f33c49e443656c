// One function for each format of `clsan export`. `traces` is an stb array.
#pragma once

#include "trace/traces.h"

#include <jansson.h>

void export_jsonl(struct trace **traces, FILE *out);
void export_perfetto(struct trace **traces, FILE *out);
void export_csv(struct trace **traces, FILE *out);
void export_html(struct trace **traces, FILE *out);
void export_junit(struct trace **traces, FILE *out);
void export_sarif(struct trace **traces, FILE *out);

// Writes a value without a line break, and lets go of it.
void write_json(json_t *value, FILE *out);
// A call's arguments by name, with those of a launch's kernel under "kernel_args".
void add_json_arguments(json_t *object, const struct traced_call *call);

// Parts of the HTML page.
void write_contents(struct trace **traces, FILE *out);
void write_timeline_data(struct trace **traces, FILE *out);
