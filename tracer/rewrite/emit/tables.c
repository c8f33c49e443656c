#include "rewrite/emit/tables.h"

#include "rewrite/emit/frames.h"
#include "tools/instrument/report_format.h"

struct sink sinks[SPACES];

// stb's maps keep the order of insertion, so an index is a row's number.
static struct row {
    size_t key;
    const char *value;
} * lines, *barriers, *sink_spaces;
static struct {
    char *key;
    bool value;
} * objects, *values;

// A barrier has a row of its own, so that its line can have a bad access too.
static size_t line_index(size_t offset, bool is_barrier) {
    const struct source_line *line = line_at(offset);
    size_t key = 2 * line->start + is_barrier;
    if (hmgeti(lines, key) < 0)
        hmput(lines, key, format_string("L\t%u\t%s\t%s", line->number, line_file(line), line_text(line)));
    return hmgeti(lines, key);
}

size_t place_at(size_t offset, bool writes) {
    return 2 * line_index(offset, false) + writes;
}

size_t place_of(const struct operation *operation) {
    return place_at((operation->lvalue ? operation->lvalue : operation->node)->start, operation->writes);
}

size_t tally_at(size_t offset) {
    size_t line = line_index(offset, true);
    hmput(barriers, line, format_string("B\t%zu", line));
    return hmgeti(barriers, line);
}

static size_t object_number(int argument, const char *strides, const char *kind, const char *name) {
    char *row = format_string("O\t%d\t%s\t%s\t%s", argument, strides, kind, name);
    shput(objects, row, true);
    return shgeti(objects, row);
}

static size_t text_number(const char *text) {
    char *row = format_string("V\t%s", text);
    shput(values, row, true);
    return shgeti(values, row);
}

static const char *strides_of(CXType type) {
    char *strides = NULL;
    for (bool goes_on = is_pointer(type); goes_on && size_of(pointee_of(type)); goes_on = is_array(type)) {
        type = pointee_of(type);
        append(&strides, "%s%zu", strides ? " " : "", size_of(type));
    }
    return or_empty(strides);
}

size_t variable_number(const struct variable *variable) {
    CXType type = variable->node->type;
    return object_number(-1, is_array(type) ? strides_of(type) : "",
                         format_string("%s %s", space_name(variable->space), is_array(type) ? "array" : "variable"),
                         variable->name);
}

size_t argument_number(const struct variable *parameter) {
    CXType type = parameter->node->type;
    return object_number(parameter->parameter, strides_of(type),
                         is_pointer(type) ? format_string("%s buffer", space_name(pointee_space(type))) : KIND_IMAGE,
                         parameter->name);
}

static const char *short_text(const struct node *node) {
    enum { LONGEST = 80 };
    char *name = NULL;
    for (const char *at = source.text + node->start; at < source.text + node->end && arrlen(name) < LONGEST; at++)
        append(&name, "%c", strchr("\t\r\n", *at) ? ' ' : *at);
    return or_empty(name);
}

size_t part_number(const struct node *array, const char *kind, size_t element) {
    return object_number(-1, format_string("%zu", element), kind, short_text(array));
}

size_t value_number(const struct node *expression) {
    return text_number(short_text(expression));
}

size_t pointee_number(struct node *pointer) {
    pointer = bare(pointer);
    return is_unary(pointer, "&") ? value_number(pointer->children[0])
                                  : text_number(format_string("what %s points to", short_text(pointer)));
}

size_t shared_allocation_number(void) {
    return object_number(-1, "", "shared allocation", "a pointer from memory");
}

size_t line_count(void) {
    return hmlen(lines);
}

size_t barrier_count(void) {
    return hmlen(barriers);
}

void append_tables(char **table) {
    for (ptrdiff_t i = 0; i < hmlen(lines); i++)
        append(table, "%s\n", lines[i].value);
    for (ptrdiff_t i = 0; i < hmlen(barriers); i++)
        append(table, "%s\n", barriers[i].value);
    for (ptrdiff_t i = 0; i < shlen(objects); i++)
        append(table, "%s\n", objects[i].key);
    for (ptrdiff_t i = 0; i < shlen(values); i++)
        append(table, "%s\n", values[i].key);
}

void sink_must_hold(enum space space, size_t size, size_t alignment) {
    size_t key = current->number * SPACES + space;
    hmput(sink_spaces, key, "");
    sinks[space] = (struct sink){larger(sinks[space].size, size), larger(sinks[space].alignment, alignment)};
}

bool needs_sink(struct function *kernel, enum space space) {
    bool needs = false;
    EACH (function, functions_reached(kernel)) {
        size_t key = function->number * SPACES + space;
        needs |= hmgeti(sink_spaces, key) >= 0;
    }
    return needs;
}
