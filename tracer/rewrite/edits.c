#include "edits.h"

#include "../support.h"

#include <stdlib.h>
#include <string.h>

static struct edit **edits;

struct edit *reserve_edit(size_t offset) {
    struct edit *edit = allocate(sizeof *edit);
    *edit = (struct edit){.offset = offset, .text = "", .sequence = arrlen(edits)};
    arrput(edits, edit);
    return edit;
}

struct edit *insert(size_t offset, const char *format, ...) {
    struct edit *edit = reserve_edit(offset);
    va_list arguments;
    va_start(arguments, format);
    edit->text = format_list(format, arguments);
    va_end(arguments);
    return edit;
}

const char *unevaluated_text(const struct node *node, const struct edit *opening) {
    const char *text = "";
    size_t at = node->start;
    for (struct edit **edit = edits + opening->sequence; edit < edits + arrlen(edits); edit++) {
        if (!(*edit)->unevaluated || (*edit)->offset < at || (*edit)->offset >= node->end)
            continue;
        text = format_string("%s%.*s%s", text, (int)((*edit)->offset - at), source.text + at, (*edit)->unevaluated);
        at = (*edit)->offset;
    }
    return format_string("%s%.*s", text, (int)(node->end - smaller(at, node->end)), source.text + at);
}

static int compare_edits(const void *left, const void *right) {
    const struct edit *a = *(struct edit *const *)left, *b = *(struct edit *const *)right;
    return a->offset != b->offset ? compare_numbers(&a->offset, &b->offset)
                                  : compare_numbers(&a->sequence, &b->sequence);
}

void write_edited(FILE *out) {
    size_t at = 0;
    if (edits)
        qsort(edits, arrlen(edits), sizeof *edits, compare_edits);
    for (struct edit **edit = edits; edit < edits + arrlen(edits); edit++) {
        fwrite(source.text + at, 1, larger((*edit)->offset, at) - at, out);
        fputs((*edit)->text, out);
        at = larger((*edit)->offset + (*edit)->removed, at);
    }
    fputs(source.text + at, out);
}
