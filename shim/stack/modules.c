#include "stack/modules.h"

#include "base/arena.h"
#include "base/linker.h"
#include "base/process.h"

#include <sys/auxv.h>

static void add_build_id(struct text *text, const ElfW(Phdr) * segments, size_t count, uintptr_t bias) {
    for (const ElfW(Phdr) *segment = segments; segment < segments + count; segment++) {
        uintptr_t at = bias + segment->p_vaddr, end = at + segment->p_memsz;
        while (segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= end) {
            const ElfW(Nhdr) *note = (const void *)at;
            const uint8_t *content = (const uint8_t *)(note + 1) + round_up(note->n_namesz, 4);
            if (note->n_type == NT_GNU_BUILD_ID && strcmp((const char *)(note + 1), ELF_NOTE_GNU) == 0)
                for (size_t i = 0; i < note->n_descsz; i++)
                    text_add(text, "%02x", content[i]);
            at = (uintptr_t)content + round_up(note->n_descsz, 4);
        }
    }
}

static struct interned *build_id_of(const struct link_map *object, const ElfW(Ehdr) * header) {
    LOCAL_TEXT(text, 129);
    // If the program has gaps between its segments, glibc gives the start of a segment in place of the header.
    if (!*object->l_name)
        add_build_id(&text, (const void *)getauxval(AT_PHDR), getauxval(AT_PHNUM), object->l_addr);
    else if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_phoff == sizeof *header)
        add_build_id(&text, (const void *)(header + 1), header->e_phnum, object->l_addr);
    return intern(text.data);
}

static struct interned *path_of(const struct link_map *object) {
    LOCAL_TEXT(path, PATH_MAX);
    process_add_path(&path, *object->l_name ? object->l_name : process.executable);
    return intern(path.data);
}

struct module *module_at(uintptr_t address) {
    static struct table modules;
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return NULL;
    const struct link_map *object = found.dlfo_link_map;
    uint64_t key = hash_string(object->l_addr, object->l_name);
    struct module *module = (struct module *)table_find(&modules, key);
    if (!module) {
        module = arena_allocate(sizeof *module);
        *module = (struct module){.entry.key = key,
                                  .bias = object->l_addr,
                                  .path = path_of(object),
                                  .build_id = build_id_of(object, found.dlfo_map_start)};
        table_insert(&modules, &module->entry);
    }
    return module;
}
