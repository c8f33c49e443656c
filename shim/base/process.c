#include "base/process.h"

#include "base/clock.h"
#include "base/linker.h"
#include "base/options.h"
#include "base/output.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

struct process process;

static int launcher_rank(void) {
    // mpirun inside a Slurm job sets both kinds, and its own is the one that counts.
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        char *end;
        long rank = value ? strtol(value, &end, 10) : NO_RANK;
        if (rank >= 0 && rank <= INT_MAX && end != value && !*end)
            return (int)rank;
    }
    return NO_RANK;
}

void process_add_path(struct text *text, const char *path) {
    if (*path != '/')
        text_add(text, "%s%s", process.folder, *path ? "/" : "");
    text_add(text, "%s", path);
}

static void inspect(void) {
    int saved_errno = errno;
    process.pid = getpid();
    process.start_ns = now_ns();
    output_adopt_standard_error();
    process.rank = launcher_rank();
    snprintf(process.name, sizeof process.name, "%s", program_invocation_short_name);
    gethostname(process.host, sizeof process.host - 1);
    if (!getcwd(process.folder, sizeof process.folder))
        process.folder[0] = '.';
    // With no interpreter, the kernel's program is the dynamic linker itself, as in "ld.so ./app".
    if (!getauxval(AT_BASE) || readlink("/proc/self/exe", process.executable, sizeof process.executable - 1) < 0)
        snprintf(process.executable, sizeof process.executable, "%s", program_invocation_name);
    if (!realpath(linker_object_at(inspect)->l_name, process.library))
        snprintf(process.library, sizeof process.library, "/libclsan.so");

    const char *ledger = secure_getenv(LEDGER_VARIABLE), *settings = secure_getenv("CLSAN_OPTIONS");
    snprintf(process.ledger, sizeof process.ledger, "%s", ledger ? ledger : "");
    const char *library_path = secure_getenv("LD_LIBRARY_PATH");
    snprintf(process.library_path, sizeof process.library_path, "LD_LIBRARY_PATH=%s", library_path ? library_path : "");
    const char *caches = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    if (caches && *caches == '/')
        snprintf(process.cache_folder, sizeof process.cache_folder, "%s/clsan", caches);
    else if (home && *home == '/')
        snprintf(process.cache_folder, sizeof process.cache_folder, "%s/.cache/clsan", home);
    struct text problems = text_over(process.option_problems, sizeof process.option_problems);
    options_parse(&options, settings ? settings : "", &problems);
    errno = saved_errno;
}

void process_inspect(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, inspect);
}
