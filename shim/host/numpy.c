// Each word near a frame is tried as an object, so this needs neither the GIL nor a version's layout of frames. The
// offsets are the same in NumPy 1 and 2.
#include "host/numpy.h"

#include "base/peek.h"
#include "base/text.h"
#include "base/type_format.h"
#include "stack/python.h"

enum { FRAMES = 3, WORDS_PER_FRAME = 192, TYPE_NAME = 3, TYPE_BASE = 32, DEEPEST_SUBCLASS = 4, PAGE = 4096 };

struct array {
    uintptr_t references, type, data;
    int dimensions;
    const int64_t *sizes, *strides;
    const void *base;
    const char *description;
};

struct description {
    uintptr_t references, type, scalar_type;
};

static const struct element {
    const char *name;
    enum scalar scalar;
    size_t width, lanes;
} elements[] = {
    {"float64", SCALAR_FLOATING, 8, 1},   {"float32", SCALAR_FLOATING, 4, 1},    {"float16", SCALAR_FLOATING, 2, 1},
    {"complex64", SCALAR_FLOATING, 4, 2}, {"complex128", SCALAR_FLOATING, 8, 2}, {"int64", SCALAR_SIGNED, 8, 1},
    {"longlong", SCALAR_SIGNED, 8, 1},    {"int32", SCALAR_SIGNED, 4, 1},        {"int16", SCALAR_SIGNED, 2, 1},
    {"uint64", SCALAR_UNSIGNED, 8, 1},    {"uint32", SCALAR_UNSIGNED, 4, 1},     {"uint16", SCALAR_UNSIGNED, 2, 1},
};

struct type_name {
    char text[24]; // without "numpy."; empty for a type that is not NumPy's
};

static uintptr_t word_of(uintptr_t object, size_t index) {
    uintptr_t word = 0;
    return peek(&word, (const uintptr_t *)object + index, sizeof word) ? word : 0;
}

static struct type_name numpy_name(uintptr_t type) {
    struct {
        char prefix[sizeof "numpy." - 1];
        struct type_name name;
    } whole;
    for (int depth = 0; type && depth < DEEPEST_SUBCLASS; depth++, type = word_of(type, TYPE_BASE))
        if (peek(&whole, (void *)word_of(type, TYPE_NAME), sizeof whole) &&
            memcmp(whole.prefix, "numpy.", sizeof whole.prefix) == 0)
            return whole.name.text[sizeof whole.name.text - 1] = '\0', whole.name;
    return (struct type_name){""};
}

// The least step between elements. That of a dimension of one element means nothing.
static size_t element_size(const struct array *array) {
    size_t least = SIZE_MAX;
    for (int i = 0; i < array->dimensions && i < 8; i++)
        if (word_of((uintptr_t)array->sizes, i) > 1)
            least = smaller(least, word_of((uintptr_t)array->strides, i));
    return least == SIZE_MAX ? 0 : least;
}

static void add_layout(struct text *text, struct type_name name, size_t size) {
    for (const struct element *element = elements; element < elements + COUNT_OF(elements); element++)
        if (strcmp(name.text, element->name) == 0)
            return text_add(text, TYPE_FORMAT MEMBER_FORMAT, element->name, element->width * element->lanes, (size_t)0,
                            element->lanes > 1 ? 'F' : (int)element->scalar, element->width, element->lanes, "");
    if (strcmp(name.text, "void") == 0 && size)
        text_add(text, TYPE_FORMAT, "structured dtype", size);
    else
        text_add(text, TYPE_FORMAT MEMBER_FORMAT, "bytes", (size_t)1, (size_t)0, SCALAR_UNSIGNED, (size_t)1, (size_t)1,
                 "");
}

// A freed object's count is 0, or has become a link.
static void try_object(uintptr_t object, uintptr_t address, variable_taker *take, void *data) {
    struct array array = {0};
    struct description description;
    bool is_scalar = object + offsetof(struct array, data) == address;
    if (!peek(&array, (void *)object, is_scalar ? offsetof(struct array, data) : sizeof array) ||
        (!is_scalar && array.data != address) || !array.references || array.references > UINT32_MAX)
        return;
    struct type_name name = numpy_name(array.type);
    if (!is_scalar && strcmp(name.text, "ndarray") == 0 && peek(&description, array.description, sizeof description))
        name = numpy_name(description.scalar_type);
    else if (!is_scalar)
        return;
    LOCAL_TEXT(layout, 128);
    add_layout(&layout, name, element_size(&array));
    take(data, &(struct variable){address, SIZE_MAX, is_scalar ? "a NumPy scalar" : "a NumPy array", layout.data},
         false);
}

void numpy_objects_at(uintptr_t address, variable_taker *take, void *data) {
    struct python_frame frames[FRAMES];
    uintptr_t tried[256] = {0};
    for (size_t i = 0, count = python_frames(frames, FRAMES); i < count; i++) {
        uintptr_t words[WORDS_PER_FRAME] = {0};
        if (!peek(words, frames[i].record, sizeof words))
            peek(words, frames[i].record, smaller(sizeof words, PAGE - (uintptr_t)frames[i].record % PAGE));
        for (const uintptr_t *word = words; word < words + WORDS_PER_FRAME; word++) {
            // Since Python 3.14, the lowest bits may be a tag.
            uintptr_t object = *word & ~(uintptr_t)3, *slot = &tried[object / 16 % COUNT_OF(tried)];
            if (object > UINT16_MAX && !(object >> 48) && object % sizeof object == 0 && *slot != object)
                try_object(*slot = object, address, take, data);
        }
    }
}
