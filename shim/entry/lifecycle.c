#include "entry/lifecycle.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/linker.h"
#include "base/lock.h"
#include "base/options.h"
#include "base/output.h"
#include "base/process.h"
#include "checks/checks.h"
#include "crash/dispositions.h"
#include "crash/faults.h"
#include "crash/signal_stack.h"
#include "crash/watchdog.h"
#include "entry/heap_hooks.h"
#include "entry/layer_offer.h"
#include "entry/retirement.h"
#include "finding/finding.h"
#include "finding/repeats.h"
#include "finding/suppressed.h"
#include "host/extent.h"
#include "record/ledger.h"
#include "record/trace_file.h"
#include "stack/python.h"
#include "stack/unwind.h"
#include "tools/inject/inject.h"
#include "tools/timing/timing.h"
#include "tools/tools.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_bool started;
static bool is_preloaded;
static THREAD_LOCAL bool thread_is_started;

static bool is_active(void) {
    // A child of vfork shares this memory.
    return started && getpid() == process.pid;
}

struct departure {
    int status;
    bool is_orderly;
};

static void close_records(void *data) {
    struct departure *departure = data;
    fault_report_unrecovered();
    if (departure->is_orderly) {
        check_at_exit(is_preloaded);
        tools_settled(MOMENT_FAREWELL, NULL);
        inject_at_exit();
    }
    findings_issue();
    repeats_keep_counts();
    suppressions_list_unused();
    if (departure->status == 0 && options.exitcode != NO_STATUS && findings_fail_the_run())
        departure->status = (int)options.exitcode;
    if (departure->status == 0 && ledger_lost_an_error())
        departure->status = options.exitcode == NO_STATUS ? STATUS_FINDINGS : (int)options.exitcode;
    trace_end(ENDING_EXIT, departure->status & 0xff);
}

// Returns the status to exit with.
static int finish(int status, bool is_orderly) {
    struct departure departure = {status, is_orderly};
    if (!is_active())
        return status;
    lock_in_emergency();
    with_own_stack(close_records, &departure);
    unlock();
    return departure.status;
}

// Registered before main, so it runs after every destructor, and the driver may be gone.
static void after_destructors(int status, void *unused) {
    (void)unused;
    int chosen = finish(status, true);
    // glibc lets a handler call exit: the remaining handlers run, and the new status stands.
    if (chosen != status)
        exit(chosen);
}

EXPORTED void _exit(int status) {
    for (status = finish(status, false);;)
        syscall(SYS_exit_group, status);
}

EXPORTED void _Exit(int status) {
    _exit(status);
}

static void give_last_lull(void *unused) {
    (void)unused;
    retire_settled_commands();
    tools_settled(MOMENT_EXIT, NULL);
}

// Registered once the driver has started, so it runs before the driver's own handlers.
static void before_driver_ends(int status, void *unused) {
    (void)status, (void)unused;
    // An exit from inside a call or a callback may hold the driver's locks.
    if (!is_active() || lock_is_mine() || (this_thread && this_thread->current) || whereabouts.in_callback ||
        whereabouts.in_driver)
        return;
    lock();
    with_ample_stack(give_last_lull, NULL);
    unlock();
}

void lifecycle_note_command(void) {
    static atomic_bool registered;
    if (!registered && !atomic_exchange(&registered, true))
        on_exit(before_driver_ends, NULL);
}

static void in_forked_child(void) {
    process.pid = getpid();
    if (started) {
        signals_uninstall();
        trace_abandon();
        threads_after_fork();
        commands_after_fork();
        tools_after_fork();
        inject_after_fork();
        findings_after_fork();
        started = false;
    }
    driver_threads = 0;
    unlock();
}

static void load(void) {
    process_inspect();
    pthread_atfork(lock, unlock, in_forked_child);
    on_exit(after_destructors, NULL);
    if (gettid() == getpid())
        signal_stack_for_main_thread();
}

static __attribute__((constructor)) void load_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
}

// Threads may race through this. A lock could deadlock with the dynamic linker's, when a constructor calls OpenCL.
static void look_around(void) {
    static atomic_bool done;
    if (done)
        return;
    unwind_load();
    python_find();
    faults_find_abort();
    extent_find_sanitizer();
    heap_hooks_verify();
    is_preloaded = linker_is_clsan(linker_find(NEXT(dlopen)(NULL, RTLD_LAZY), "clInitLayer"));
    done = true;
}

static COLD void start(void *route) {
    UNCANCELLABLE_SCOPE;
    load_once();
    look_around();
    layer_withdraw_offer();
    driver_prefer(*(const enum route *)route);
    lock();
    bool is_first = !started;
    if (is_first) {
        for (char *problems = process.option_problems, *problem; (problem = strsep(&problems, "\n")) && *problem;)
            output_notice("CLSAN_OPTIONS: %s", problem);
        process.option_problems[0] = '\0';
        arena_make_reserve();
        ledger_add(LEDGER_PROCESS, "");
        suppressions_load();
        trace_open();
        timing_on_failure = check_failed_command;
        signals_install();
        started = true;
    }
    unlock();
    if (is_first && options.timeout)
        watchdog_start();
}

static COLD void enter_for_first_time(enum route route) {
    if (!thread_is_started)
        stack_learn_bounds();
    if (!started)
        with_ample_stack(start, &route);
    signal_stack_install();
    thread_is_started = true;
}

inline void lifecycle_enter(enum route route) {
    if (UNLIKELY(!started || !thread_is_started))
        enter_for_first_time(route);
}

static void abandon(struct call *call) {
    call_unpin_objects(call, call->row);
    call_end(call);
}

static void thread_ends(void *unused) {
    (void)unused;
    lock();
    while (this_thread->current)
        abandon(this_thread->current);
    forget_this_thread();
    unlock();
}

COLD void lifecycle_ready_thread(const void *anchor) {
    static pthread_key_t key;
    static bool has_key;
    for (struct call *call; (call = call_left_behind(anchor));)
        abandon(call);
    if (this_thread)
        return;
    meet_this_thread();
    has_key = has_key || pthread_key_create(&key, thread_ends) == 0;
    if (has_key)
        pthread_setspecific(key, this_thread);
}
