// habits NAME: correct programs that do unusual things with their process. Each ends with 0 if all went as it should.
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "../cases/case.h"

#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define MIB ((size_t)1 << 20)

static bool has_value(const char *name, const char *wanted) {
    const char *value = getenv(name);
    return value && strcmp(value, wanted) == 0;
}

static bool keeps_environment(void) {
    setenv("CHANGED", "before", true);
    setenv("REMOVED", "before", true);
    dlopen("libm.so.6", RTLD_NOW | RTLD_DEEPBIND);
    bool has_layers = getenv("OPENCL_LAYERS");
    setenv("CHANGED", "after", true);
    unsetenv("REMOVED");
    setup();
    return !has_layers && has_value("CHANGED", "after") && !getenv("REMOVED");
}

static void use_much_stack(int number) {
    volatile char large[MIB];
    for (size_t i = sizeof large; i; i -= 512)
        large[i - 1] = (char)number;
}

static void *raise_on_large_handler(void *unused) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = use_much_stack, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    return unused;
}

static bool run_on_thread(void *(*routine)(void *), size_t stack_size) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    return pthread_create(&thread, &attributes, routine, NULL) == 0 && pthread_join(thread, NULL) == 0;
}

// A driver's compiler may have given the thread one.
static void open_device_without_signal_stack(void) {
    open_device();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

static bool has_large_handlers(void) {
    raise_on_large_handler(NULL);
    open_device_without_signal_stack();
    raise_on_large_handler(NULL);
    return run_on_thread(raise_on_large_handler, 8 * MIB);
}

static void do_nothing(int number) {
    volatile char scribble[2048];
    memset((char *)scribble, number, sizeof scribble);
}

static char *page;
static char own_signal_stack[1 << 16];
static volatile bool was_on_own_stack, had_right_mask;

static void map_page(int number) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    had_right_mask = sigismember(&mask, number) && sigismember(&mask, SIGUSR2) && !sigismember(&mask, SIGUSR1);
    was_on_own_stack = (size_t)((char *)&mask - own_signal_stack) < sizeof own_signal_stack;
    if (!was_on_own_stack)
        use_much_stack(number);
    raise(SIGURG);
    (void)!mmap(page, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

// Returns whether the registers came through.
static bool touch_missing_page(int flags) {
    struct sigaction action = {.sa_handler = map_page, .sa_flags = flags};
    volatile double seed = 1.5;
    sigaddset(&action.sa_mask, SIGUSR2);
    sigaction(SIGSEGV, &action, NULL);
    munmap(page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
    *(volatile double *)page = seed * 3;
    return *(double *)page == 4.5 && had_right_mask;
}

static bool pages_on_demand(void) {
    open_device_without_signal_stack();
    sigaction(SIGURG, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_ONSTACK}, NULL);
    bool without_own = touch_missing_page(0) && touch_missing_page(SA_ONSTACK);
    sigaltstack(&(stack_t){.ss_sp = own_signal_stack, .ss_size = sizeof own_signal_stack}, NULL);
    return without_own && touch_missing_page(0) && !was_on_own_stack && touch_missing_page(SA_ONSTACK) &&
           was_on_own_stack;
}

static void *keep_interrupting(void *thread) {
    while (pthread_kill(*(pthread_t *)thread, SIGURG) == 0)
        usleep(500);
    return NULL;
}

static sigjmp_buf recovery;

static void recover(int number) {
    siglongjmp(recovery, number);
}

static void leave_at_once(int number) {
    _exit(number != SIGTERM);
}

static bool probes_an_address(void) {
    static pthread_t self, other;
    open_device();
    self = pthread_self();
    sigaction(SIGURG, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_ONSTACK | SA_RESTART}, NULL);
    pthread_create(&other, NULL, keep_interrupting, &self);
    signal(SIGSEGV, recover);
    for (volatile int i = 0; i < 100; i++)
        if (!sigsetjmp(recovery, true))
            return *(volatile char *)16 && false;
    // An exit from another handler has nothing to do with those faults.
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = leave_at_once, .sa_flags = SA_ONSTACK}, NULL);
    return raise(SIGTERM) && false;
}

static bool survives_abort(void) {
    open_device();
    signal(SIGABRT, do_nothing);
    raise(SIGABRT);
    signal(SIGABRT, recover);
    if (!sigsetjmp(recovery, true))
        abort();
    return true;
}

static void *upload(void *unused) {
    int values[4] = {1};
    cl_mem buffer = clCreateBuffer(context, 0, sizeof values, NULL, NULL);
    require(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, getenv("TOO_MUCH") ? 64 : sizeof values, values, 0, NULL,
                                 NULL));
    clReleaseMemObject(buffer);
    return unused;
}

static bool has_small_stacks(void) {
    setup();
    return run_on_thread(upload, 16384);
}

static size_t number_in(const char *path) {
    char text[64] = "";
    FILE *file = fopen(path, "r");
    (void)!fgets(text, sizeof text, file);
    fclose(file);
    return strtoul(text, NULL, 10);
}

static size_t count_mappings(void) {
    FILE *file = fopen("/proc/self/maps", "r");
    size_t count = 0;
    for (int character; (character = getc(file)) != EOF;)
        count += character == '\n';
    fclose(file);
    return count;
}

static bool needs_its_mappings(void) {
    static cl_mem buffers[20000];
    setup();
    size_t before = count_mappings();
    for (size_t i = 0; i < sizeof buffers / sizeof(cl_mem); i++)
        buffers[i] = clCreateBuffer(context, 0, 64, NULL, NULL);
    size_t taken = count_mappings() - before;
    for (size_t i = 0; i < sizeof buffers / sizeof(cl_mem); i++)
        clReleaseMemObject(buffers[i]);
    return taken <= number_in("/proc/sys/vm/max_map_count") / 4;
}

static size_t address_space(void) {
    return number_in("/proc/self/statm") * getpagesize();
}

static void *idle(void *unused) {
    pause();
    return unused;
}

static bool has_many_threads(void) {
    enum { THREADS = 500, STACK = 256 << 10 };
    pthread_attr_t attributes;
    pthread_t thread;
    open_device();
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK);
    size_t space = address_space(), mappings = count_mappings();
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&thread, &attributes, idle, NULL));
    // A stack and its guard page each.
    return address_space() - space < (size_t)THREADS * STACK * 11 / 10 &&
           count_mappings() - mappings < 2 * THREADS + 50;
}

static bool limits_its_address_space(void) {
    setup();
    size_t limit = address_space() + 1024 * MIB;
    for (int i = 0; i < 4; i++)
        clCreateBuffer(context, 0, 64 * MIB, NULL, NULL);
    setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit});
    for (int i = 0; i < 4; i++)
        clCreateBuffer(context, 0, 64 * MIB, NULL, NULL);
    return mmap(NULL, 384 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

// For a test whose helper says when it has started, and does not end until this has been answered.
static void *ask_while_helper_runs(void *unused) {
    while (access("helper-started", F_OK) != 0)
        usleep(1000);
    clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, 0, NULL, NULL);
    fclose(fopen("answered", "w"));
    return unused;
}

static bool asks_from_another_thread(void) {
    pthread_t thread;
    setup();
    pthread_create(&thread, NULL, ask_while_helper_runs, NULL);
    fclose(fopen("asking", "w"));
    build_kernel("kernel void nothing(int unused) {}", "nothing");
    // A finding needs the other helper.
    clRetainMemObject((cl_mem)queue);
    return pthread_join(thread, NULL) == 0;
}

int main(int count, char **arguments) {
#define HABIT(name) \
    if (count > 1 && strcmp(arguments[1], #name) == 0) \
    return !name()
    HABIT(keeps_environment);
    HABIT(has_large_handlers);
    HABIT(pages_on_demand);
    HABIT(probes_an_address);
    HABIT(survives_abort);
    HABIT(has_small_stacks);
    HABIT(needs_its_mappings);
    HABIT(has_many_threads);
    HABIT(limits_its_address_space);
    HABIT(asks_from_another_thread);
    return 2;
}
