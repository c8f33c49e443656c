// Names for the API's numbers.
#pragma once

#include "api/kinds.h"
#include "base/text.h"

// Traces hold these numbers, so the list only ever grows at its end.
enum name_group {
    NAMES_CONSTANT,
    NAMES_EXECUTION_STATUS,
    NAMES_DEVICE_TYPE,
    NAMES_QUEUE_FLAGS,
    NAMES_MEM_FLAGS,
    NAMES_MAP_FLAGS,
    NAMES_MIGRATION_FLAGS,
    NAME_GROUPS
};

// Both fall back on the number. They are returned by value, to be used in place: status_name(status).text.
struct value_name {
    char text[200];
};
struct value_name value_name(enum name_group group, uint64_t value);
struct value_name status_name(int status);

// The bits of a flag word that have no name.
uint64_t unnamed_flags(enum name_group group, uint64_t flags);

const char *object_kind_name(enum object_kind kind);
