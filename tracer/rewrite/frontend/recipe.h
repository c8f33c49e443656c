// The units that a program is made of.
#pragma once

#include "rewrite/frontend/build_options.h"

#include "base/cache.h"

struct header {
    const char *name, *text;
};

struct unit {
    struct build_options options;
    const char *folder, *source;
    bool promises_finite_math; // by its options or the link's
    bool seeks_nans;           // all the same
    uint64_t time_ns;          // of its compilation
    struct header *headers;    // an stb array of the embedded ones
    struct cache_key key;      // of all that

    // From expand.h.
    const char *expanded; // with the preprocessor's line markers
    bool reads_files, files_may_have_changed;
    long version;
    bool has_generic_space;
};

struct recipe {
    struct unit **units;      // an stb array
    const char *link_options; // NULL if it was built in one step
};

struct recipe read_recipe(char *fields);
bool recipe_has_option(const struct recipe *recipe, const char *option);
