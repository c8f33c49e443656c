"""Runs each workload bare and under clsan, interleaved, and prints medians, added costs and ratios.

PEER='command prefix' in the environment adds a column. SCALE=N multiplies the side of the matrices in the `exact`,
`full`, `inspect` and `features` workloads, for a GPU. ROUNDS=N caps the rounds. Names choose workloads by prefix.
"""

import argparse
import os
import shlex
import shutil
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from features import print_features, print_readers
from processes import Run, per_operation, run_in_scratch, run_in_slices

HASHCAT = ("hashcat --session column{column} --force --quiet --potfile-disable --restore-disable --logfile-disable "
           "-D1 -O -m0 -a3 ")
MODE_OPTIONS = {"exact": "kernels=exact", "full": "kernels=full", "inspect": "inspect=summary"}
OCLGRIND_FLAGS: dict[str, list[str]] = {"exact": [], "full": ["--data-races", "--uninitialized"]}
PATTERNS = ["six_arguments", "event_chain", "new_kernel", "temporary_buffer", "small_read", "sub_buffer",
            "map_and_unmap", "fill_and_copy", "small_image", "shared_memory", "two_threads", "eight_threads"]
PYOPENCL_TESTS = "/usr/share/doc/python-pyopencl-doc/examples/test_wrapper.py"


@dataclass
class Row:
    name: str
    command: str
    measure: Callable[[Run], float]
    unit: str
    rounds: int = 21
    with_peer: bool = True
    bare_command: str = ""  # if it is another
    in_slices: bool = False


def wall_ms(result: Run) -> float:
    return result.seconds * 1000


def peak_mib(result: Run) -> float:
    return result.peak_kib / 1024


def rows(workloads: Path) -> list[Row]:
    def timed(name: str, arguments: str, rounds: int = 21, with_peer: bool = True) -> Row:
        return Row(name, f"{workloads} {arguments}", per_operation, "ns", rounds, with_peer)

    def memory(name: str, arguments: str) -> Row:
        return Row(name, f"{workloads} {arguments}", peak_mib, "MiB", 1, False)

    def client(name: str, command: str, rounds: int) -> Row:
        return Row(name, command, wall_ms, "ms", rounds, in_slices=True)

    rounds_per_ms = int(1e6 * 1e6 / per_operation(run_in_scratch([str(workloads), "long_kernels", "20", "1000000"])))
    return [
        timed("launch", "tiny_launches 50000", 201),
        timed("launch-profiled", "profiled_launches 50000"),
        Row("launch-against-profiled", f"{workloads} tiny_launches 50000", per_operation, "ns", with_peer=False,
            bare_command=f"{workloads} profiled_launches 50000"),
        timed("set-argument-1-thread", "argument_settings 2000000 1"),
        timed("set-argument-2-threads", "argument_settings 2000000 2"),
        timed("create-release", "buffer_creations 200000", 41),
        timed("create-write-release-varied", f"varied_buffers 2000 {1 << 20}"),
        timed("transfer-64B", "transfers 5000 64", 61),
        timed("transfer-slices", f"sliced_writes 50000 {16 << 20}"),
        timed("transfer-64MiB", f"transfers 20 {64 << 20}"),
        timed("kernel-1ms", f"long_kernels 500 {rounds_per_ms}"),
        timed("kernel-1s", f"long_kernels 1 {1000 * rounds_per_ms}", 11),
        timed("malloc-1-thread", "allocations 20000000 1", with_peer=False),
        timed("malloc-2-threads", "allocations 20000000 2", with_peer=False),
        Row("build-cold", f"{workloads.parent}/typical build cold", per_operation, "ns", 11, False),
        Row("build-warm", f"{workloads.parent}/typical build warm", per_operation, "ns", 21, False),
        Row("start", "true", wall_ms, "ms", 201, False),
        Row("trace-per-launch", f"{workloads} tiny_launches 1000000", lambda r: r.trace_bytes / 1e6, "B", 1, False),
        timed("scale-launch-0-pending", "launches_behind_backlog 5000 0", 11, False),
        timed("scale-launch-100k-pending", "launches_behind_backlog 5000 100000", 11, False),
        timed("scale-create-200k-live", "buffer_creations 200000 200000", 11, False),
        timed("scale-transfer-10M-blocks", "transfers_among_blocks 5000 10000000", 11, False),
        timed("scale-slices-from-mmap", f"sliced_writes_from_mapping 50000 {16 << 20}", 11, False),
        timed("scale-2k-mappings", "open_mappings 2000", 11, False),
        timed("scale-20k-mappings", "open_mappings 20000", 5, False),
        timed("scale-10k-destructors", "destructors 10000", 11, False),
        timed("scale-100k-destructors", "destructors 100000", 5, False),
        timed("scale-fork-2k-buffers", "forks 50 2000", 11, False),
        timed("scale-fork-20k-buffers", "forks 50 20000", 5, False),
        memory("memory-10M-launches", "tiny_launches 10000000"),
        memory("memory-10M-creations", "buffer_creations 10000000"),
        memory("memory-10M-unawaited", "unawaited_launches 10000000"),
        memory("memory-10k-buffers", "live_buffers 10000 4100"),
        client("client-clblast-gemm", "clblast_test_xgemm -q", 11),
        client("client-clblast-gemv", "clblast_test_xgemv -q", 41),
        client("client-clblast-syr2k", "clblast_test_xsyr2k -q", 41),
        client("client-hashcat", HASHCAT + "203a66a9a3b53863a5b821bbc1a63539 ?l?l?l?l?l", 21),
        client("client-pyopencl", f"/usr/bin/python3 -m pytest -q -p no:cacheprovider {PYOPENCL_TESTS}", 21),
    ]


def comparison(values: list[float], bare: list[float]) -> str:
    """A machine's speed drifts, so each run is compared with the bare run of its own round."""
    added = f"{statistics.median(value - base for value, base in zip(values, bare)):+12.1f}"
    if not all(bare):
        return added
    ratios = [value / base for value, base in zip(values, bare)]
    if len(ratios) == 1:
        return f"{added} {ratios[0]:6.3f}x"
    low, median, high = statistics.quantiles(ratios, n=4, method="inclusive")
    return f"{added} {median:6.3f}x ({low:.2f}-{high:.2f})"


def print_row(row: Row, prefixes: list[list[str]]) -> list[float]:
    """Returns each column's median ratio to bare."""
    command = shlex.split(row.command)
    if not shutil.which(command[0]) or (PYOPENCL_TESTS in command and not Path(PYOPENCL_TESTS).exists()):
        print(f"{row.name:28} not installed; see make test-clients")
        return []
    commands = [prefix + shlex.split(row.command.replace("{column}", str(column)))
                for column, prefix in enumerate(prefixes if row.with_peer else prefixes[:2])]
    if row.bare_command:
        commands[0] = prefixes[0] + shlex.split(row.bare_command)
    samples: list[list[float]] = [[] for _ in commands]
    rounds = min(row.rounds, int(os.environ.get("ROUNDS", row.rounds)))
    # The first round only warms the compiler's cache. The columns take turns at going first.
    for turn in range(rounds + (row.rounds > 1)):
        order = [(turn + step) % len(commands) for step in range(len(commands))]
        ordered = [commands[column] for column in order]
        results = run_in_slices(ordered) if row.in_slices and turn else map(run_in_scratch, ordered)
        for column, result in zip(order, results):
            samples[column].append(row.measure(result))
    bare, *others = (values[-rounds:] for values in samples)
    cells = "".join(f"{statistics.median(values):14.1f} {comparison(values, bare):35}" for values in others)
    print(f"{row.name:28}{row.unit:>4}{statistics.median(bare):14.1f}{cells}".rstrip(), flush=True)
    return [statistics.median(value / base for value, base in zip(values, bare)) for values in others if all(bare)]


def print_patterns(build: Path, prefixes: list[list[str]]) -> None:
    print("patterns: the column after clsan's is timing=sampled")
    columns = [*prefixes[:2], prefixes[1] + ["CLSAN_OPTIONS=timing=sampled"], *prefixes[2:]]
    ratios = [print_row(Row(f"pattern-{name}", f"{build}/tests/patterns {name} 10000", per_operation, "ns", 11),
                        columns) for name in PATTERNS]
    print("patterns, geometric means:", *(f"{statistics.geometric_mean(column):.2f}" for column in zip(*ratios)))


def print_checked(build: Path, preload: list[str], mode: str) -> None:
    """Oclgrind, if it is there, gets smaller matrices, and is compared with clsan on the same."""
    scale = int(os.environ.get("SCALE", "1"))
    sides = {"vector_add": 2048, "matrix_product": 512, "tiled_product": 512, "blur": 2048, "transpose": 2048,
             "dot_product": 2048}
    checking = preload + [f"CLSAN_OPTIONS={MODE_OPTIONS[mode]}:unchecked=fail:exitcode=1"]
    slowdowns, speedups = [], []

    def median(prefix: list[str], name: str, side: int, rounds: int) -> float:
        command = prefix + [str(build / "tests/typical"), name, str(side)]
        return statistics.median(per_operation(run_in_scratch(command)) for _ in range(rounds))

    for name, side in sides.items():
        pairs = [(median([], name, side * scale, 1), median(checking, name, side * scale, 1)) for _ in range(3)]
        bare, checked = (statistics.median(pair[column] for pair in pairs) for column in range(2))
        slowdowns.append(checked / bare)
        print(f"{mode + '-' + name:28}{'us':>4}{bare / 1000:14.1f}{checked / 1000:14.1f} {checked / bare:7.3f}x",
              end="")
        if mode in OCLGRIND_FLAGS and shutil.which("oclgrind"):
            simulated = median(["oclgrind", *OCLGRIND_FLAGS[mode]], name, side // 8, 1)
            speedups.append(simulated / median(checking, name, side // 8, 3))
            print(f"   {speedups[-1]:.0f} times as fast as Oclgrind", end="")
        print(flush=True)
    print(f"{mode}, geometric mean: {statistics.geometric_mean(slowdowns):.2f} times bare", end="")
    print(f", {statistics.geometric_mean(speedups):.0f} times as fast as Oclgrind" if speedups else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("names", nargs="*", default=[""])
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    os.environ.setdefault("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd")
    os.environ.setdefault("PYOPENCL_TEST", "0")
    prefixes = [["env"], ["env", f"LD_PRELOAD={build / 'libclsan.so'}"]]
    if os.environ.get("PEER"):
        prefixes.append(["env", *shlex.split(os.environ["PEER"])])
    columns = ["clsan", "peer"][:len(prefixes) - 1]
    print(f"{'workload':32}{'bare':>14}" + "".join(f"{name:>14}{'':36}" for name in columns))
    for row in rows(build / "tests/workloads"):
        if row.name.startswith(tuple(arguments.names)):
            print_row(row, prefixes)
    if "patterns".startswith(tuple(arguments.names)):
        print_patterns(build, prefixes)
    for mode in MODE_OPTIONS:
        if mode.startswith(tuple(arguments.names)):
            print_checked(build, prefixes[1], mode)
    if "features".startswith(tuple(arguments.names)):
        print_features(build)
    if "readers".startswith(tuple(arguments.names)):
        print_readers(build)


if __name__ == "__main__":
    main()
