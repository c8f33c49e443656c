#include "rewrite/emit/edits.h"

enum phase { CLOSING, BETWEEN, OPENING, REPLACING };

static struct edit {
    long order[5]; // the offset, the phase, and from the inside out: the node, the layer and the age
    size_t removed;
    const char *text;
} * edits;

static void add(size_t offset, enum phase phase, unsigned depth, enum layer layer, size_t removed, const char *text) {
    long sign = phase == OPENING ? -1 : 1, age = arrlen(edits);
    arrput(edits, ((struct edit){{(long)offset, phase, -sign * depth, sign * layer, sign * age}, removed, text}));
}

void wrap(const struct node *node, enum layer layer, const char *before, const char *after) {
    if (source.nesting[node->start] != source.nesting[node->end])
        decline("line %u has an expression whose extent clang gets wrong; split it", line_at(node->start)->number);
    add(node->start, OPENING, node->depth, layer, 0, before);
    add(node->end, CLOSING, node->depth, layer, 0, after);
}

void replace(const struct node *node, const char *text) {
    add(node->start, REPLACING, 0, 0, node->end - node->start, text);
}

void splice(size_t offset, size_t removed, const char *text) {
    add(offset, BETWEEN, 0, 0, removed, text);
}

static int compare_edits(const void *left, const void *right) {
    const long *a = ((const struct edit *)left)->order, *b = ((const struct edit *)right)->order;
    size_t i = 0;
    while (i + 1 < COUNT_OF(edits->order) && a[i] == b[i])
        i++;
    return (a[i] > b[i]) - (a[i] < b[i]);
}

const char *edited_text(size_t start, size_t end) {
    char *text = NULL;
    size_t at = start;
    if (edits)
        qsort(edits, arrlen(edits), sizeof *edits, compare_edits);
    for (const struct edit *edit = edits; edit < edits + arrlen(edits); edit++) {
        size_t offset = edit->order[0];
        if (offset < start || offset >= end)
            continue;
        append(&text, "%.*s%s", (int)(larger(offset, at) - at), source.text + at, edit->text);
        at = larger(offset + edit->removed, at);
    }
    append(&text, "%.*s", (int)(end - smaller(at, end)), source.text + at);
    return text;
}
