#include "symbols/variables.h"

#include <stdlib.h>

struct symbol {
    uint64_t start, size;
    const char *name;
};

static int compare_symbols(const void *left, const void *right) {
    const struct symbol *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->size < b->size) - (a->size > b->size);
}

// In a section of its own, a run of variables may well be meant as one array.
static bool is_ordinary_section(Elf *elf, GElf_Word index) {
    size_t names;
    GElf_Shdr header;
    const char *name = elf_getshdrstrndx(elf, &names) == 0 && gelf_getshdr(elf_getscn(elf, index), &header)
                           ? elf_strptr(elf, names, header.sh_name)
                           : NULL;
    return name && (strcmp(name, ".data") == 0 || strcmp(name, ".bss") == 0 || strcmp(name, ".rodata") == 0 ||
                    strcmp(name, ".data.rel.ro") == 0);
}

void print_static_variables(Dwfl_Module *module) {
    struct symbol *symbols = NULL;
    for (int i = 0, total = dwfl_module_getsymtab(module); i < total; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word section;
        Elf *elf;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, &section, &elf, NULL);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size && is_ordinary_section(elf, section))
            arrput(symbols, ((struct symbol){address, symbol.st_size, name}));
    }
    if (symbols)
        qsort(symbols, arrlen(symbols), sizeof *symbols, compare_symbols);
    for (ptrdiff_t i = 0; i < arrlen(symbols);) {
        // Aliases overlap, and count as one.
        struct symbol merged = symbols[i];
        for (; i < arrlen(symbols) && symbols[i].start < merged.start + merged.size; i++)
            merged.size = larger(merged.size, symbols[i].start + symbols[i].size - merged.start);
        char *name = demangled(merged.name);
        // A function's static variable has a number after its name.
        name[strcspn(name, ".")] = '\0';
        print_variable(merged.start, merged.size, name);
        free(name);
    }
    arrfree(symbols);
}
