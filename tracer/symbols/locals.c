#include "symbols/variables.h"

#include "base/variable_format.h"
#include "symbols/layouts.h"

#include <dwarf.h>
#include <stdlib.h>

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
    return operation && operation->atom == DW_OP_reg0 + FRAME_POINTER_REGISTER ? BASE_FRAME_POINTER : BASE_UNKNOWN;
}

static void print_type(const char *layout) {
    static struct {
        const char *key;
        size_t value;
    } * numbers;
    bool is_new = hmgeti(numbers, layout) < 0;
    size_t count = hmlen(numbers);
    if (is_new)
        hmput(numbers, layout, count);
    printf("%zx %s\t", hmget(numbers, layout), is_new ? layout : "");
}

// A static variable is in scope everywhere.
static void print_in_scope(Dwarf_Die *scope, enum base base, enum variable_role role, const char *layout,
                           uint64_t offset, uint64_t size, const char *name) {
    Dwarf_Addr unused, start = 0, end = UINT64_MAX;
    for (ptrdiff_t at = 0; base == BASE_MODULE ? !at++ : (at = dwarf_ranges(scope, at, &unused, &start, &end)) > 0;) {
        printf("%lx %lx %x %x ", start, end, base, role);
        print_type(layout);
        print_variable(offset, size, name);
    }
}

// clang keeps a static variable's address in a table.
static bool find_static(Dwarf_Die *variable, const Dwarf_Op *location, Dwarf_Addr *address) {
    Dwarf_Attribute attribute, entry;
    return location->atom == DW_OP_addr ||
           (location->atom == DW_OP_addrx &&
            dwarf_getlocation_attr(dwarf_attr(variable, DW_AT_location, &attribute), location, &entry) == 0 &&
            dwarf_formaddr(&entry, address) == 0);
}

static void print_local(const struct walk *walk, Dwarf_Die *scope, Dwarf_Die *variable) {
    const Dwarf_Op *location = single_operation(variable, DW_AT_location);
    Dwarf_Addr start = location ? location->number : 0;
    enum base base = !location                                                ? BASE_UNKNOWN
                     : location->atom == DW_OP_fbreg                          ? walk->base
                     : location->atom == DW_OP_breg0 + FRAME_POINTER_REGISTER ? BASE_FRAME_POINTER
                     : find_static(variable, location, &start)                ? BASE_MODULE
                                                                              : BASE_UNKNOWN;
    Dwarf_Die type;
    Dwarf_Word size;
    const char *name = dwarf_diename(variable);
    if (base == BASE_UNKNOWN || !name || !type_of(variable, &type) || dwarf_aggregate_size(&type, &size) != 0 || !size)
        return;
    // Optimisers and C++ make temporaries that can lie where a variable will be later.
    bool has_own_slot = !walk->is_optimised && (walk->is_c || dwarf_tag(&type) == DW_TAG_array_type);
    print_in_scope(scope, base, has_own_slot ? VARIABLE_IN_OWN_SLOT : VARIABLE_IN_SHARED_SLOT, layout_of(type), start,
                   size, name);
    const struct pointer_part *pointers = pointers_in(type);
    for (const struct pointer_part *pointer = pointers; pointer < pointers + arrlen(pointers); pointer++)
        print_in_scope(scope, base, VARIABLE_POINTER, pointer->pointee, start + pointer->offset, sizeof(void *), name);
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
