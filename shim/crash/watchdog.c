#include "crash/watchdog.h"

#include "base/lock.h"
#include "base/options.h"
#include "base/output.h"
#include "base/process.h"
#include "crash/report.h"
#include "driver/driver.h"
#include "stack/site.h"

#include <string.h>
#include <unistd.h>

static void *watch(void *first_call) {
    uint64_t deadline = process.start_ns + options.timeout * 1000000;
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                           &(struct timespec){deadline / 1000000000, deadline % 1000000000}, NULL))
        continue;
    lock_in_emergency();
    lock_freeze(true);
    report_timeout(first_call);
    _exit(STATUS_TIMED_OUT);
}

void watchdog_start(void) {
    lock();
    struct site *first_call = site_here(__builtin_return_address(0));
    unlock();
    // It is none of the program's threads: it takes no signal, and will never complete a user event.
    sigset_t all, mask;
    struct whereabouts before = whereabouts;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    whereabouts.in_driver = true;
    int error = pthread_create(&thread, NULL, watch, first_call);
    whereabouts = before;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (error)
        output_notice("cannot start the thread for the timeout: %s", strerrordesc_np(error));
    else
        pthread_detach(thread);
}
