// Crashes, and the faults that are none.
#include "scenario.h"

#include <setjmp.h>

static int valid;
static int *volatile target = PICK(NULL, &valid);

static void *store_through_target(void *unused) {
    *target = 1;
    return unused;
}

FAULT(crash_after_build, "crash",
      "SIGSEGV.*write to null-pointer.*in store_through_target.*in flight: .*add_one.*enqueued at "
      "scenario.c.*crash_after_build  crashes.c",
      .signal = SIGSEGV) {
    LAUNCH(adder_for(ramp_buffer(COUNT)), COUNT);
    store_through_target(NULL);
}

static int recurse(int depth) {
    volatile char frame[256] = {0};
    return IS_FIXED && depth > 10 ? 0 : recurse(depth + 1) + frame[0];
}

static void *overflow(void *unused) {
    return recurse(0) ? NULL : unused;
}

FAULT(stack_overflow, "crash", "stack overflow.*recurse  crashes.c", .signal = SIGSEGV) {
    sample_kernel("add_one");
    overflow(NULL);
}

FAULT(stack_overflow_on_thread, "crash", "stack overflow.*recurse  crashes.c", .signal = SIGSEGV) {
    run_on_thread(overflow, NULL);
}

FAULT(abort_with_corrupt_heap, "crash", "SIGABRT.*abort_with_corrupt_heap  crashes.c", .signal = SIGABRT) {
    size_t *block = malloc(2000);
    memset(block - PICK(2, 0), 0xff, PICK(4000, 2000));
    free(block);
}

FAULT(bus_error, "crash", "SIGBUS.*a read of address.*in bus_error", .signal = SIGBUS) {
    FILE *file = tmpfile();
    require(ftruncate(fileno(file), PICK(0, 1)));
    valid = *(volatile unsigned char *)mmap(NULL, 1, PROT_READ, MAP_SHARED, fileno(file), 0);
}

#if defined(__x86_64__)
FAULT(illegal_instruction, "crash", "SIGILL.*in illegal_instruction", .signal = SIGILL) {
    if (!IS_FIXED)
        __builtin_trap();
}

FAULT(division_by_zero, "crash", "SIGFPE.*integer division by zero.*in division_by_zero", .signal = SIGFPE) {
    volatile int divisor = PICK(0, 1);
    // PoCL's handler would step over it.
    signal(SIGFPE, SIG_DFL);
    valid = 100 / divisor;
}
#endif

FAULT(call_through_null, "crash", "a jump to null-pointer.*call_through_null  crashes.c", .signal = SIGSEGV) {
    void *(*volatile function)(void *) = PICK(NULL, store_through_target);
    function(NULL);
}

FAULT(crash_inside_driver, "crash", "in clFlush.*inside: clFlush\\(queue#1\\)", .signal = SIGSEGV, .needs_fake = true) {
    setenv(PICK("FAKE_CRASH", "UNUSED"), "1", true);
    clFlush(queue);
}

static void say_goodbye(int number) {
    _exit(write(STDERR_FILENO, "own handler\n", 12) < 0 ? number : 0);
}

FAULT(own_handler_runs_after_report, "crash", "store_through_target.*own handler") {
    signal(SIGSEGV, say_goodbye);
    sample_kernel("add_one");
    store_through_target(NULL);
}

static char *lazy_page;

static void open_page(int number, siginfo_t *info, void *unused) {
    (void)unused;
    if (info->si_addr != lazy_page)
        _exit(number);
    mprotect(lazy_page, getpagesize(), PROT_READ | PROT_WRITE);
}

FAULT(handler_gives_up_on_protected_page, "crash",
      "a write to protected address.*in handler_gives_up_on_protected_page") {
    lazy_page = map_pages(getpagesize(), PROT_NONE);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_page, .sa_flags = SA_SIGINFO}, NULL);
    lazy_page[PICK(1, 0)] = 1;
}

static sigjmp_buf recovery;

static void recover(int number) {
    siglongjmp(recovery, number);
}

SCENARIO(probe_for_instruction_is_no_crash) {
    signal(SIGILL, recover);
    signal(SIGTRAP, recover);
    if (!sigsetjmp(recovery, true))
        __builtin_trap();
}

static pthread_barrier_t together;

static void *crash_together(void *unused) {
    pthread_barrier_wait(&together);
    return store_through_target(unused);
}

FAULT(two_threads_crash_at_once, "crash", "in store_through_target", .signal = SIGSEGV) {
    pthread_t thread;
    pthread_barrier_init(&together, NULL, 2);
    pthread_create(&thread, NULL, crash_together, NULL);
    crash_together(NULL);
    pthread_join(thread, NULL);
}

// A new thread has a fresh arena, whose lock malloc holds as it follows the links.
static void *spoil_free_list(void *unused) {
    void *volatile before = malloc(5000), *volatile block = malloc(5000), *volatile after = malloc(5000);
    free(block);
    if (!IS_FIXED)
        ((uintptr_t *)block)[0] = ((uintptr_t *)block)[1] = 8;
    block = malloc(4000);
    free(block);
    free(before);
    free(after);
    return unused;
}

FAULT(crash_inside_malloc, "crash", "SIGSEGV.*#[0-9]+ [_a-z]*malloc", .signal = SIGSEGV) {
    run_on_thread(spoil_free_list, NULL);
}

static void say_and_return(int number) {
    valid = (int)write(STDERR_FILENO, "own handler\n", 12) + number;
}

FAULT(abort_goes_on_after_its_handler, "crash", "fault: SIGABRT.*own handler.*error\\[crash\\]: SIGABRT",
      .signal = SIGABRT) {
    signal(SIGABRT, say_and_return);
    if (!IS_FIXED)
        abort();
}

FAULT(handler_without_a_stack_cannot_run, "crash", "stack overflow.*recurse  crashes.c", .signal = SIGSEGV) {
    signal(SIGSEGV, say_and_return);
    run_on_thread(overflow, NULL);
}
