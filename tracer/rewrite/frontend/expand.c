#include "rewrite/frontend/expand.h"

#include "rewrite/frontend/device_macros.h"
#include "rewrite/frontend/preprocess.h"
#include "rewrite/support.h"

enum { OLDEST_VERSION = 120, GENERIC_VERSION = 200 };

// Headers may be gone or changed by the time that a unit is linked, or its binary is loaded.
static struct cache_entry snapshot_entry(const struct unit *unit, const struct setting *setting, bool is_guessed) {
    struct cache_entry entry = {setting->cache_folder, "expanded", unit->key};
    cache_key_add_string(&entry.key, setting->device);
    cache_key_add(&entry.key, &is_guessed, sizeof is_guessed);
    return entry;
}

static bool recall_snapshot(struct unit *unit, struct cache_entry entry) {
    char *text = unit->files_may_have_changed && unit->time_ns ? cache_read(&entry, allocate) : NULL;
    if (!text)
        return false;
    unit->version = strtol(text, &text, 10);
    unit->has_generic_space = strtol(text, &text, 10);
    unit->expanded = text + 1;
    return unit->reads_files = true;
}

static void keep_snapshot(const struct unit *unit, struct cache_entry entry) {
    if (unit->reads_files && unit->time_ns)
        cache_write(&entry, format_string("%ld %d\n%s", unit->version, unit->has_generic_space, unit->expanded));
}

// Returns whether there were any.
static bool guess_lacking(const struct unit *unit, struct guesses *guesses) {
    const char **names = guesses ? device_macros_lacking() : NULL;
    EACH (name, names)
        guess_macro(guesses, unit, name);
    return names;
}

const char *expand_unit(struct unit *unit, const struct setting *setting) {
    unit->files_may_have_changed = unit->time_ns != setting->build_time_ns;
    if (recall_snapshot(unit, snapshot_entry(unit, setting, false)) ||
        (setting->guesses && recall_snapshot(unit, snapshot_entry(unit, setting, true))))
        return NULL;
    unit->files_may_have_changed &= unit->time_ns != 0;
    device_macros_load(setting->answers, &unit->options);
    device_macros_want_from_source(unit->source);
    guess_lacking(unit, setting->guesses);
    // Each round can bring in headers with conditionals of their own.
    const char *error;
    do
        error = preprocess(unit);
    while (guess_lacking(unit, setting->guesses));
    if (device_macros_lacking())
        return device_macros_probe();
    if (error)
        decline("clang cannot preprocess the source: %s; are its headers still there?", error);
    unit->version = (long)larger(device_macro_number("__OPENCL_C_VERSION__"), OLDEST_VERSION);
    unit->has_generic_space =
        unit->version == GENERIC_VERSION ||
        (unit->version > GENERIC_VERSION && device_macro_number("__opencl_c_generic_address_space"));
    if (!setting->guesses || !setting->guesses->doubtful)
        keep_snapshot(unit, snapshot_entry(unit, setting, setting->guesses));
    return NULL;
}
