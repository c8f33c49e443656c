#include "base/imports.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LARGEST_SEARCHED (64 * MIB)

static const Elf64_Phdr *segment_of_type(const struct dl_phdr_info *object, uint32_t type) {
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == type)
            return &object->dlpi_phdr[i];
    return NULL;
}

const void *object_dynamic_section(const struct dl_phdr_info *object) {
    const Elf64_Phdr *segment = segment_of_type(object, PT_DYNAMIC);
    return segment ? (const void *)(object->dlpi_addr + segment->p_vaddr) : NULL;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *object, int64_t tag) {
    for (const Elf64_Dyn *entry = object_dynamic_section(object); entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

// glibc relocates these where it can write to the section.
static const void *dynamic_address(const struct dl_phdr_info *object, int64_t tag) {
    uintptr_t value = dynamic_value(object, tag);
    return (const void *)(value && value < object->dlpi_addr ? value + object->dlpi_addr : value);
}

static void write_slot(const struct dl_phdr_info *object, void **slot, void *target) {
    const Elf64_Phdr *sealed = segment_of_type(object, PT_GNU_RELRO);
    uintptr_t page_size = getpagesize(), page = (uintptr_t)slot & -page_size,
              start = sealed ? object->dlpi_addr + sealed->p_vaddr : 0;
    bool is_sealed = sealed && page >= (start & -page_size) && page < ((start + sealed->p_memsz) & -page_size);
    if (is_sealed && syscall(SYS_mprotect, page, page_size, PROT_READ | PROT_WRITE) != 0)
        return;
    *slot = target;
    if (is_sealed)
        syscall(SYS_mprotect, page, page_size, PROT_READ);
}

// Returns whether there is any slot for the name, and fills those unless `target` is NULL.
static bool visit_slots(const struct dl_phdr_info *object, const char *name, void *target) {
    static const int64_t tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const Elf64_Sym *symbols = dynamic_address(object, DT_SYMTAB);
    const char *names = dynamic_address(object, DT_STRTAB);
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const Elf64_Rela *relocations = dynamic_address(object, tables[i][0]);
        for (size_t j = relocations ? dynamic_value(object, tables[i][1]) / sizeof *relocations : 0; j--;) {
            uint64_t info = relocations[j].r_info;
            if (!is_function_relocation(ELF64_R_TYPE(info)) ||
                strcmp(names + symbols[ELF64_R_SYM(info)].st_name, name) != 0)
                continue;
            found = true;
            if (target)
                write_slot(object, (void **)(object->dlpi_addr + relocations[j].r_offset), target);
        }
    }
    return found;
}

bool object_imports(const struct dl_phdr_info *object, const char *name) {
    return visit_slots(object, name, NULL);
}

void object_redirect_import(const struct dl_phdr_info *object, const char *name, void *target) {
    visit_slots(object, name, target);
}

bool object_has_string(const struct dl_phdr_info *object, const char *string) {
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            segment->p_filesz <= LARGEST_SEARCHED &&
            memmem((void *)(object->dlpi_addr + segment->p_vaddr), segment->p_filesz, string, strlen(string) + 1))
            return true;
    return false;
}
