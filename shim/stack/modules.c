#include "stack/modules.h"

#include "base/arena.h"
#include "base/linker.h"
#include "base/process.h"

static void add_build_id(struct text *text, const ElfW(Ehdr) * header, uintptr_t bias) {
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_phoff != sizeof *header)
        return;
    const ElfW(Phdr) *segments = (const void *)(header + 1);
    for (const ElfW(Phdr) *segment = segments; segment < segments + header->e_phnum; segment++) {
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
        LOCAL_TEXT(build_id, 129);
        add_build_id(&build_id, found.dlfo_map_start, object->l_addr);
        module = arena_allocate(sizeof *module);
        *module = (struct module){
            .entry.key = key, .bias = object->l_addr, .path = path_of(object), .build_id = intern(build_id.data)};
        table_insert(&modules, &module->entry);
    }
    return module;
}
