"""Times perfhost beside perf, turn by turn, and prints the table of docs/performance.md."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
PROGRAMS = BUILD / "tests/benchmarks"

SHORT_PROCESSES = """
while ((SECONDS < $0)); do
  echo "int twice(int x) { return x + x + $RANDOM; }" | gcc -O2 -x c -c -o /dev/null -
  seq 4000 | shuf | sort -n | gzip | md5sum
done
"""


@dataclass(frozen=True)
class Recording:
    options: str
    command: list[str]  # Takes the number of seconds.
    seconds: int


RECORDINGS = {
    "flat": Recording("-F 40000", [f"{PROGRAMS}/workload"], 30),
    "stacks": Recording("-F 20000 -g", [f"{PROGRAMS}/workload-fp"], 25),
    "processes": Recording("-F 10000 -g", ["bash", "-c", SHORT_PROCESSES], 20),
    "dwarf": Recording("-F 4000 --call-graph dwarf", [f"{PROGRAMS}/workload"], 10),
}


@dataclass(frozen=True)
class Case:
    arguments: str
    recording: str | None = None


CASES = {
    **{f"report-{name}": Case("report --stdio", name) for name in RECORDINGS},
    **{f"script-{name}": Case("script", name) for name in ("flat", "stacks", "dwarf")},
    "stat-start": Case("stat -e task-clock true"),
    "record-start": Case("record -q -e cpu-clock true"),
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def recorded(name: str, folder: Path, scale: int) -> Path:
    """perf makes the inputs, so that they are not shaped to suit perfhost. They are kept."""
    path = folder / f"{name}.data"
    if not path.exists():
        recording = RECORDINGS[name]
        seconds = recording.seconds * scale
        print(f"Recording {path} for {seconds} s", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        subprocess.run(["perf", "record", "-q", "-N", "-m", "2048", "-e", "cpu-clock",
                        *recording.options.split(), "-o", unfinished,
                        "--", *recording.command, str(seconds)],
                       stdout=subprocess.DEVNULL, check=True)
        unfinished.rename(path)
    return path


def cost_of(command: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as home:
        environment = {"PATH": os.environ["PATH"], "HOME": home}
        start = time.perf_counter()
        # A child's peak starts from its parent's size, and `time` is smaller than Python.
        run = subprocess.run(["time", "-f", "%M", "-o", "peak", *command], cwd=home,
                             env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                             text=True, errors="replace")
        seconds = time.perf_counter() - start
        if run.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{run.stderr}")
        return Cost(seconds, int(Path(home, "peak").read_text()) / 1024)


def median_costs(programs: list[str], arguments: list[str], runs: int) -> list[Cost]:
    turns = [[cost_of([program, *arguments]) for program in programs] for _ in range(runs)]
    return [Cost(statistics.median(cost.seconds for cost in costs),
                 statistics.median(cost.mebibytes for cost in costs)) for costs in zip(*turns)]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./build.sh benchmark", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--runs", type=int, default=3, help="five times as many for a start")
    parser.add_argument("--scale", type=int, default=1, help="record this many times as long")
    parser.add_argument("--peer", default="perf", help="perf, or another build of perfhost")
    parser.add_argument("--recordings", type=Path, metavar="FOLDER",
                        help="where the inputs are kept (default: build/recordings/SCALE)")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {', '.join(sorted(unknown))}")
    if min(options.runs, options.scale) < 1:
        parser.error("--runs and --scale start from 1")
    return options


def main() -> None:
    options = parse_options()
    folder = (options.recordings or BUILD / f"recordings/{options.scale}").resolve()
    peer = os.path.abspath(options.peer) if "/" in options.peer else options.peer
    cases = {name: CASES[name] for name in options.cases or CASES}
    inputs = {case.recording: recorded(case.recording, folder, options.scale)
              for case in cases.values() if case.recording}
    print(f"| Case | Input | perfhost | {options.peer} | Times faster | Peak memory of each |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, case in cases.items():
        arguments, size, runs = case.arguments.split(), "", 5 * options.runs
        if case.recording:
            path = inputs[case.recording]
            arguments += ["-i", str(path)]
            size, runs = f"{path.stat().st_size / 1e6:.0f} MB", options.runs
        ours, theirs = median_costs([f"{BUILD}/bin/perfhost", peer], arguments, runs)
        print(f"| {name} | {size} | {ours.seconds:.3f} s | {theirs.seconds:.3f} s "
              f"| {theirs.seconds / ours.seconds:.1f} "
              f"| {ours.mebibytes:.0f} and {theirs.mebibytes:.0f} MiB |", flush=True)


if __name__ == "__main__":
    main()
