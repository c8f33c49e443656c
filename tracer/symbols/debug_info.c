#include "symbols/debug_info.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool has_build_id(Dwfl_Module *module, const char *wanted) {
    const unsigned char *bytes;
    GElf_Addr address;
    LOCAL_TEXT(text, 129);
    for (int i = 0, size = dwfl_module_build_id(module, &bytes, &address); i < size; i++)
        text_add(&text, "%02x", bytes[i]);
    return strcmp(text.data, wanted) == 0;
}

// libdw has no switch for its debuginfod client, the one thing that this program would ever load. Keeping it out means
// that no server is asked about a module, and saves more time than all the rest takes.
void *dlopen(const char *path, int flags) {
    (void)path, (void)flags;
    return NULL;
}

static Dwfl_Module *load(const char *path) {
    static const Dwfl_Callbacks callbacks = {dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                             dwfl_offline_section_address, NULL};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, path, path, -1, 0, true);
    dwfl_report_end(session, NULL, NULL);
    if (!module)
        dwfl_end(session);
    return module;
}

Dwfl_Module *open_module(const char *path, const char *build_id) {
    static struct {
        char *key;
        Dwfl_Module *value;
    } * modules;
    if (!modules)
        sh_new_strdup(modules);
    if (shgeti(modules, path) < 0)
        shput(modules, path, load(path));
    Dwfl_Module *module = shget(modules, path);
    return module && has_build_id(module, build_id) ? module : NULL;
}

static bool find_linked_unit(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Die *unit) {
    Dwarf_Addr bias;
    Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
    if (!dwarf || bias)
        return false;
    if (dwarf_addrdie(dwarf, address, unit))
        return true;
    // clang leaves out the index of addresses.
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL) == 0;)
        if (dwarf_haspc(unit, address) > 0)
            return true;
    return false;
}

bool find_unit(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Die *unit) {
    uint8_t type;
    Dwarf_Die split;
    if (!find_linked_unit(module, address, unit))
        return false;
    // -gsplit-dwarf leaves variables and inlined calls in a file beside the object file.
    if (dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 && type == DW_UT_skeleton &&
        split.addr)
        *unit = split;
    return true;
}

char *demangled(const char *symbol) {
    char *plain = format_string("%.*s", (int)strcspn(symbol, "@"), symbol),
         *name = cplus_demangle(plain, DMGL_AUTO | DMGL_ANSI);
    if (!name)
        return plain;
    free(plain);
    return name;
}
