#include "tools/capture/arrays.h"

#include "base/arena.h"
#include "device/events.h"
#include "device/own.h"

#include <sys/mman.h>

#define PART ".part"
#define CHUNK (64 * MIB)
#define PAGE (64 * KIB)

struct array_file {
    struct link link;
    struct folder *folder;  // held
    struct command *launch; // pinned
    cl_event event;
    char *mapping;
    size_t header_size, size;
    char name[];
};

static struct list pending;

static void add_number_type(struct text *text, enum scalar scalar, size_t width) {
    text_add(text, "'%c%c%zu'", width > 1 ? '<' : '|',
             scalar == SCALAR_FLOATING ? 'f'
             : scalar == SCALAR_SIGNED ? 'i'
                                       : 'u',
             width);
}

// A member's path has only the characters of C's names, dots and brackets.
static void add_fields(struct text *text, const struct data_type *type) {
    size_t end = 0;
    text_add(text, "[");
    for (const struct member *member = type->members; member <= type->members + type->count; member++) {
        size_t start = member < type->members + type->count ? member->offset : type->size;
        if (start > end)
            text_add(text, "('', '|V%zu'), ", start - end);
        if (member == type->members + type->count)
            break;
        text_add(text, "('");
        add_file_name(text, *member->path ? member->path : "unnamed");
        text_add(text, "', ");
        add_number_type(text, member->scalar, member->width);
        text_add(text, member->count > 1 ? ", (%zu,)), " : "), ", member->count);
        end = start + member->width * member->count;
    }
    text_add(text, "]");
}

// A buffer with an element for each work-item has the shape of the launch.
static void add_shape(struct text *text, const struct view *view, const struct work *work, size_t elements,
                      size_t lanes) {
    const size_t *extent = view->memory->kind == OBJECT_IMAGE ? view->memory->memory.image.extent
                           : work_items(work) == elements     ? work->global
                                                              : (size_t[]){elements, 1, 1};
    text_add(text, "(");
    for (int i = extent[2] > 1 ? 2 : extent[1] > 1 ? 1 : 0; i >= 0; i--)
        text_add(text, "%zu, ", extent[i]);
    text_add(text, lanes > 1 ? "%zu)" : ")", lanes);
}

static void add_header(struct text *text, const struct view *view, const struct work *work) {
    enum { PRELUDE = 10, ALIGNMENT = 64 };
    size_t element = view->width * view->lanes, lanes = view->size % element ? 1 : view->lanes;
    bool has_fields = view->type && view->type->is_struct && view->scalar == SCALAR_NONE && view->size % element == 0;
    text_add(text, "\x93NUMPY\1---{'descr': ");
    if (has_fields)
        add_fields(text, view->type);
    else
        add_number_type(text, view->scalar, view->width);
    text_add(text, ", 'fortran_order': False, 'shape': ");
    add_shape(text, view, work, view->size / view->width / lanes, has_fields ? 1 : lanes);
    text_add(text, "}");
    text_add(text, "%*s\n", (int)(ALIGNMENT - 1 - text->length % ALIGNMENT), "");
    memcpy(text->data + PRELUDE - 3, (uint8_t[]){0, (text->length - PRELUDE) & 0xff, (text->length - PRELUDE) >> 8}, 3);
}

struct array_file *array_file_new(struct folder *folder, const char *name, const struct view *view,
                                  const struct work *work) {
    struct text header = text_over(arena_allocate(32 * KIB), 32 * KIB);
    struct array_file *file = arena_allocate(sizeof *file + strlen(name) + sizeof PART);
    add_header(&header, view, work);
    *file = (struct array_file){.folder = folder, .header_size = header.length, .size = header.length + view->size};
    stpcpy(stpcpy(file->name, name), PART);
    bool is_made = folder_add(folder, file->name, header.data, header.length, file->size, (void **)&file->mapping);
    arena_free(header.data);
    folder->users += is_made;
    return is_made ? file : (arena_free(file), NULL);
}

void array_file_drop(struct array_file *file) {
    if (!file)
        return;
    if (file->mapping)
        pages_unmap(file->mapping, file->size);
    command_unpin(file->launch);
    folder_let_go(file->folder);
    arena_free(file);
}

// Where it can wait, each piece of a large one leaves the process's memory before the next is read.
void array_file_fill(struct array_file *file, const struct view *view, struct escort *escort) {
    if (!file)
        return;
    struct object *context = view->memory->context;
    struct source source = view_source(view, escort);
    bool needs_copy = source.buffer && !source.copy && view->memory->memory.flags & MEM_NO_HOST_READS;
    if (needs_copy && !(source.copy = own_buffer(context, 0, smaller(view->size, CHUNK), NULL)))
        escort->has_failed = true;
    bool has_begun = false;
    for (size_t done = 0, size; (size = smaller(view->size - done, CHUNK)) && !escort->has_failed; done += size) {
        char *into = file->mapping + file->header_size + done;
        if (needs_copy)
            ESCORT(escort, clEnqueueCopyBuffer, source.buffer, source.copy, source.offset + done, 0, size);
        has_begun |= source.buffer ? ESCORT(escort, clEnqueueReadBuffer, needs_copy ? source.copy : source.buffer,
                                            CL_FALSE, needs_copy ? 0 : source.offset + done, size, into)
                                   : ESCORT(escort, clEnqueueSVMMemcpy, CL_FALSE, into, source.shared + done, size);
        if (view->size > CHUNK && escort_wait(escort))
            madvise(file->mapping + done, round_up(size, PAGE) - PAGE, MADV_DONTNEED);
    }
    own_release_buffer(context, source.copy);
    file->launch = command_pin(escort->launch->command);
    if ((file->event = escort_event(escort)))
        return list_append(&pending, &file->link);
    file->mapping = has_begun ? NULL : file->mapping;
    array_file_drop(file);
}

// The driver may yet write to one that is unfinished, so that stays mapped.
static void finish(struct array_file *file, cl_int status) {
    char *name = arena_copy_string(file->name);
    name[strlen(name) - strlen(PART)] = '\0';
    if (status == CL_COMPLETE)
        folder_rename(file->folder, file->name, name);
    arena_free(name);
    DRIVER(clReleaseEvent, file->event);
    file->mapping = status > CL_COMPLETE ? NULL : file->mapping;
    array_file_drop(file);
}

void array_files_collect(uint64_t deadline_ns, const struct object *context) {
    for (size_t left = pending.count; left && pending.first; left--) {
        struct array_file *file = (struct array_file *)pending.first;
        const struct object *own = file->launch->queue->context;
        bool is_last_chance = deadline_ns && (!context || own == context);
        uint64_t until_ns = is_last_chance && !(file->launch->is_gated && !file->launch->awaited) ? deadline_ns : 0;
        list_remove(&pending, &file->link);
        cl_int status = event_poll(own, file->event, (struct patience){until_ns, until_ns});
        if (status <= CL_COMPLETE || is_last_chance)
            finish(file, status);
        else
            list_append(&pending, &file->link);
    }
}

void array_files_after_fork(void) {
    pending = (struct list){0};
}
