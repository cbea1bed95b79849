"""Runs a command as a new user would, and says what it cost."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
PERFHOST = f"{BUILD}/bin/perfhost"
PROGRAMS = BUILD / "tests/benchmarks"


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def environment(home: str, **more: str) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": home, **more}


def cost_of(command: list[str], source: str = os.devnull) -> Cost:
    with tempfile.TemporaryDirectory() as home, open(source, "rb") as standard_input:
        start = time.perf_counter()
        # A child's peak starts from its parent's size, and `time` is smaller than Python.
        run = subprocess.run(["time", "-f", "%M", "-o", "peak", *command], cwd=home,
                             env=environment(home), stdin=standard_input,
                             stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                             text=True, errors="replace")
        seconds = time.perf_counter() - start
        if run.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{run.stderr}")
        return Cost(seconds, int(Path(home, "peak").read_text()) / 1024)


def median_costs(commands: list[list[str]], runs: int, source: str = os.devnull) -> list[Cost]:
    """They take turns, so that a slow moment of the machine falls on all."""
    turns = [[cost_of(command, source) for command in commands] for _ in range(runs)]
    return [Cost(statistics.median(cost.seconds for cost in costs),
                 statistics.median(cost.mebibytes for cost in costs)) for costs in zip(*turns)]


def share_of_first_thread(command: list[str], threads: int) -> float:
    """It does all that cannot be spread, and its part of the rest."""
    with tempfile.TemporaryDirectory() as home:
        child = subprocess.Popen(command, cwd=home, stdout=subprocess.DEVNULL,
                                 stderr=subprocess.DEVNULL,
                                 env=environment(home, PERFHOST_THREADS=str(threads)))
        # Until it is reaped, the first thread's own time can still be read.
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        first = int(Path(f"/proc/{child.pid}/schedstat").read_text().split()[0]) / 1e9
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode != 0:
            sys.exit(f"{' '.join(command)} failed")
        return first / (usage.ru_utime + usage.ru_stime)


def share_outside_jobs(command: list[str], threads: int) -> float:
    """What cannot be spread, by a profile. With fewer CPUs than threads, the first thread takes
    more than its part of the jobs, so its own time is only a bound."""
    with tempfile.TemporaryDirectory() as home:
        subprocess.run([PERFHOST, "record", "-qN", "-e", "cpu-clock", "--call-graph", "auto",
                        "--", "env", f"PERFHOST_THREADS={threads}", *command], cwd=home, check=True,
                       env=environment(home), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        folded = subprocess.check_output([PERFHOST, "export", "-q", "--format", "folded"], cwd=home,
                                         env=environment(home), text=True)
    stacks = [(line, int(line.rsplit(" ", 1)[1])) for line in folded.splitlines()]
    in_jobs = re.compile(r"perfhost::Executor::(work|run_first|take_indexes)\b")
    return (sum(time for line, time in stacks if not in_jobs.search(line))
            / sum(time for _, time in stacks))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_headings(*headings: str) -> None:
    print()
    print_row(*headings)
    print("|---|" + "--:|" * (len(headings) - 1))
