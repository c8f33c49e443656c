// The functions that a loaded object takes from others.
#pragma once

#include "base/common.h"

#include <link.h>

const void *object_dynamic_section(const struct dl_phdr_info *object);
bool object_imports(const struct dl_phdr_info *object, const char *name);
// Makes its calls to a function go elsewhere.
void object_redirect_import(const struct dl_phdr_info *object, const char *name, void *target);
// Among its constants. A segment of over 64 MiB is not searched.
bool object_has_string(const struct dl_phdr_info *object, const char *string);
