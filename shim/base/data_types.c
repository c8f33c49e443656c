#include "base/data_types.h"

#include "base/arena.h"

#include <stdlib.h>

enum { LOWER_CASE = 'a' - 'A' };

static struct member member_from(char *text) {
    struct member member = {.offset = strtoul(strsep(&text, " "), NULL, 10)};
    if (!text || !*text)
        return (struct member){.scalar = SCALAR_NONE, .path = ""};
    member.is_vector = !(*text & LOWER_CASE);
    member.scalar = *text | LOWER_CASE;
    member.width = strtoul(text + 1, &text, 10);
    member.count = strtoul(text, &text, 10);
    member.path = text + !!*text;
    return member;
}

const struct data_type *data_type_from(const char *text) {
    static struct table types;
    uint64_t key = hash_string(0, text);
    struct data_type *type = (struct data_type *)table_find(&types, key);
    if (type || !strchr(text, ';'))
        return type;
    size_t parts = 0;
    for (const char *at = text; (at = strchr(at, ';')); at++)
        parts++;
    char *rest = arena_copy_string(text);
    type = arena_allocate(sizeof *type + parts * sizeof *type->members);
    type->entry.key = key;
    type->name = strsep(&rest, ";");
    type->size = strtoul(strsep(&rest, ";"), NULL, 10);
    while (rest)
        type->members[type->count++] = member_from(strsep(&rest, ";"));
    type->is_struct = type->count != 1 || *type->members[0].path;
    table_insert(&types, &type->entry);
    return type;
}

const struct data_type *number_type(const char *name, enum scalar scalar, size_t width, size_t lanes) {
    LOCAL_TEXT(text, 256);
    text_add(&text, TYPE_FORMAT MEMBER_FORMAT, name, width * (lanes == 3 ? 4 : lanes), (size_t)0,
             (int)scalar - (lanes > 1) * LOWER_CASE, width, lanes, "");
    return data_type_from(text.data);
}

void add_member(struct text *text, const struct member *member) {
    text_add(text, "%s%.0zu %s", scalar_name(member->scalar, member->width), member->is_vector ? member->count : 0,
             member->path);
    if (!member->is_vector && member->count > 1)
        text_add(text, "[%zu]", member->count);
    text_add(text, " at %zu", member->offset);
}
