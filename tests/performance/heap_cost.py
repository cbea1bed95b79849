"""What `profile --heap` costs programs that do little but allocate, beside heaptrack."""

import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass

from measuring import PERFHOST, PROGRAMS, environment, print_headings, print_row
from recording_cost import WITHOUT_BPF

SCALE = "50"  # About two seconds.


@dataclass(frozen=True)
class Run:
    program_seconds: float
    all_seconds: float  # Until the profiler has ended too.


def profilers() -> dict[str, list[str]]:
    ours = [PERFHOST, "profile", "--heap", "--"]
    commands = {"none": [], "`profile --heap`": ours}
    if WITHOUT_BPF:
        commands["`profile --heap` without BPF"] = [*WITHOUT_BPF, *ours]
    if shutil.which("heaptrack"):
        commands["heaptrack"] = ["heaptrack"]
    return commands


def run(profiler: list[str], kind: str) -> Run:
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        printed = subprocess.run([*profiler, f"{PROGRAMS}/allocating", kind, SCALE], cwd=home,
                                 env=environment(home), capture_output=True, text=True, check=True)
        return Run(float(re.findall(r"took ([\d.]+) s", printed.stdout)[0]),
                   time.perf_counter() - start)


def compare(rounds: int) -> None:
    commands = profilers()
    print_headings("Program", "Profiler", "The program slows by", "Time in all")
    for kind in ("tree", "documents", "loop"):
        runs: dict[str, list[Run]] = {profiler: [] for profiler in commands}
        for turn in range(rounds):
            for profiler in random.Random(turn).sample(list(commands), len(commands)):
                runs[profiler].append(run(commands[profiler], kind))
        alone = statistics.median(each.program_seconds for each in runs.pop("none"))
        for profiler, own in runs.items():
            slowed = statistics.median(each.program_seconds for each in own)
            print_row(f"{kind}, {alone:.1f} s", profiler, f"{slowed / alone - 1:.1%}",
                      f"{statistics.median(each.all_seconds for each in own):.1f} s")
