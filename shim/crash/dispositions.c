#include "crash/dispositions.h"

#include "base/linker.h"
#include "base/process.h"
#include "crash/signal_stack.h"
#include "crash/signals.h"
#include "driver/driver.h"
#include "host/extent.h"

#include <string.h>
#include <unistd.h>

struct disposition dispositions[NSIG];
static _Atomic bool installed;

static bool is_termination(int number) {
    return number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGQUIT || number == SIGALRM ||
           number == SIGXCPU;
}

// Go's linker leaves a note of that name.
static bool holds_go(const void *address) {
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) != 0)
        return false;
    const Elf64_Ehdr *header = object.dlfo_map_start;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    const Elf64_Phdr *segments = (const void *)((const char *)header + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_NOTE && memmem((void *)(object.dlfo_link_map->l_addr + segments[i].p_vaddr),
                                                    segments[i].p_filesz, "\4\0\0\0Go\0\0", 8))
            return true;
    return false;
}

static enum runtime runtime_of(const void *handler) {
    static const char *const managed[] = {"libjvm", "libcoreclr", "libmono", "libjulia", "libj9", "libnode"};
    const struct link_map *object = linker_object_at(handler);
    for (size_t i = 0; object && i < COUNT_OF(managed); i++)
        if (strncmp(basename(object->l_name), managed[i], strlen(managed[i])) == 0)
            return RUNTIME_MANAGED;
    return holds_go(handler) ? RUNTIME_GO : RUNTIME_NONE;
}

bool signal_is_stood_in_for(int number) {
    const struct disposition *disposition = &dispositions[number];
    // An ignored signal must stay so across exec.
    if (!is_handler(&disposition->action))
        return disposition->action.sa_handler == SIG_DFL && (is_crash(number) || is_termination(number));
    // Any other signal that the program handles is its own affair, but must be kept off clsan's alternate stack.
    return is_crash(number) || (disposition->action.sa_flags & SA_ONSTACK && disposition->runtime != RUNTIME_GO);
}

void signals_disguise(int number, struct sigaction *reported) {
    if (reported->sa_sigaction == handle_signal)
        *reported = dispositions[number].action;
}

void signals_adopt(int number) {
    struct sigaction action;
    struct disposition *disposition = &dispositions[number];
    // A child of vfork shares this memory, but has dispositions of its own.
    if (!installed || getpid() != process.pid || NEXT(sigaction)(number, NULL, &action) != 0 ||
        action.sa_sigaction == handle_signal)
        return;
    disposition->action = action;
    disposition->is_drivers = whereabouts.in_driver;
    if (!whereabouts.in_driver) {
        disposition->program_has_handler = is_handler(&action);
        disposition->runtime = is_handler(&action) ? runtime_of(action.sa_handler) : RUNTIME_NONE;
        if (number == SIGSEGV)
            protection_may_be_lifted = is_handler(&action);
    }
    if (!signal_is_stood_in_for(number))
        return;
    action.sa_flags = (is_handler(&action) ? action.sa_flags & ~SA_RESETHAND : SA_RESTART) | SA_SIGINFO | SA_ONSTACK;
    action.sa_sigaction = handle_signal;
    // No other handler may come while clsan is on a stack of its own.
    sigfillset(&action.sa_mask);
    NEXT(sigaction)(number, &action, NULL);
}

void signals_install(void) {
    installed = true;
    for (int number = 1; number < NSIG; number++)
        signals_adopt(number);
}

void signals_uninstall(void) {
    signal_stack_withdraw();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (signal_is_stood_in_for(number) && NEXT(sigaction)(number, NULL, &action) == 0 &&
            action.sa_sigaction == handle_signal)
            NEXT(sigaction)(number, &dispositions[number].action, NULL);
    }
    installed = false;
}

bool signals_are_installed(void) {
    return installed;
}
