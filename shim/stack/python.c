#include "stack/python.h"

#include "base/arena.h"
#include "base/linker.h"
#include "base/text.h"

#include <stdlib.h>

enum { NONE = -1 };

// Offsets in CPython's structures, taken from each version's headers.
struct layout {
    int minor_version;
    int thread_to_cframe, to_frame;
    int frame_previous, frame_code, frame_instruction, frame_owner, frame_variables;
    int code_file, code_name, code_bytecode;
    int ascii_header, compact_header;
};

static const struct layout layouts[] = {
    {10, NONE, 24, 24, 32, 96, NONE, 352, 104, 112, NONE, 48, 72},
    {11, 56, 8, 48, 32, 56, 69, 72, 112, 120, 184, 48, 72},
    {12, 56, 0, 8, 0, 56, 70, 72, 112, 120, 192, 40, 56},
    {13, NONE, 72, 8, 0, 56, 70, 72, 112, 120, 200, 40, 56},
    {14, NONE, 72, 8, 0, 56, 74, 80, 112, 120, 208, 40, 56},
    {15, NONE, 72, 8, 0, 56, 74, 80, 112, 120, 208, 40, 56},
};

enum { OBJECT_TYPE = 8, STRING_LENGTH = 16, STRING_STATE = 32, BYTES_DATA = 32, LONGEST_IN_UTF8 = 4 };
enum { FIRST_INTERNAL_OWNER = 3, REFERENCE_TAG_BITS = 3, CODE_UNIT = 2 };

static const struct layout *layout;
static const char *(*this_thread_state)(void);
static int (*offset_to_line)(const void *code, int offset);
static int (*is_initialised)(void);
static const void *code_type, *string_type, *bytes_type;
static const struct link_map *interpreter;

void python_find(void) {
    const char *(*get_version)(void) = linker_find(RTLD_DEFAULT, "Py_GetVersion");
    const char *version = get_version ? get_version() : "";
    if (strncmp(version, "3.", 2) != 0 || strstr(version, "free-threading"))
        return;
    this_thread_state = linker_find(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    offset_to_line = linker_find(RTLD_DEFAULT, "PyCode_Addr2Line");
    is_initialised = linker_find(RTLD_DEFAULT, "Py_IsInitialized");
    code_type = linker_find(RTLD_DEFAULT, "PyCode_Type");
    string_type = linker_find(RTLD_DEFAULT, "PyUnicode_Type");
    bytes_type = linker_find(RTLD_DEFAULT, "PyBytes_Type");
    interpreter = linker_object_at(get_version);
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (layouts[i].minor_version == strtol(version + 2, NULL, 10) && this_thread_state && offset_to_line &&
            is_initialised)
            layout = &layouts[i];
}

bool python_is_present(void) {
    return layout;
}

bool python_is_interpreter(uintptr_t instruction) {
    return linker_object_at((void *)instruction) == interpreter;
}

static const char *pointer_at(const char *structure, int offset) {
    return *(const char *const *)(structure + offset);
}

static const char *object_at(const char *frame, int offset) {
    return (char *)((uintptr_t)pointer_at(frame, offset) & ~(uintptr_t)REFERENCE_TAG_BITS);
}

size_t python_frames(struct python_frame *frames, size_t capacity) {
    const char *holder = layout && is_initialised() ? this_thread_state() : NULL;
    if (holder && layout->thread_to_cframe != NONE)
        holder = pointer_at(holder, layout->thread_to_cframe);
    size_t count = 0;
    for (const char *frame = holder ? pointer_at(holder, layout->to_frame) : NULL; frame && count < capacity;
         frame = pointer_at(frame, layout->frame_previous)) {
        if (layout->frame_owner != NONE && frame[layout->frame_owner] >= FIRST_INTERNAL_OWNER)
            continue;
        const char *code = object_at(frame, layout->frame_code);
        if (!code || pointer_at(code, OBJECT_TYPE) != code_type)
            continue;
        ptrdiff_t offset = layout->code_bytecode == NONE
                               ? (ptrdiff_t)CODE_UNIT * *(const int *)(frame + layout->frame_instruction)
                               : pointer_at(frame, layout->frame_instruction) - (code + layout->code_bytecode);
        frames[count++] = (struct python_frame){code, (int)offset, frame};
    }
    return count;
}

struct characters {
    const char *data;
    size_t count, width;
    bool is_ascii;
};

static struct characters characters_of(const char *string) {
    unsigned state = (uint8_t)string[STRING_STATE];
    bool compact = state >> 5 & 1, ascii = state >> 6 & 1;
    return (struct characters){.data = string + (ascii ? layout->ascii_header : layout->compact_header),
                               .count = compact ? *(const size_t *)(string + STRING_LENGTH) : 0,
                               .width = state >> 2 & 7,
                               .is_ascii = ascii};
}

uint64_t python_hash(uint64_t hash, const struct python_frame *frame) {
    struct characters file = characters_of(pointer_at(frame->code, layout->code_file));
    struct characters name = characters_of(pointer_at(frame->code, layout->code_name));
    hash = hash_bytes(hash_mix(hash, (uintptr_t)frame->code + frame->offset), file.data, file.count * file.width);
    return hash_bytes(hash, name.data, name.count * name.width);
}

static char *copy_as_utf8(struct characters characters) {
    char *text = arena_allocate(characters.count * (characters.is_ascii ? 1 : LONGEST_IN_UTF8) + 1), *end = text;
    for (size_t i = 0; i < characters.count; i++) {
        uint32_t code = 0;
        memcpy(&code, characters.data + i * characters.width, characters.width);
        int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *end++ = (char)(trailing ? 0xff80 >> trailing | code >> 6 * trailing : code);
        while (trailing--)
            *end++ = (char)(0x80 | (code >> 6 * trailing & 0x3f));
    }
    return text;
}

static struct interned *name_in(const char *code, int member) {
    struct characters characters = characters_of(pointer_at(code, member));
    if (characters.is_ascii)
        return intern_bytes(characters.data, characters.count);
    char *text = copy_as_utf8(characters);
    struct interned *name = intern(text);
    arena_free(text);
    return name;
}

struct python_position python_position(const struct python_frame *frame) {
    return (struct python_position){.file = name_in(frame->code, layout->code_file),
                                    .function = name_in(frame->code, layout->code_name),
                                    .line = offset_to_line(frame->code, frame->offset)};
}

char *python_parameter_text(const struct python_frame *frame, int index) {
    const char *object = object_at(frame->record, layout->frame_variables + index * (int)sizeof object);
    if (!object)
        return NULL;
    const void *type = pointer_at(object, OBJECT_TYPE);
    if (type == bytes_type)
        return arena_copy_string(object + BYTES_DATA);
    return type == string_type ? copy_as_utf8(characters_of(object)) : NULL;
}
