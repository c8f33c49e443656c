"""Runs and times the benchmark's commands."""

import os
import select
import shlex
import signal
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

SLICE_SECONDS = 0.03


@dataclass
class Run:
    seconds: float
    peak_kib: int = 0
    output: str = ""
    trace_bytes: int = 0


def per_operation(result: Run) -> float:
    return float(result.output.split()[0])


def require_success(command: list[str], status: int) -> None:
    if status:
        raise SystemExit(f"{shlex.join(command)} ended with status {status}")


def run(command: list[str], folder: Path) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as child:
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    require_success(command, os.waitstatus_to_exitcode(status))
    return Run(seconds, usage.ru_maxrss, output, sum(path.stat().st_size for path in folder.glob("*.cltrace")))


def run_in_scratch(command: list[str]) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        return run(command, Path(folder))


def slices_of(command: list[str]) -> Generator[float, None, None]:
    """Each step lets the command and its children run for a slice, stops them, and gives the time that they had."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                 process_group=0)
        with open(os.pidfd_open(child.pid), "rb") as ending:
            while not select.select([ending], [], [], SLICE_SECONDS)[0]:
                os.killpg(child.pid, signal.SIGSTOP)
                yield time.perf_counter() - start
                start = time.perf_counter()
                os.killpg(child.pid, signal.SIGCONT)
        yield time.perf_counter() - start
        require_success(command, child.wait())


def run_in_slices(commands: list[list[str]]) -> list[Run]:
    """Taking turns, the commands meet the same machine, however its speed changes from one second to the next."""
    runs = [Run(0) for _ in commands]
    turns = deque(zip(runs, map(slices_of, commands)))
    while turns:
        result, slices = turns.popleft()
        if seconds := next(slices, 0):
            result.seconds += seconds
            turns.append((result, slices))
    return runs
