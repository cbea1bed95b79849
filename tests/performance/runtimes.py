"""What the frames of Python, Java and Node cost, and how true Python's shares are."""

import os
import random
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from measuring import BUILD, PERFHOST, environment, print_headings, print_row
from recording_cost import WITHOUT_BPF, Run, run, slowdown

HERE = Path(__file__).resolve().parent
SHORT_CALLS = HERE.parent / "commands/runtimes/programs/python/short_calls.py"
UNWINDERS = ["python.so", "java.so", "node.so"]
RECORD = ["record", "-qN", "-e", "cpu-clock:u", "-o", "out", "--call-graph", "auto", "--"]

# Each does a fixed amount of work, thirty calls deep.
PROGRAMS = {"Python": f"/usr/bin/python3 {HERE}/nested/nested.py",
            "Java": f"java -XX:+UseSerialGC {HERE}/nested/Nested.java",
            "Node": f"node {HERE}/nested/nested.js"}


def without_unwinders(folder: Path) -> str:
    """Gives the program of a copy of the build."""
    shutil.copytree(BUILD / "lib/perfhost", folder / "lib/perfhost",
                    ignore=shutil.ignore_patterns(*UNWINDERS))
    (folder / "bin").mkdir()
    return shutil.copy(PERFHOST, f"{folder}/bin/perfhost")


def python_recorders() -> dict[str, list[str]]:
    commands = {"with pauses": [*WITHOUT_BPF, PERFHOST, *RECORD]}
    if shutil.which("py-spy"):
        spy = ["py-spy", "record", "--subprocesses", "--format", "raw", "-o", "out", "--rate"]
        commands["py-spy, 100 Hz"] = [*spy, "100", "--"]
        commands["py-spy, 1 kHz"] = [*spy, "1000", "--"]
        commands["py-spy, 1 kHz, `--native`"] = [*spy, "1000", "--native", "--"]
    return commands


def compare_costs(plain: str, rounds: int) -> None:
    print_headings("Program", "Recorder", "The program slows by", "Standard error",
                   "The recorder's CPU time")
    for name, program in PROGRAMS.items():
        if not shutil.which(program.split()[0]):
            continue
        commands = {"none": [], "without the plugin": [plain, *RECORD],
                    "with it": [PERFHOST, *RECORD],
                    **(python_recorders() if name == "Python" else {})}
        runs: dict[str, list[Run]] = {recorder: [] for recorder in commands}
        for turn in range(rounds):
            for recorder in random.Random(turn).sample(list(commands), len(commands)):
                runs[recorder].append(run(commands[recorder], program))
        alone = runs.pop("none")
        for recorder, own in runs.items():
            print_row(f"{name}, {statistics.median(each.program_seconds for each in alone):.1f} s",
                      recorder, *slowdown(own, alone),
                      f"{statistics.median(each.recorder_seconds for each in own):.2f} s")


def largest_error(recorder: list[str]) -> float:
    """Of a function's share, in points."""
    with tempfile.TemporaryDirectory() as home:
        printed = subprocess.run([*recorder, "/usr/bin/python3", str(SHORT_CALLS), "3"], cwd=home,
                                 env=environment(home), capture_output=True, text=True).stdout
        truth = {words[0]: float(words[1]) for line in printed.splitlines()
                 if len(words := line.split()) == 2}
        folded = (Path(home, "out").read_text() if recorder[0] == "py-spy" else
                  subprocess.check_output([PERFHOST, "export", "-qi", "out", "--format", "folded"],
                                          cwd=home, env=environment(home), text=True))
    sums = {name: sum(int(line.rsplit(" ", 1)[1]) for line in folded.splitlines()
                      if f";{name}" in line) for name in truth}
    return max(abs(100 * sums[name] / sum(sums.values()) - truth[name]) for name in truth)


def compare(rounds: int) -> None:
    if os.geteuid() != 0:
        print("\nruntimes needs root, to compare BPF with pauses")
        return
    with tempfile.TemporaryDirectory() as folder:
        compare_costs(without_unwinders(Path(folder)), 3 * rounds)
    print_headings("Recorder", "The largest error in a share, in points")
    for name, recorder in {"with BPF": [PERFHOST, *RECORD], **python_recorders()}.items():
        print_row(name, f"{statistics.median(largest_error(recorder) for _ in range(rounds)):.1f}")
