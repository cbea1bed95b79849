"""What whole stacks cost at 4 kHz: the program's time, and the recorder's own."""

import os
import random
import shutil
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measuring import BUILD, PERFHOST, environment, print_headings, print_row

SOURCE = "".join(f"#include <{name}>\n" for name in ("regex", "map", "future", "iostream")) + """
int main(int, char** words) { return std::regex_match(words[1], std::regex(words[2])); }
"""

# One has stacks of under a kilobyte, and the other of tens.
PROGRAMS = {"gzip": f"gzip -9 -c {BUILD}/lib/perfhost/libperfhost-base.so",
            "clang": "clang++ -c source.cpp"}

# Without these two capabilities there is no BPF, as for an ordinary user.
WITHOUT_BPF = ["setpriv", "--bounding-set", "-bpf,-sys_admin"] if os.geteuid() == 0 else []


@dataclass(frozen=True)
class Run:
    program_seconds: float
    recorder_seconds: float  # Of CPU time.
    megabytes: float


def recorders(peers: list[str]) -> dict[str, list[str]]:
    sample = ["record", "-qN", "-e", "cpu-clock:u", "-F", "4000", "-o", "out", "--call-graph"]
    commands = {"none": [], "`auto,8192`": [PERFHOST, *sample, "auto,8192", "--"],
                "`auto` without BPF": [*WITHOUT_BPF, PERFHOST, *sample, "auto", "--"]}
    if WITHOUT_BPF:
        commands["`auto`"] = [PERFHOST, *sample, "auto", "--"]
    for peer in peers:
        name = Path(peer).name
        if name.startswith("samply"):
            command = [peer, "record", "--save-only", "-r", "4000", "-o", "out", "--"]
            with tempfile.TemporaryDirectory() as home:
                if subprocess.run([*command, "true"], cwd=home, capture_output=True).returncode:
                    print(f"\n{name} cannot record on this machine")
                    continue
            commands[name] = command
        else:
            mode = "auto" if name.startswith("perfhost") else "dwarf"
            commands[f"{name}, `{mode}`"] = [peer, *sample, mode, "--"]
    return commands


def run(recorder: list[str], program: str) -> Run:
    with tempfile.TemporaryDirectory() as home:
        Path(home, "source.cpp").write_text(SOURCE)
        timed = f"TIMEFORMAT='%R %U %S'; {{ time {program} >/dev/null; }} 2>times"
        child = subprocess.Popen([*recorder, "bash", "-c", timed], cwd=home, env=environment(home),
                                 stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode != 0:
            raise SystemExit(f"{' '.join(recorder)} failed on {program}")
        wall, user, system = map(float, Path(home, "times").read_text().split())
        size = Path(home, "out").stat().st_size if recorder else 0
        return Run(wall, max(usage.ru_utime + usage.ru_stime - user - system, 0), size / 1e6)


def slowdown(runs: list[Run], alone: list[Run]) -> tuple[str, str]:
    """The median, and the standard error."""
    ratios = [each.program_seconds / other.program_seconds - 1 for each, other in zip(runs, alone)]
    return (f"{statistics.median(ratios):.1%}",
            f"{statistics.stdev(ratios) / len(ratios) ** 0.5:.1%}")


def compare(peers: list[str], rounds: int) -> None:
    commands = recorders(peers)
    print_headings("Program", "Recorder", "The program slows by", "Standard error",
                   "The recorder's CPU time", "File")
    for name, program in PROGRAMS.items():
        if not shutil.which(program.split()[0]):
            continue
        runs: dict[str, list[Run]] = {recorder: [] for recorder in commands}
        for turn in range(rounds):
            for recorder in random.Random(turn).sample(list(commands), len(commands)):
                runs[recorder].append(run(commands[recorder], program))
        alone = runs.pop("none")
        for recorder, own in runs.items():
            print_row(f"{name}, {statistics.median(each.program_seconds for each in alone):.1f} s",
                      recorder, *slowdown(own, alone),
                      f"{statistics.median(each.recorder_seconds for each in own):.2f} s",
                      f"{statistics.median(each.megabytes for each in own):.1f} MB")
