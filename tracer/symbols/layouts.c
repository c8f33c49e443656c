#include "symbols/layouts.h"

#include "base/type_format.h"

#include <ctype.h>
#include <dwarf.h>
#include <stdlib.h>

enum { DEEPEST_MEMBER = 8, MOST_POINTERS = 16 };

struct parts {
    struct text members;
    size_t member_count;
    struct pointer_part *pointers;
    bool wants_pointers;
};

struct place {
    uint64_t offset;
    const char *path;
    unsigned depth;
};

bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static uint64_t number_at(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

static uint64_t size_of(Dwarf_Die type) {
    Dwarf_Word size = 0;
    return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
}

static bool is_struct(Dwarf_Die type) {
    return dwarf_tag(&type) == DW_TAG_structure_type || dwarf_tag(&type) == DW_TAG_class_type;
}

static bool is_member(Dwarf_Die *die) {
    return (dwarf_tag(die) == DW_TAG_member && !dwarf_hasattr(die, DW_AT_declaration)) ||
           dwarf_tag(die) == DW_TAG_inheritance;
}

// The array that a std::array is made of, or that Khronos's vector types have first.
static bool wrapped_array(Dwarf_Die type, Dwarf_Die *array) {
    Dwarf_Die member;
    int end = is_struct(type) || dwarf_tag(&type) == DW_TAG_union_type ? dwarf_child(&type, &member) : 1;
    while (!end && !is_member(&member))
        end = dwarf_siblingof(&member, &member);
    const char *name = end ? NULL : dwarf_diename(&member);
    return name &&
           (is_struct(type) ? strcmp(name, "_M_elems") == 0 || strcmp(name, "__elems_") == 0
                            : strcmp(name, "s") == 0) &&
           type_of(&member, array) && dwarf_tag(array) == DW_TAG_array_type;
}

static Dwarf_Die element_of(Dwarf_Die type) {
    Dwarf_Die inner;
    for (int depth = 0; depth < DEEPEST_MEMBER; depth++, type = inner)
        if (dwarf_tag(&type) == DW_TAG_array_type ? !type_of(&type, &inner)
                                                  : !is_struct(type) || !wrapped_array(type, &inner))
            break;
    return type;
}

struct number {
    enum scalar scalar;
    uint64_t width;
    bool is_vector;
};

static struct number number_in(Dwarf_Die type) {
    Dwarf_Die array;
    bool is_vector = dwarf_tag(&type) == DW_TAG_union_type && wrapped_array(type, &array);
    type = is_vector ? element_of(array) : type;
    if (dwarf_tag(&type) == DW_TAG_enumeration_type)
        return (struct number){SCALAR_SIGNED, size_of(type), false};
    switch (dwarf_tag(&type) == DW_TAG_base_type ? number_at(&type, DW_AT_encoding) : 0) {
    case 0:
        return (struct number){SCALAR_NONE, 1, false};
    case DW_ATE_complex_float:
        return (struct number){SCALAR_FLOATING, size_of(type) / 2, true};
    case DW_ATE_float:
        return (struct number){SCALAR_FLOATING, size_of(type), is_vector};
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return (struct number){SCALAR_SIGNED, size_of(type), is_vector};
    default:
        return (struct number){SCALAR_UNSIGNED, size_of(type), is_vector};
    }
}

static void add_run(struct parts *parts, struct place place, int scalar, uint64_t width, uint64_t size) {
    if (parts->member_count++ < MOST_MEMBERS && width)
        text_add(&parts->members, MEMBER_FORMAT, place.offset, scalar, width, size / width, place.path);
}

static void add_parts(struct parts *parts, struct place place, Dwarf_Die type);

static void add_members(struct parts *parts, struct place place, Dwarf_Die type) {
    Dwarf_Die member, member_type;
    for (int end = dwarf_child(&type, &member); !end && parts->member_count < MOST_MEMBERS;
         end = dwarf_siblingof(&member, &member)) {
        if (!is_member(&member) || dwarf_hasattr(&member, DW_AT_bit_size) || !type_of(&member, &member_type))
            continue;
        const char *name = dwarf_diename(&member);
        LOCAL_TEXT(path, 256);
        text_add(&path, "%s%s%s", place.path, *place.path && name ? "." : "", name ? name : "");
        add_parts(
            parts,
            (struct place){place.offset + number_at(&member, DW_AT_data_member_location), path.data, place.depth + 1},
            member_type);
    }
}

static void add_elements(struct parts *parts, struct place place, Dwarf_Die element, uint64_t count) {
    for (uint64_t i = 0; i < smaller(count, MOST_MEMBERS) && parts->member_count < MOST_MEMBERS; i++) {
        LOCAL_TEXT(path, 256);
        text_add(&path, "%s[%lu]", place.path, i);
        add_parts(parts, (struct place){place.offset + i * size_of(element), path.data, place.depth + 1}, element);
    }
}

static void add_parts(struct parts *parts, struct place place, Dwarf_Die type) {
    Dwarf_Die element = element_of(type), pointee;
    struct number number = number_in(element);
    bool is_array = element.addr != type.addr;
    int tag = dwarf_tag(&type);
    if (number.scalar != SCALAR_NONE)
        return add_run(parts, place, number.is_vector && !is_array ? toupper(number.scalar) : (int)number.scalar,
                       number.width, size_of(type));
    size_t element_size = size_of(element);
    if (is_array && element_size && place.depth < DEEPEST_MEMBER)
        return add_elements(parts, place, element, size_of(type) / element_size);
    if (is_struct(type) && place.depth < DEEPEST_MEMBER)
        return add_members(parts, place, type);
    add_run(parts, place, SCALAR_NONE, 1, size_of(type));
    if (parts->wants_pointers && arrlen(parts->pointers) < MOST_POINTERS &&
        (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type) &&
        type_of(&type, &pointee) && *layout_of(pointee))
        arrput(parts->pointers, ((struct pointer_part){place.offset, layout_of(pointee)}));
}

static char *new_layout(Dwarf_Die type) {
    const char *name = dwarf_diename(&type);
    LOCAL_TEXT(text, 16 * KIB);
    text_add(&text, TYPE_FORMAT,
             name && !strchr(name, ';') && strlen(name) < 64 ? name
             : is_struct(type)                               ? "struct"
                                                             : "vector",
             size_of(type));
    struct parts parts = {.members = text};
    add_parts(&parts, (struct place){0, "", 0}, type);
    return printable_copy(parts.members.data, parts.members.length);
}

const char *layout_of(Dwarf_Die type) {
    static struct {
        void *key;
        char *value;
    } * known;
    type = element_of(type);
    if (!size_of(type) || (!is_struct(type) && number_in(type).scalar == SCALAR_NONE))
        return "";
    if (hmgeti(known, type.addr) < 0) {
        char *layout = new_layout(type);
        hmput(known, type.addr, layout);
    }
    return hmget(known, type.addr);
}

const struct pointer_part *pointers_in(Dwarf_Die type) {
    static struct {
        void *key;
        struct pointer_part *value;
    } * known;
    if (hmgeti(known, type.addr) < 0) {
        LOCAL_TEXT(unused, 1);
        struct parts parts = {.members = unused, .wants_pointers = true};
        add_parts(&parts, (struct place){0, "", 0}, type);
        hmput(known, type.addr, parts.pointers);
    }
    return hmget(known, type.addr);
}
