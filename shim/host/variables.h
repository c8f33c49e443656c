// The program's static and stack variables, from its symbols and debug information. The caller holds the lock,
// which these let go of while the helper reads a file for the first time.
#pragma once

#include "stack/modules.h"

struct variable {
    uintptr_t start;
    size_t size;
    const char *name;
    const char *type; // of a local one, as base/type_format.h has it
};

bool static_variable_at(struct module *module, uintptr_t address, struct variable *variable);

struct stack_object {
    uintptr_t limit;          // nothing that starts at the address can reach past this
    struct variable variable; // the name is NULL if there is only the frame to go by
};

// For an address in one of this thread's frames. Walks the stack, and may run the helper.
bool stack_object_at(uintptr_t address, struct stack_object *object);

// Shows each variable of the program's nearest frames, and of their units, that holds the address or points to it.
typedef void variable_taker(void *data, const struct variable *variable, bool points);
void variables_at(uintptr_t address, const void *caller, variable_taker *take, void *data);
