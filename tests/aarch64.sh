#!/usr/bin/env bash
# aarch64.sh BUILD: cross-builds into BUILD/aarch64, and runs the cases and scenarios under qemu-user.
# Debian's arm64 packages and the emulator are visible only in a namespace of this script's own (Linux 6.7 or later).
set -euo pipefail
native=$(realpath "$1")
build=$native/aarch64
root=$build/root

if [[ -z ${IS_IN_NAMESPACE:-} ]]; then
    if [[ ! -d $root ]]; then
        mkdir -p "$build"
        mmdebstrap --variant=extract --architectures=arm64 --hook-dir=/usr/share/mmdebstrap/hooks/merged-usr \
            --include=pocl-opencl-icd,ocl-icd-opencl-dev,libunwind-dev,libdw-dev,libjansson-dev,libiberty-dev,check \
            "$(sed -n s/^VERSION_CODENAME=//p /etc/os-release)" "$root.new"
        mv "$root.new" "$root"
    fi
    IS_IN_NAMESPACE=1 exec unshare --map-root-user --mount "$0" "$@"
fi

mount -t overlay overlay -o "lowerdir=/usr:$root/usr" /usr
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register

export PKG_CONFIG_LIBDIR=/usr/lib/aarch64-linux-gnu/pkgconfig
make -s -j"$(nproc)" BUILD="$build" CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ HAS_CLANG= test-programs
# These two only pass text and start programs, and are much faster when they are not emulated.
cp "$native/clsan-rewrite" "$build"
cp "$native/tests/run" "$build/tests/run-natively"

# The Python cases would run the host's interpreter.
export EMULATED=1 QEMU_CPU=cortex-a72 CK_TIMEOUT_MULTIPLIER=10
status=0
for suite in ${SUITES:-cases scenarios}; do
    CK_RUN_SUITE=$suite "$build/tests/run-natively" || status=1
done
exit $status
