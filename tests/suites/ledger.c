// An error reaches the status of `clsan run`, whatever the process does or is started as.
#include "harness.h"

#include <unistd.h>

#define ONE_ERROR "clsan: 1 error, 0 warnings"
#define AS_NOBODY "setpriv --reuid=65534 --regid=65534 --clear-groups "
// The checkout may be closed to other users, and PoCL needs a folder that it can write.
#define OPEN_COPY \
    "chmod 777 .; cp $LIB $BUILD/clsan $BUILD/tests/programs/retreats .; chmod a+rx *; export POCL_CACHE_DIR=$PWD; "
#define WITH_FULL(folder, command) \
    "unshare -rm sh -c 'mount -t tmpfs -o size=4k none " folder " && echo >" folder "/filler && " command "'"

static const struct expectation deliveries[] = {
    {"clsan run -- retreats no-descriptors", 66, "", ONE_ERROR},
    {"TMPDIR=/proc/none clsan run -- retreats", 66, "", ONE_ERROR},
    {"clsan run -- sh -c 'retreats; rm $CLSAN_LEDGER'", 66, "", ONE_ERROR},
    {"folder=$(clsan run -- sh -c 'echo ${CLSAN_LEDGER%/*}'); test -n \"$folder\" -a ! -e \"$folder\"", 0},
};

static const struct expectation deliveries_as_root[] = {
    {"clsan run -- retreats drop-root", 66, "", ONE_ERROR},
    {OPEN_COPY "umask 077; TMPDIR=$(mktemp -dp $PWD) ./clsan run -- " AS_NOBODY "./retreats", 66, "", ONE_ERROR},
    {OPEN_COPY "./clsan run -- su -s /bin/sh -c ./retreats nobody", 66, "", ONE_ERROR},
    // A user who was not given the ledger's name can neither find it nor put a file beside it.
    {"clsan run -- sh -c 'cd ${CLSAN_LEDGER%/*}; for probe in ls \"touch forged\"; do env -i " AS_NOBODY
     "$probe; done; basename $CLSAN_LEDGER'",
     0, "^[0-9a-f]{32}\n$", "ls: [^\n]*Permission denied\ntouch: [^\n]*Permission denied"},
};

static const struct expectation deliveries_in_namespaces[] = {
    {"clsan run -- unshare -rni retreats", 66, "", ONE_ERROR},
    {"clsan run -- unshare -r retreats namespaces chroot no-descriptors", 66, "", ONE_ERROR},
    {"mkdir full; " WITH_FULL("full", "TMPDIR=$PWD/full clsan run -- retreats"), 66, "", ONE_ERROR},
    {WITH_FULL("/dev/shm", "clsan run -- retreats"), 66, "", ONE_ERROR},
};

static const struct expectation losses[] = {
    {"lost_error error", 0, "^not lost"},
    {"clsan run -- lost_error error", 66, "^not lost"},
    {"CLSAN_LEDGER=absent lost_error error", 0, "^lost, child 0\n$"},
    {"CLSAN_LEDGER=absent lost_error warning", 0, "^not lost"},
    {"CLSAN_LEDGER=absent CLSAN_OPTIONS=fail_on=warning lost_error warning", 0, "^lost"},
    {"echo precious >own; CLSAN_LEDGER=own lost_error error; cat own", 0, "^lost[^\n]*\nprecious\n$"},
    // The process outlives the run.
    {"mkfifo up go; (exec 3<>go; clsan run -- sh -c 'lost_error error <go 2>up & read line <up' 3>&-; true) | cat", 0,
     "^lost"},
};

SUITE(ledger) {
    EXPECT_EACH(suite, deliveries);
    EXPECT_EACH(suite, losses);
    if (geteuid() == 0)
        EXPECT_EACH(suite, deliveries_as_root);
    else
        puts("only root can change user, so that is not tested");
    if (shell("unshare -rmni mount -t tmpfs none .").status == 0)
        EXPECT_EACH(suite, deliveries_in_namespaces);
    else
        puts("this machine allows no private namespaces, so the ledger is not tested in them");
}
