#include "tables.h"

#include "../support.h"

#include <string.h>

struct sink sinks[SPACES];

// stb's maps keep the order of insertion, so an index is a row's number.
static struct {
    size_t key;
    const char *value;
} * lines, *barriers, *objects;

size_t place_at(size_t offset, enum action action) {
    const struct source_line *line = line_at(&source, offset);
    size_t key = 2 * line->start + (action == ACTION_DIVERGES);
    if (hmgeti(lines, key) < 0) {
        char *file = printable_copy(line->file, strcspn(line->file, "\t"));
        hmput(lines, key, format_string("L\t%u\t%s\t%s", line->number, file, line_text(&source, line)));
    }
    return hmgeti(lines, key) * ACTION_CODES + action;
}

size_t tally_at(size_t offset) {
    size_t line = place_at(offset, ACTION_DIVERGES) / ACTION_CODES;
    hmput(barriers, line, format_string("B\t%zu", line));
    return hmgeti(barriers, line);
}

size_t barrier_count(void) {
    return hmlen(barriers);
}

size_t object_number(CXCursor declaration, int argument) {
    size_t key = position_of(declaration);
    if (hmgeti(objects, key) < 0) {
        CXType type = clang_getCanonicalType(clang_getCursorType(declaration));
        bool is_array = argument < 0 && type.kind == CXType_ConstantArray;
        bool has_index = (argument >= 0 || is_array) && pointee_of(type).kind != CXType_ConstantArray;
        long long element =
            has_index && pointee_of(type).kind != CXType_Void ? clang_Type_getSizeOf(pointee_of(type)) : 0;
        hmput(objects, key,
              format_string("O\t%d\t%lld\t%s %s\t%s", argument, element < 0 ? 0 : element,
                            space_name(argument >= 0 ? pointee_space(type) : space_of(type)),
                            argument >= 0 ? "buffer"
                            : is_array    ? "array"
                                          : "variable",
                            name_of(declaration)));
    }
    return hmgeti(objects, key);
}

size_t line_count(void) {
    return hmlen(lines);
}

void write_tables(FILE *out) {
    for (ptrdiff_t i = 0; i < hmlen(lines); i++)
        fprintf(out, "%s\n", lines[i].value);
    for (ptrdiff_t i = 0; i < hmlen(barriers); i++)
        fprintf(out, "%s\n", barriers[i].value);
    for (ptrdiff_t i = 0; i < hmlen(objects); i++)
        fprintf(out, "%s\n", objects[i].value);
}

void sink_must_hold(enum space space, size_t size, size_t alignment) {
    sinks[space] = (struct sink){larger(sinks[space].size, size), larger(sinks[space].alignment, alignment)};
}
