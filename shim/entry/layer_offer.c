#include "entry/layer_offer.h"

#include "base/arena.h"
#include "base/imports.h"
#include "base/linker.h"
#include "base/lock.h"
#include "base/process.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE "OPENCL_LAYERS"

static atomic_bool is_on_offer, is_taken;

static char *with_offer(const char *name, char *value) {
    if (!is_on_offer || strcmp(name, VARIABLE) != 0)
        return value;
    // The last layer listed is the first to be called. The loader may keep the string.
    lock();
    char *others = arena_join(value ? value : "", value && *value ? ":" : ""),
         *all = arena_join(others, process.library);
    arena_free(others);
    unlock();
    return all;
}

static char *getenv_with_offer(const char *name) {
    return with_offer(name, getenv(name));
}

static char *secure_getenv_with_offer(const char *name) {
    return with_offer(name, secure_getenv(name));
}

// `only` is NULL, or the one object to consider. A loader may be linked into anything, so it is known by its strings.
static int offer_to_loader(struct dl_phdr_info *object, size_t size, void *only) {
    (void)size;
    const void *dynamic = object_dynamic_section(object);
    if ((only && dynamic != ((struct link_map *)only)->l_ld) || dynamic == _DYNAMIC ||
        !object_imports(object, "dlsym") || !object_has_string(object, VARIABLE))
        return 0;
    object_redirect_import(object, "getenv", getenv_with_offer);
    object_redirect_import(object, "secure_getenv", secure_getenv_with_offer);
    return 0;
}

void layer_offer(void) {
    process_inspect();
    if (!is_taken && !atomic_exchange(&is_on_offer, true))
        dl_iterate_phdr(offer_to_loader, NULL);
}

// Each library's start-up code calls this, if anything defines it, after its relocation and before its constructors.
// That is too early for ThreadSanitizer.
EXPORTED __attribute__((no_sanitize_thread)) void __gmon_start__(void);
void __gmon_start__(void) {
    if (is_on_offer)
        dl_iterate_phdr(offer_to_loader, linker_object_at(__builtin_return_address(0)));
}

void layer_withdraw_offer(void) {
    is_on_offer = false;
}

void layer_stop_offering(void) {
    is_taken = true;
    is_on_offer = false;
}
