#include "stack/unwind.h"

#include "base/helper.h"
#include "base/linker.h"
#include "base/output.h"
#include "base/peek.h"

#include <string.h>
#include <sys/resource.h>

#define UNW_LOCAL_ONLY
#include <libunwind.h>

// libunwind's own 128 are too few for a real program, and each miss searches the loaded objects.
enum { CACHED_FRAMES = 1024 };

// Linked in the usual way, libunwind would take over _Unwind_* and break pthread_exit and C++ exceptions.
static struct {
    __typeof__(&unw_backtrace) backtrace;
    __typeof__(&unw_init_local2) init_local;
    __typeof__(&unw_step) step;
    __typeof__(&unw_get_reg) get_reg;
    __typeof__(&unw_is_signal_frame) is_signal_frame;
    __typeof__(&unw_get_proc_info_by_ip) get_proc_info;
    __typeof__(&unw_get_accessors) get_accessors;
    __typeof__(&unw_set_cache_size) set_cache_size;
    unw_addr_space_t *address_space;
} libunwind;
static _Atomic bool loaded;

// Replaces libunwind's reader, which tests addresses through a pipe whose descriptors the program may have reused.
static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write, void *context) {
    (void)space, (void)context;
    if (write)
        memcpy((void *)address, value, sizeof *value);
    else if ((is_on_live_stack(address) && stack_holds(address + sizeof *value)) || linker_object_at((void *)address))
        memcpy(value, (void *)address, sizeof *value);
    else if (!peek(value, (void *)address, sizeof *value))
        return -UNW_EINVAL;
    return 0;
}

// libunwind opens that pipe as it initialises, unless it cannot.
static int initialise_without_descriptors(void *unused) {
    (void)unused;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    libunwind.get_accessors(*libunwind.address_space);
    return 0;
}

#define QUOTE(name) #name
#define BIND(member, name) (libunwind.member = linker_find(library, QUOTE(name)))

void unwind_load(void) {
    void *library = NEXT(dlopen)("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        output_notice("stacks show one frame only: %s", dlerror());
        return;
    }
    // Its cache takes a mutex in a thread's very last moment, which ThreadSanitizer does not survive.
    if (!linker_find(RTLD_DEFAULT, "__tsan_init"))
        BIND(backtrace, unw_backtrace);
    BIND(init_local, unw_init_local2);
    BIND(step, unw_step);
    BIND(get_reg, unw_get_reg);
    BIND(is_signal_frame, unw_is_signal_frame);
    BIND(get_proc_info, unw_get_proc_info_by_ip);
    BIND(get_accessors, unw_get_accessors);
    BIND(set_cache_size, unw_set_cache_size);
    BIND(address_space, unw_local_addr_space);
    run_apart(initialise_without_descriptors, NULL);
    libunwind.get_accessors(*libunwind.address_space)->access_mem = access_memory;
    libunwind.set_cache_size(*libunwind.address_space, CACHED_FRAMES, 0);
    loaded = true;
}

static size_t return_addresses(uintptr_t *addresses, size_t capacity) {
    if (loaded && libunwind.backtrace)
        return libunwind.backtrace((void **)addresses, (int)capacity);
    struct unwound_frame frames[32];
    size_t count = unwind_frames(NULL, frames, smaller(capacity, COUNT_OF(frames)));
    for (size_t i = 0; i < count; i++)
        addresses[i] = frames[i].instruction + 1;
    return count;
}

size_t unwind_program_returns(uintptr_t *addresses, size_t capacity) {
    size_t count = 0;
    for (size_t i = 0, found = return_addresses(addresses, capacity); i < found; i++)
        if (!linker_is_clsan((void *)addresses[i]))
            addresses[count++] = addresses[i];
    return count;
}

// After a call through a bad function pointer there is no code to unwind, but the return address is still at hand.
static bool return_from_nowhere(ucontext_t *context) {
    char code;
    return !peek(&code, (void *)interrupted_frame(context).instruction, 1) && return_to_caller(context, peek);
}

static size_t walk(ucontext_t *start, bool interrupted, uintptr_t past, struct unwound_frame *frames, size_t capacity) {
    size_t count = 0;
    bool is_past;
    unw_cursor_t cursor;
    if (!loaded || libunwind.init_local(&cursor, (unw_context_t *)start, interrupted ? UNW_INIT_SIGNAL_FRAME : 0) < 0)
        return 0;
    do {
        unw_word_t instruction = 0, stack_pointer = 0, frame_pointer = 0;
        libunwind.get_reg(&cursor, UNW_REG_IP, &instruction);
        libunwind.get_reg(&cursor, UNW_REG_SP, &stack_pointer);
        libunwind.get_reg(&cursor, FRAME_POINTER_REGISTER, &frame_pointer);
        interrupted = count ? libunwind.is_signal_frame(&cursor) > 0 : interrupted;
        frames[count++] = (struct unwound_frame){instruction - !interrupted, stack_pointer, frame_pointer};
        is_past = stack_pointer > past && (stack_holds(stack_pointer) || !thread_stack.left_at);
    } while (count < capacity && !is_past && libunwind.step(&cursor) > 0);
    return count;
}

size_t unwind_frames_past(uintptr_t address, struct unwound_frame *frames, size_t capacity) {
    ucontext_t start;
    getcontext(&start);
    return walk(&start, false, address, frames, capacity);
}

size_t unwind_frames(const ucontext_t *context, struct unwound_frame *frames, size_t capacity) {
    if (!context)
        return unwind_frames_past(UINTPTR_MAX, frames, capacity);
    ucontext_t start;
    // The kernel's context is shorter than glibc's type.
    memcpy(&start, context, offsetof(ucontext_t, uc_mcontext) + sizeof start.uc_mcontext);
    if (loaded && !return_from_nowhere(&start))
        return walk(&start, true, UINTPTR_MAX, frames, capacity);
    frames[0] = interrupted_frame(context);
    return 1 + walk(&start, false, UINTPTR_MAX, frames + 1, capacity - 1);
}

bool unwind_has_tables(uintptr_t instruction) {
    unw_proc_info_t procedure;
    return linker_is_clsan((void *)instruction) ||
           libunwind.get_proc_info(*libunwind.address_space, instruction, &procedure, NULL) == 0;
}
