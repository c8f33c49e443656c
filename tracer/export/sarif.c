// SARIF 2.1.0.
#include "analysis/rule_texts.h"
#include "analysis/summary.h"
#include "export/exporters.h"
#include "export/kernel_files.h"
#include "symbols/frames.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

// Braces would be taken for placeholders, and "[text](target)" for a link.
static json_t *message(const char *text) {
    size_t capacity = 4 * strlen(text) + 1;
    struct text escaped = text_over(allocate(capacity), capacity);
    for (const char *at = text; *at; at++) {
        if (*at == '(' && at > text && at[-1] == ']')
            text_add(&escaped, "\\x%02x", *at);
        else
            text_add(&escaped, *at == '{' ? "{{" : *at == '}' ? "}}" : "%c", *at);
    }
    json_t *object = json_pack("{ss}", "text", escaped.data);
    free(escaped.data);
    return object;
}

// For a file that is not on this machine, so that only its text can be gone by.
static char *without_dots(const char *absolute_path) {
    char *result = allocate(strlen(absolute_path) + 1), *end = result;
    for (const char *part = absolute_path; *(part += strspn(part, "/"));) {
        size_t length = strcspn(part, "/");
        if (length == 2 && starts_with(part, "..")) {
            while (end > result && *--end != '/')
                continue;
        } else if (length != 1 || *part != '.') {
            *end++ = '/';
            end = mempcpy(end, part, length);
        }
        part += length;
    }
    *end = '\0';
    return result;
}

static char *resolved_path(const char *path, const char *folder) {
    char *real = realpath(path, NULL);
    if (real)
        return real;
    char *absolute = format_string("%s/%s", *path == '/' ? "" : folder, path), *resolved = without_dots(absolute);
    free(absolute);
    return resolved;
}

// Code scanning wants paths relative to the checkout, which is taken to be the working directory.
static json_t *artifact_location(const char *path) {
    char *folder = getcwd(NULL, 0), *resolved = resolved_path(path, folder ? folder : "");
    size_t length = folder ? strlen(folder) : 0;
    bool is_inside = length && starts_with(resolved, folder) && resolved[length] == '/';
    LOCAL_TEXT(uri, 16 * KIB);
    text_add(&uri, "%s", is_inside ? "" : "file://");
    for (const char *at = is_inside ? resolved + length + 1 : resolved; *at; at++)
        text_add(&uri, isalnum((unsigned char)*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", (unsigned char)*at);
    free(resolved);
    free(folder);
    return json_pack("{ss}", "uri", uri.data);
}

static json_t *place(const char *name, const char *path, unsigned line) {
    return json_pack("{s[{ss}] s{so s{sI}}}", "logicalLocations", "name", name, "physicalLocation", "artifactLocation",
                     artifact_location(path), "region", "startLine", (json_int_t)line);
}

// Code scanning refuses a result without a file. Where no line of the user's is known, their binary stands in.
static json_t *location(const struct trace *trace, const struct traced_finding *finding) {
    bool has_line = finding->line && *finding->file && !is_foreign_code(finding->module, finding->file, "");
    const char *path = has_line                                                        ? finding->file
                       : *finding->module && !is_foreign_code(finding->module, "", "") ? finding->module
                       : *trace->executable                                            ? trace->executable
                                                                                       : trace->program;
    return place(*finding->function ? finding->function : finding->location, path, has_line ? finding->line : 1);
}

static json_t *result(const struct finding_group *group) {
    const struct traced_finding *finding = group->example;
    char *processes = group_processes_text(group);
    // Viewers show the message, but not the properties.
    char *text = format_string("%s%s", finding->message, run_label(group->example_trace).text);
    json_t *object =
        json_pack("{ss ss so s[o] sI s{ss ss}}", "ruleId", finding->rule, "level", severity_name(finding->severity),
                  "message", message(text), "locations", location(group->example_trace, finding), "occurrenceCount",
                  (json_int_t)group->count, "properties", "processes", processes, "text", finding->text);
    struct file_line in_kernel = find_kernel_line(&finding->in_kernel);
    if (in_kernel.path) {
        json_object_set(object, "relatedLocations", json_object_get(object, "locations"));
        json_object_set_new(object, "locations",
                            json_pack("[o]", place(finding->in_kernel.kernel, in_kernel.path, in_kernel.number)));
    }
    free(in_kernel.path);
    free(text);
    free(processes);
    return object;
}

void export_sarif(struct trace **traces, FILE *out) {
    struct summary summary = summarise(traces);
    json_t *rules = json_array(), *results = json_array();
    for (const struct rule_text *rule = rule_texts; rule->id; rule++)
        json_array_append_new(rules, json_pack("{ss so so s{ss}}", "id", rule->id, "shortDescription",
                                               message(rule->meaning), "help", message(rule->fix),
                                               "defaultConfiguration", "level", severity_name(rule->severity)));
    for (ptrdiff_t i = 0; i < arrlen(summary.findings); i++)
        json_array_append_new(results, result(&summary.findings[i]));
    write_json(json_pack("{ss ss s[{s{s{ss ss so}} so}]}", "$schema", "https://json.schemastore.org/sarif-2.1.0.json",
                         "version", "2.1.0", "runs", "tool", "driver", "name", "clsan", "version", CLSAN_VERSION,
                         "rules", rules, "results", results),
               out);
    fputc('\n', out);
    summary_free(&summary);
}
