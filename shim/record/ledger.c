#include "record/ledger.h"

#include "base/options.h"
#include "base/output.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct ledger *_Atomic mapped_ledger;
// A process id, so that a forked child does not answer for its parent.
static _Atomic pid_t process_with_lost_error;

static struct ledger *map_ledger(void) {
    UNCANCELLABLE_SCOPE;
    int saved_errno = errno, file = open(process.ledger, O_RDWR | O_CLOEXEC);
    struct stat status;
    struct ledger *ledger = MAP_FAILED;
    if (file >= 0 && fstat(file, &status) == 0 && status.st_size == sizeof *ledger)
        ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (file >= 0)
        close(file);
    errno = saved_errno;
    return ledger != MAP_FAILED && memcmp(ledger->magic, LEDGER_MAGIC, sizeof ledger->magic) == 0 ? ledger : NULL;
}

// NULL outside `clsan run`, or if it is out of reach. Threads that race here each map it, which does no harm.
static struct ledger *find_ledger(void) {
    struct ledger *ledger = mapped_ledger;
    if (!ledger && *process.ledger && (ledger = map_ledger()))
        mapped_ledger = ledger;
    return ledger;
}

static __attribute__((constructor)) void map_before_the_program_runs(void) {
    process_inspect();
    find_ledger();
}

static void add_trace(struct ledger *ledger, const char *path) {
    size_t size = strnlen(path, PATH_MAX - 1) + 1;
    if (ledger->traces++ == 0)
        memcpy(ledger->first_trace, path, size);
    if (getppid() == ledger->runner_pid)
        memcpy(ledger->program_trace, path, size);
}

void ledger_add(enum ledger_entry kind, const char *text) {
    struct ledger *ledger = find_ledger();
    if (ledger && kind == LEDGER_TRACE)
        add_trace(ledger, text);
    else if (ledger && kind == LEDGER_NO_CLANG)
        ledger->lacked_clang = true;
    else if (ledger && kind == LEDGER_NOTE)
        ledger->notes++;
    else if (ledger)
        ++*(kind == LEDGER_PROCESS ? &ledger->processes : kind == LEDGER_ERROR ? &ledger->errors : &ledger->warnings);
    bool fails_the_run = kind == LEDGER_ERROR || (kind == LEDGER_WARNING && options.fail_on == FAIL_ON_WARNING);
    // `clsan run` closes the ledger and then reads it, so what was added before it is seen closed has been counted.
    if (fails_the_run && *process.ledger && (!ledger || ledger->is_closed))
        process_with_lost_error = getpid();
}

void ledger_count(enum count count) {
    struct ledger *ledger = mapped_ledger;
    if (ledger)
        ledger->counts[count]++;
}

void ledger_note_injection(enum injection_event event) {
    struct ledger *ledger = find_ledger();
    if (ledger)
        ledger->injection |= event;
}

void ledger_note_suppression_used(size_t index) {
    struct ledger *ledger = find_ledger();
    if (ledger)
        ledger->used_suppressions[index] = true;
}

bool ledger_lost_an_error(void) {
    return process_with_lost_error == getpid();
}

uint64_t ledger_run_unix_ns(void) {
    const struct ledger *ledger = find_ledger();
    return ledger ? ledger->run_unix_ns : 0;
}
