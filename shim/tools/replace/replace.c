// replace=DIR: each source is kept in a file, and one that has been edited there takes the program's place.
#include "base/c_strings.h"
#include "base/folders.h"
#include "base/helper.h"
#include "base/options.h"
#include "base/output.h"
#include "base/process.h"
#include "base/tokens.h"
#include "call/answer.h"
#include "model/programs.h"
#include "tools/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define LARGEST_SOURCE (32 * MIB)
// PyOpenCL ends a source with this and a random number.
#define CACHE_DEFEAT "\n\n__constant int pyopencl_defeat_cache_"

// Of a program whose source has been replaced.
struct original {
    struct attachment attachment;
    cl_program program; // built from that, once binaries are asked for
    uint32_t build;
    char source[];
};

struct replacement {
    const char *text;
    struct original *original;
};

static const struct attachment_kind original_kind = {sizeof(struct original)};

static void add_path(struct text *path, const char *source, size_t length) {
    struct tokenizer tokenizer = tokenizer_over(source);
    struct token token, name = {"program", strlen("program"), 0, false};
    while ((token = next_token(&tokenizer)).length && !token_is_one_of(token, "kernel __kernel"))
        continue;
    while ((token = next_token(&tokenizer)).length && !token_is(token, "void"))
        continue;
    if (token_is_word(token = next_token(&tokenizer)))
        name = token;
    process_add_path(path, options.replace);
    text_add(path, "/%.*s-%08x.cl", (int)smaller(name.length, 100), name.text, (uint32_t)hash_bytes(0, source, length));
}

struct keeping {
    char *path;
    const char *source;
    size_t length;
    int error;
};

// It appears whole or not at all, since another process may be about to read it.
static int keep(void *data) {
    struct keeping *keeping = data;
    LOCAL_TEXT(draft, PATH_MAX + 32);
    text_add(&draft, "%s.%d", keeping->path, getpid());
    make_folders_for(keeping->path, 0700);
    int file = open(draft.data, O_WRONLY | O_CREAT | O_EXCL, 0600);
    errno = file < 0 ? errno : EFBIG;
    bool is_kept = file >= 0 && write(file, keeping->source, keeping->length) == (ssize_t)keeping->length &&
                   (link(draft.data, keeping->path) == 0 || errno == EEXIST);
    keeping->error = is_kept ? 0 : errno;
    if (file >= 0)
        unlink(draft.data);
    return 0;
}

// In arena memory. NULL, and errno, if it cannot be read.
static char *read_file(const char *path) {
    UNCANCELLABLE_SCOPE;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct stat status = {0};
    char *text = fstat(file, &status) == 0 && (size_t)status.st_size <= LARGEST_SOURCE
                     ? arena_allocate(status.st_size + 1)
                     : NULL;
    int error = !text                                   ? EFBIG
                : read(file, text, status.st_size) < 0  ? errno
                : strlen(text) < (size_t)status.st_size ? EILSEQ
                : *text                                 ? 0
                                                        : ENODATA;
    close(file);
    errno = error;
    return error ? (arena_free(text), NULL) : text;
}

static bool is_same_text(const char *saved, const char *source, size_t length) {
    const char *end = source + length;
    for (source += byte_order_mark_length(source);; saved++, source++) {
        saved += *saved == '\r';
        source += source < end && *source == '\r';
        if (source == end || *saved != *source)
            return !saved[strspn(saved, "\r\n")] && source + strspn(source, "\r\n") >= end;
    }
}

static struct replacement *replace(struct call *call, const char *path, const char *source, const char *edited) {
    struct text text =
        text_over(arena_allocate(4 * strlen(path) + 32 + strlen(edited)), 4 * strlen(path) + 32 + strlen(edited));
    text_add(&text, "#line 1 ");
    add_c_string(&text, path);
    text_add(&text, "\n");
    text_append(&text, edited, strlen(edited));
    struct replacement *replacement =
        arena_copy(&(struct replacement){text.data, arena_allocate(sizeof(struct original) + strlen(source) + 1)},
                   sizeof *replacement);
    memcpy(replacement->original->source, source, strlen(source));
    call->forwarded.clCreateProgramWithSource.count = 1;
    call->forwarded.clCreateProgramWithSource.strings = &replacement->text;
    call->forwarded.clCreateProgramWithSource.lengths = NULL;
    output_notice("a program's source is replaced by %s", path);
    return replacement;
}

static OUT_OF_LINE struct replacement *look_for_edits(struct call *call) {
    const __auto_type args = &call->args.clCreateProgramWithSource;
    for (size_t i = 0; i < larger(args->count, 1); i++)
        if (!args->count || !args->strings || !args->strings[i])
            return NULL;
    char *source = join_sources(call);
    const char *tail = strstr(source, CACHE_DEFEAT);
    size_t length = tail ? (size_t)(tail - source) : strlen(source);
    LOCAL_TEXT(path, PATH_MAX);
    add_path(&path, source, length);
    char *saved = read_file(path.data), *edited = saved ? saved + byte_order_mark_length(saved) : NULL;
    struct keeping keeping = {path.data, source, length, saved || !length ? 0 : errno};
    if (keeping.error == ENOENT)
        run_apart(keep, &keeping);
    if (keeping.error)
        output_notice("the program's own source is used, since %s cannot be: %s", path.data,
                      keeping.error == EILSEQ    ? "it is not UTF-8 text"
                      : keeping.error == ENODATA ? "it is empty"
                                                 : strerrordesc_np(keeping.error));
    struct replacement *replacement =
        edited && !is_same_text(edited, source, length) ? replace(call, path.data, source, edited) : NULL;
    arena_free(saved);
    arena_free(source);
    return replacement;
}

// A binary of the edited source would live on in the program's cache, and be run when nothing says so.
static void give_original_binaries(struct call *call, struct object *program, struct original *original) {
    const char *source = original->source;
    cl_program_binary_type type = 0;
    if (!original->program || original->build != program->program.builds) {
        const struct object *device = program_first_built_device(program);
        if (original->program)
            DRIVER(clReleaseProgram, original->program);
        original->program = DRIVER(clCreateProgramWithSource, object_handle(program->context), 1, &source, NULL, NULL);
        original->build = program->program.builds;
        if (device)
            DRIVER_ASK(clGetProgramBuildInfo, &type, object_handle(program), object_handle(device),
                       CL_PROGRAM_BINARY_TYPE);
    }
    if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
        DRIVER(clBuildProgram, original->program, 0, NULL, program->program.options, NULL, NULL);
    else if (type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT)
        DRIVER(clCompileProgram, original->program, 0, NULL, program->program.options, 0, NULL, NULL, NULL, NULL);
    call->forwarded.clGetProgramInfo.program = original->program;
}

static OUT_OF_LINE void *prepare(struct call *call) {
    struct object *first = call->objects[0], *program = first && first->kind == OBJECT_KERNEL ? first->parent : first;
    struct original *original = program ? attachment_of(program, &original_kind) : NULL;
    static bool has_said;
    if (call->function == FN_clCreateProgramWithSource)
        return look_for_edits(call);
    if (call->function == FN_clCreateProgramWithBinary && !has_said) {
        has_said = true;
        output_notice("a program from a binary cannot be replaced; if that is a cache, empty it or turn it off");
    } else if (original && call->function == FN_clGetProgramInfo &&
               (call_query(call).name == CL_PROGRAM_BINARY_SIZES || call_query(call).name == CL_PROGRAM_BINARIES)) {
        give_original_binaries(call, program, original);
    } else if (original && original->program && program->destroyed) {
        cl_program handle = original->program;
        original->program = NULL;
        DRIVER(clReleaseProgram, handle);
    }
    return NULL;
}

STAGE void *replace_prepare(struct call *call, const struct function_row *row) {
    (void)row;
    return UNLIKELY(*options.replace) ? prepare(call) : NULL;
}

STAGE void replace_commit(struct call *call, const struct function_row *row, void *state) {
    struct replacement *replacement = state;
    if (row->kind != FUNCTION_CREATE || !replacement)
        return;
    if (!call->created)
        return replace_rollback(call, state);
    arena_free(call->created->program.source);
    call->created->program.source = (char *)replacement->text;
    call->created->program.is_replaced = true;
    attach(call->created, &original_kind, &replacement->original->attachment);
    arena_free(replacement);
}

void replace_rollback(struct call *call, void *state) {
    const struct replacement *replacement = state;
    (void)call;
    arena_free(replacement->text);
    arena_free(replacement->original);
    arena_free(replacement);
}

WITHOUT_SETTLED(replace)
WITHOUT_AFTER_FORK(replace)
