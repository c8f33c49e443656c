// SARIF 2.1.0.
#include "analysis/rule_texts.h"
#include "analysis/summary.h"
#include "export/exporters.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

// Braces would be taken for placeholders.
static json_t *message(const char *text) {
    size_t capacity = 2 * strlen(text) + 1;
    struct text escaped = text_over(allocate(capacity), capacity);
    for (; *text; text++)
        text_add(&escaped, *text == '{' ? "{{" : *text == '}' ? "}}" : "%c", *text);
    json_t *object = json_pack("{ss}", "text", escaped.data);
    free(escaped.data);
    return object;
}

// Code scanning wants paths relative to the checkout, which is taken to be the working directory.
static json_t *artifact_location(const char *path) {
    char *folder = getcwd(NULL, 0);
    size_t length = folder ? strlen(folder) : 0;
    if (length && strncmp(path, folder, length) == 0 && path[length] == '/')
        path += length + 1;
    free(folder);
    LOCAL_TEXT(uri, 16 * KIB);
    text_add(&uri, "%s", *path == '/' ? "file://" : "");
    for (; *path; path++)
        text_add(&uri, isalnum((unsigned char)*path) || strchr("/-._~", *path) ? "%c" : "%%%02X", (unsigned char)*path);
    return json_pack("{ss}", "uri", uri.data);
}

static json_t *location(const struct traced_finding *finding) {
    json_t *place =
        json_pack("{s[{ss}]}", "logicalLocations", "name", *finding->function ? finding->function : finding->location);
    if (finding->line)
        json_object_set_new(place, "physicalLocation",
                            json_pack("{so s{sI}}", "artifactLocation", artifact_location(finding->file), "region",
                                      "startLine", (json_int_t)finding->line));
    return place;
}

void export_sarif(struct trace **traces, FILE *out) {
    struct summary summary = summarise(traces);
    json_t *rules = json_array(), *results = json_array();
    for (const struct rule_text *rule = rule_texts; rule->id; rule++)
        json_array_append_new(rules, json_pack("{ss so so s{ss}}", "id", rule->id, "shortDescription",
                                               message(rule->meaning), "help", message(rule->fix),
                                               "defaultConfiguration", "level", severity_name(rule->severity)));
    for (const struct finding_group *group = summary.findings; group < summary.findings + arrlen(summary.findings);
         group++) {
        const struct traced_finding *finding = group->first;
        char *processes = group_processes_text(group);
        json_array_append_new(results,
                              json_pack("{ss ss so s[o] sI s{ss ss}}", "ruleId", finding->rule, "level",
                                        severity_name(finding->severity), "message", message(finding->message),
                                        "locations", location(finding), "occurrenceCount", (json_int_t)group->count,
                                        "properties", "processes", processes, "text", finding->text));
        free(processes);
    }
    write_json(json_pack("{ss ss s[{s{s{ss ss so}} so}]}", "$schema", "https://json.schemastore.org/sarif-2.1.0.json",
                         "version", "2.1.0", "runs", "tool", "driver", "name", "clsan", "version", CLSAN_VERSION,
                         "rules", rules, "results", results),
               out);
    fputc('\n', out);
    summary_free(&summary);
}
