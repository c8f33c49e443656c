// Installed copies do the main job outside the checkout.
#include "../suites/harness.h"

// Through git, so that a file which it ignores cannot be relied on.
#define CLONE \
    "mkdir tree; tar -C $ROOT --exclude ./.git --exclude ./build -c . | tar -C tree -x; git -C tree init -q;" \
    "git -C tree add -A; git -C tree -c user.name=test -c user.email=test commit -qm copy; git clone -q tree clone;"
#define MAKE "env -u BUILD -u MAKEFLAGS make -s -j$(nproc) -C clone CFLAGS=-O0 "

static void assert_works_from(const char *prefix) {
    struct result result = shell("%s/bin/clsan run -- launches 5 mistake", prefix);
    ASSERT_STATUS(result, 66);
    ASSERT_MATCHES(result.err, "buffer-overflow[^\n]*\n  --> launches.c:[0-9]+ in fill_past");
    ASSERT_MATCHES(shell("LD_PRELOAD=$PWD/%s/lib/libclsan.so launches 5 segv", prefix).err, "crash.*--> launches.c");
    ASSERT_MATCHES(shell("%s/bin/clsan report *.cltrace; rm *.cltrace", prefix).out, "SIGSEGV.*add_one +10 ");
    ASSERT_MATCHES(shell("%s/bin/clsan run --kernels=exact --trace-dir=exact -- launches", prefix).err,
                   "1 of 1 kernel had exact");
    ASSERT_MATCHES(shell("%s/bin/clsan run --kernels=full --trace-dir=full -- launches", prefix).err,
                   "1 of 1 kernel had full");
    result = shell(
        "PATH=$PWD/%s/bin:$PATH; clsan run --trace-dir=data --timing=sampled --dump=* --capture=* --replace=data/edits "
        "-- launches && clsan replay --trace-dir=data data/add_one-1.capture && clsan diff data/launches* "
        "data/launches* && ls data/edits; rm -r data",
        prefix);
    ASSERT_MATCHES(result.out, "the outputs are the recorded ones.*1 have the same outputs.*add_one-[0-9a-f]+.cl");
    ASSERT_MATCHES(shell("%s/bin/clsan run --trace-dir=inject --inject=clCreateKernel@1 -- launches", prefix).err,
                   "is made to fail");
    ASSERT_MATCHES(shell("%s/bin/clsan --version", prefix).out, "^clsan [0-9]+\\.[0-9]+\\.[0-9]+\n$");
    result = shell("groff -man -Tascii -ww -P-cbu %s/share/man/man1/clsan.1*", prefix);
    ASSERT_MATCHES(result.out, "clsan run.*--trace-dir=DIR.*host-overflow");
    ck_assert_str_eq(result.err, "");
    result =
        shell(". %s/share/bash-completion/completions/clsan; for line in 'repo' 'run --on' 'export --format = pe'; do "
              "COMP_WORDS=(clsan $line); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _clsan; echo ${COMPREPLY[@]}; done",
              prefix);
    ck_assert_str_eq(result.out, "report\n--on-error\nperfetto\n");
}

START_TEST(clone_installs_and_packages) {
    struct result result = shell(
        CLONE MAKE
        "install deb DESTDIR=$PWD/staged PREFIX=/opt/x && cp -a staged/opt/x moved && " MAKE
        "uninstall DESTDIR=$PWD/staged PREFIX=/opt/x && dpkg-deb -x clone/build/*.deb package && rm -rf clone tree");
    ASSERT_STATUS(result, 0);
    ck_assert_str_eq(shell("find staged -type f").out, "");
    assert_works_from("moved");
    assert_works_from("package/usr");
}

SUITE(installed) {
    ADD(suite, clone_installs_and_packages);
}
