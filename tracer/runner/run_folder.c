#include "runner/run_folder.h"

#include "base/clock.h"
#include "base/process.h"
#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static char *folder, *ledger_path, *link_path;

void run_folder_remove(void) {
    unlink(ledger_path);
    if (link_path)
        unlink(link_path);
    rmdir(folder);
}

// Any user may write the ledger, but only if they know its name: the folder cannot be listed, and the name is in no
// place but the environment of this run's processes. Its space is taken now, so no later store can fail.
static int create_ledger_file(const char *parent) {
    uint64_t secret[2];
    if (getrandom(secret, sizeof secret, 0) != sizeof secret)
        give_up("cannot get random bytes: %s", strerror(errno));
    folder = format_string("%s/clsan-XXXXXX", parent);
    if (!mkdtemp(folder))
        return -1;
    ledger_path = format_string("%s/%016lx%016lx", folder, secret[0], secret[1]);
    int file = open(ledger_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int error = file < 0 || fchmod(file, 0666) != 0 || chmod(folder, 0711) != 0
                    ? errno
                    : posix_fallocate(file, 0, sizeof(struct ledger));
    if (!error)
        return file;
    if (file >= 0)
        close(file);
    run_folder_remove();
    errno = error;
    return -1;
}

struct ledger *run_folder_create(void) {
    // TMPDIR comes last, since it is often closed to other users.
    const char *temporary = getenv("TMPDIR");
    const char *parents[] = {"/dev/shm", "/tmp", temporary && *temporary == '/' ? temporary : "/var/tmp"};
    int file = -1;
    for (size_t i = 0; file < 0 && i < COUNT_OF(parents); i++)
        file = create_ledger_file(parents[i]);
    struct ledger *ledger =
        file < 0 ? MAP_FAILED : mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (ledger == MAP_FAILED)
        give_up("cannot make a file in %s, %s or %s: %s; set TMPDIR", parents[0], parents[1], parents[2],
                strerror(errno));
    close(file);
    memcpy(ledger->magic, LEDGER_MAGIC, sizeof ledger->magic);
    ledger->run_unix_ns = clock_ns(CLOCK_REALTIME);
    ledger->runner_pid = getpid();
    setenv(LEDGER_VARIABLE, ledger_path, true);
    return ledger;
}

const char *run_folder_link(const char *target) {
    link_path = format_string("%s/%s", folder, basename(target));
    if (symlink(target, link_path) == 0)
        return link_path;
    int error = errno;
    run_folder_remove();
    give_up("cannot make the link %s: %s", link_path, strerror(error));
}
