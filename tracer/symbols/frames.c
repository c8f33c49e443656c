#include "symbols/frames.h"

#include "symbols/debug_info.h"

#include <dwarf.h>
#include <stdlib.h>

static char *path_in_unit(Dwarf_Die *unit, const char *file) {
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    return *file == '/' || !folder ? format_string("%s", file) : format_string("%s/%s", folder, file);
}

// Takes over `function`.
static void add_frame(struct source_frame **frames, const struct raw_frame *raw, char *function, Dwarf_Die *unit,
                      const char *file, unsigned line) {
    struct source_frame frame = {.function = function, .module = format_string("%s", raw->is_python ? "" : raw->path)};
    if (line && file) {
        frame.file = unit ? path_in_unit(unit, file) : format_string("%s", file);
        frame.location = format_string("%s:%u", basename(file), line);
        frame.line = line;
    } else {
        frame.file = format_string("%s", "");
        frame.location = format_string("%s%s0x%lx", basename(frame.module), *frame.module ? "+" : "", raw->position);
    }
    arrput(*frames, frame);
}

static char *function_name(Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    name = name ? name : dwarf_diename(function);
    return demangled(name ? name : "");
}

static char *symbol_name(Dwfl_Module *module, uint64_t address) {
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = module ? dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL) : NULL;
    return demangled(name && offset < symbol.st_size ? name : "");
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

static bool has_any(const char *text, const char *const *parts, bool at_start) {
    for (; *parts; parts++)
        if (at_start ? strncmp(text, *parts, strlen(*parts)) == 0 : strstr(text, *parts) != NULL)
            return true;
    return false;
}

static bool is_system_module(const char *path) {
    static const char *const names[] = {"libc.so",    "ld-linux",  "libm.so",       "libstdc++", "libc++",
                                        "libgcc_s",   "libasan",   "libffi",        "_ctypes",   "libOpenCL",
                                        "libpocl",    "libLLVM",   "libclang",      "libnvidia", "libintelocl",
                                        "libRusticl", "libpython", "libpthread.so", NULL};
    return has_any(basename(path), names, true) || strstr(path, "/pyopencl");
}

static void resolve_native(struct source_frame **frames, const struct raw_frame *raw) {
    Dwfl_Module *module = open_module(raw->path, raw->identity);
    Dwarf_Die unit, *innermost = NULL, *scopes = NULL;
    if (!module || !find_unit(module, raw->position, &unit))
        return add_frame(frames, raw, symbol_name(module, raw->position), NULL, NULL, 0);
    Dwarf_Line *row = dwarf_getsrc_die(&unit, raw->position);
    const char *file = dwarf_linesrc(row, NULL, NULL);
    int line = 0;
    dwarf_lineno(row, &line);
    // The first call gives the scopes of an inlined function's definition, the second those of its caller.
    int count = dwarf_getscopes(&unit, raw->position, &innermost) > 0 ? dwarf_getscopes_die(innermost, &scopes) : 0;
    for (int i = 0; i < count && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++) {
        Dwarf_Files *files;
        if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
            continue;
        add_frame(frames, raw, function_name(&scopes[i]), &unit, file, line);
        file = dwarf_filesrc(files, number_attribute(&scopes[i], DW_AT_call_file), NULL, NULL);
        line = (int)number_attribute(&scopes[i], DW_AT_call_line);
    }
    add_frame(frames, raw, symbol_name(module, raw->position), &unit, file, line);
    free(innermost);
    free(scopes);
}

static bool is_in_libc(const struct raw_frame *raw) {
    return !raw->is_python && strncmp(basename(raw->path), "libc.so", 7) == 0;
}

static bool is_at_entry_point(const struct raw_frame *raw) {
    enum { ENTRY_CODE_SIZE = 64 };
    Dwfl_Module *module = raw->is_python ? NULL : open_module(raw->path, raw->identity);
    GElf_Addr bias;
    GElf_Ehdr header;
    return module && gelf_getehdr(dwfl_module_getelf(module, &bias), &header) &&
           raw->position - header.e_entry < ENTRY_CODE_SIZE;
}

// Start-up code says nothing, and libc's debug information is slow to load.
static size_t count_without_start_up(const struct raw_frame *raw, size_t count) {
    enum { FRAMES_AROUND_MAIN = 2 };
    size_t least = 1;
    // Any further frames of libc's are those of exit, which are worth seeing.
    if (count > 2 && is_in_libc(&raw[count - 2]) && is_at_entry_point(&raw[count - 1]))
        least = larger(--count - FRAMES_AROUND_MAIN, 1);
    while (count > least && (is_in_libc(&raw[count - 1]) || (!raw[count - 1].is_python && !*raw[count - 1].path)))
        count--;
    return count;
}

struct source_frame *resolve_frames(const struct raw_frame *raw, size_t count) {
    struct source_frame *frames = NULL;
    count = count_without_start_up(raw, count);
    for (size_t i = 0;
         i < count && !(frames && *arrlast(frames).module && strcmp(arrlast(frames).function, "main") == 0); i++) {
        if (raw[i].is_python)
            add_frame(&frames, &raw[i], format_string("%s", raw[i].identity), NULL, raw[i].path, raw[i].position);
        else
            resolve_native(&frames, &raw[i]);
    }
    return frames;
}

void free_frames(struct source_frame *frames) {
    for (ptrdiff_t i = 0; i < arrlen(frames); i++) {
        free(frames[i].function);
        free(frames[i].file);
        free(frames[i].module);
        free(frames[i].location);
    }
    arrfree(frames);
}

bool is_foreign_code(const char *module, const char *file, const char *function) {
    static const char *const files[] = {"/usr/include/",   "/include/c++/", "/opencl.hpp", "/cl2.hpp",  "/cl.hpp",
                                        "/boost/compute/", "/pyopencl/",    "/pytools/",   "<pyopencl", "<generated",
                                        "<frozen",         "/rustc/",       NULL};
    static const char *const functions[] = {"cl::", "std::", "__gnu_cxx::", "boost::compute::", NULL};
    return is_system_module(module) || has_any(file, files, false) || has_any(function, functions, true);
}

// Lower is more likely to be the user's own.
static int distance_from_user_code(const struct source_frame *frame) {
    static const char *const libraries[] = {"/site-packages/", "/dist-packages/", "/lib/python3", "/.cargo/registry/",
                                            NULL};
    return is_foreign_code(frame->module, frame->file, frame->function) ? 3
           : !frame->line                                               ? 2
                                                                        : has_any(frame->file, libraries, false);
}

const struct source_frame *user_frame(const struct source_frame *frames) {
    const struct source_frame *best = frames;
    for (ptrdiff_t i = 1; i < arrlen(frames); i++)
        if (distance_from_user_code(&frames[i]) < distance_from_user_code(best))
            best = &frames[i];
    return best;
}
