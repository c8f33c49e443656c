// Tells the library how large the program's variables are. Numbers are hexadecimal, and a variable is
//     START SIZE IS_FLOATING NAME
//
// clsan statics PATH BUILD_ID          a variable on each line, in order of address
// clsan locals PATH BUILD_ID ADDRESS   the ranges of code that the reply covers, or nothing if there is no DWARF; then
//     SCOPE_START SCOPE_END FROM_FRAME_POINTER HAS_OWN_SLOT variable
// where START is an offset from the frame pointer, or else from the frame's end.
#include "commands.h"
#include "debug_info.h"

#include <dwarf.h>
#include <stdlib.h>

#if defined(__x86_64__)
enum { FRAME_POINTER = 6 };
#else
enum { FRAME_POINTER = 29 };
#endif

struct symbol {
    uint64_t start, size;
    const char *name;
};

static void print_variable(uint64_t start, uint64_t size, bool is_floating, const char *name) {
    char *printable = printable_copy(name, strlen(name));
    printf("%lx %lx %d %s\n", start, size, is_floating, printable);
    free(printable);
}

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

int statics_command(int count, char **arguments) {
    Dwfl_Module *module = count == 3 ? open_module(arguments[1], arguments[2]) : NULL;
    struct symbol *symbols = NULL;
    for (int i = 0, total = module ? dwfl_module_getsymtab(module) : 0; i < total; i++) {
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
        print_variable(merged.start, merged.size, false, name);
        free(name);
    }
    arrfree(symbols);
    return EXIT_SUCCESS;
}

enum base { BASE_UNKNOWN, BASE_FRAME_END, BASE_FRAME_POINTER };

struct walk {
    bool is_optimised, is_c;
    enum base base;
};

static const Dwarf_Op *single_operation(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    return dwarf_attr(die, name, &attribute) && dwarf_getlocation(&attribute, &operations, &count) == 0 && count == 1
               ? operations
               : NULL;
}

static enum base base_of(Dwarf_Die *function) {
    const Dwarf_Op *operation = single_operation(function, DW_AT_frame_base);
    if (operation && operation->atom == DW_OP_call_frame_cfa)
        return BASE_FRAME_END;
    return operation && operation->atom == DW_OP_reg0 + FRAME_POINTER ? BASE_FRAME_POINTER : BASE_UNKNOWN;
}

static bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static bool is_floating(Dwarf_Die type) {
    while (dwarf_tag(&type) == DW_TAG_array_type)
        if (!type_of(&type, &type))
            return false;
    Dwarf_Attribute attribute;
    Dwarf_Word encoding = 0;
    dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding);
    return encoding == DW_ATE_float;
}

static void print_local(const struct walk *walk, Dwarf_Die *scope, Dwarf_Die *variable) {
    const Dwarf_Op *location = single_operation(variable, DW_AT_location);
    enum base base = !location                                       ? BASE_UNKNOWN
                     : location->atom == DW_OP_fbreg                 ? walk->base
                     : location->atom == DW_OP_breg0 + FRAME_POINTER ? BASE_FRAME_POINTER
                                                                     : BASE_UNKNOWN;
    Dwarf_Die type;
    Dwarf_Word size;
    const char *name = dwarf_diename(variable);
    if (base == BASE_UNKNOWN || !name || !type_of(variable, &type) || dwarf_aggregate_size(&type, &size) != 0 || !size)
        return;
    // Optimisers and C++ make temporaries that can lie where a variable will be later.
    bool has_own_slot = !walk->is_optimised && (walk->is_c || dwarf_tag(&type) == DW_TAG_array_type);
    Dwarf_Addr unused, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(scope, at, &unused, &start, &end)) > 0;) {
        printf("%lx %lx %d %d ", start, end, base == BASE_FRAME_POINTER, has_own_slot);
        print_variable(location->number, size, is_floating(type), name);
    }
}

static void print_locals(struct walk walk, Dwarf_Die *scope) {
    Dwarf_Die child;
    if (dwarf_tag(scope) == DW_TAG_subprogram) {
        walk.base = base_of(scope);
        walk.is_optimised |= walk.base == BASE_FRAME_POINTER && (dwarf_hasattr(scope, DW_AT_call_all_calls) ||
                                                                 dwarf_hasattr(scope, DW_AT_GNU_all_call_sites));
    }
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            print_local(&walk, scope, &child);
        else if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine ||
                 tag == DW_TAG_namespace)
            print_locals(walk, &child);
    }
}

// gcc lists its flags. clang does not, but marks the functions that it has optimised.
static bool is_optimised(Dwarf_Die *unit) {
    Dwarf_Attribute attribute;
    const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute)), *level = NULL;
    if (!producer)
        return true;
    for (const char *flag = producer; (flag = strstr(flag, " -O")); flag++)
        level = flag + 3;
    return level ? *level != '0' : !strstr(producer, "clang") && !strstr(producer, " -g");
}

int locals_command(int count, char **arguments) {
    Dwfl_Module *module = count == 4 ? open_module(arguments[1], arguments[2]) : NULL;
    Dwarf_Addr bias, unused, start, end, address = module ? strtoull(arguments[3], NULL, 0) : 0;
    if (!module || !dwfl_module_getdwarf(module, &bias))
        return EXIT_SUCCESS;
    Dwarf_Die unit;
    if (!find_unit(module, address, &unit)) {
        printf("%lx %lx\n", address, address + 1);
        return EXIT_SUCCESS;
    }
    size_t ranges = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&unit, at, &unused, &start, &end)) > 0;)
        printf("%s%lx %lx", ranges++ ? " " : "", start, end);
    printf("\n");
    int language = dwarf_srclang(&unit);
    bool is_c = language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11 || language == DW_LANG_C;
    print_locals((struct walk){.is_optimised = is_optimised(&unit), .is_c = is_c}, &unit);
    return EXIT_SUCCESS;
}
