#include "symbols/variables.h"

#include <dwarf.h>
#include <stdlib.h>

#if defined(__x86_64__)
enum { FRAME_POINTER = 6 };
#else
enum { FRAME_POINTER = 29 };
#endif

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

void print_local_variables(Dwfl_Module *module, Dwarf_Addr address) {
    Dwarf_Addr bias, unused, start, end;
    if (!dwfl_module_getdwarf(module, &bias))
        return;
    Dwarf_Die unit;
    if (!find_unit(module, address, &unit)) {
        printf("%lx %lx\n", address, address + 1);
        return;
    }
    size_t ranges = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&unit, at, &unused, &start, &end)) > 0;)
        printf("%s%lx %lx", ranges++ ? " " : "", start, end);
    printf("\n");
    int language = dwarf_srclang(&unit);
    bool is_c = language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11 || language == DW_LANG_C;
    print_locals((struct walk){.is_optimised = is_optimised(&unit), .is_c = is_c}, &unit);
}
