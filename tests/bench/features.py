"""Times one simulation with each option, through each way to attach clsan, and then the commands that read a trace."""

import os
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from processes import Run, per_operation, run, run_in_scratch

OPTIONS = ["calls=default", "calls=all", "timing=sampled", "timing=off", "kernels=off", "kernels=exact", "kernels=full",
           "inspect=summary", "dump=spread@3", "capture=spread@3", "capture=errors", "replace=edits",
           "inject=clFlush@1", "trace_limit=256K"]
READERS = ["report .", "log .", "log --last 3 .", "diff . .",
           *(f"export -o out --format {name} ." for name in ["jsonl", "csv", "perfetto", "html", "junit", "sarif"]),
           "replay spread-3.capture"]
PYTHON = "/usr/bin/python3"

Attach = Callable[[str], list[str]]
Ways = dict[str, tuple[Attach, list[str]]]


def ways_to_attach(build: Path) -> Ways:
    def through(variable: str) -> Attach:
        return lambda option: [f"{variable}={build}/libclsan.so", f"CLSAN_OPTIONS={option}"]

    def runner(option: str) -> list[str]:
        return [str(build / "clsan"), "run", "--" + option.replace("_", "-"), "--"]

    program = [str(build / "tests/heat")]
    ways = {"preload": (through("LD_PRELOAD"), program), "run": (runner, program)}
    # Not every loader has layers.
    if run_in_scratch(["env", *through("OPENCL_LAYERS")(""), *program, "16", "1"]).trace_bytes:
        ways["layer"] = (through("OPENCL_LAYERS"), program)
    if subprocess.run([PYTHON, "-c", "import pyopencl"], stderr=subprocess.DEVNULL).returncode == 0:
        ways["PyOpenCL"] = (through("LD_PRELOAD"), [PYTHON, str(Path(__file__).with_name("heat.py"))])
    return ways


def pairs_of_runs(prefix: list[str], command: list[str]) -> list[tuple[Run, Run]]:
    """Bare and not, after runs that warm the compilers' caches."""
    run_in_scratch([*command[:-1], "1"])
    run_in_scratch(["env", *prefix, *command[:-1], "1"])
    pairs = [(run_in_scratch(["env", *command]), run_in_scratch(["env", *prefix, *command]))
             for _ in range(min(5, int(os.environ.get("ROUNDS", 5))))]
    if len({result.output.split()[1] for pair in pairs for result in pair}) > 1:
        raise SystemExit(f"{shlex.join(prefix)} changes the result")
    return pairs


def print_size(ways: Ways, title: str, size: str, compare: Callable[[Run, Run], float]) -> None:
    print(f"{title:44}" + "".join(f"{name:>10}" for name in ways))
    rows = {option: [(attach(option), program) for attach, program in ways.values()] for option in OPTIONS}
    if os.environ.get("PEER"):
        rows["peer"] = [(shlex.split(os.environ["PEER"]), program) for _, program in ways.values()]
    for name, cells in rows.items():
        figures = (statistics.median(compare(*pair) for pair in pairs_of_runs(prefix, program + size.split()))
                   for prefix, program in cells)
        print(f"  {name:42}" + "".join(f"{figure:10.2f}" for figure in figures), flush=True)


def print_features(build: Path) -> None:
    def ratio(bare: Run, other: Run) -> float:
        return per_operation(other) / per_operation(bare)

    ways = ways_to_attach(build)
    scale = int(os.environ.get("SCALE", "1"))
    side = 1024 * scale
    print_size(ways, "a process of three steps: ms added", "32 1", lambda a, b: (b.seconds - a.seconds) * 1000)
    print_size(ways, "a step on 32 by 32: times bare", "32 1000", ratio)
    print_size(ways, f"a step on {side} by {side}: times bare", f"{side} {20 * scale}", ratio)


def print_readers(build: Path) -> None:
    for steps in 100, 250_000:
        print(f"a trace of {4 * steps} commands")
        with tempfile.TemporaryDirectory() as folder:
            run([str(build / "clsan"), "run", "--capture=spread@3", "--", str(build / "tests/heat"), "16", str(steps)],
                Path(folder))
            for reader in READERS:
                command = ["sh", "-c", f'exec "$0" {reader} >/dev/null', str(build / "clsan")]
                results = [run(command, Path(folder)) for _ in range(3)]
                print(f"  {reader:42}{statistics.median(result.seconds for result in results) * 1000:10.0f} ms"
                      f"{results[0].peak_kib / 1024:8.0f} MiB", flush=True)
