"""Times perfhost beside its peers, turn by turn, and prints the tables of docs/performance.md."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import agent_soak
import call_timing
import fleet
import heap_cost
import huge_program
import recording_cost
import runtimes
from measuring import (BUILD, PERFHOST, PROGRAMS, median_costs, print_headings, print_row,
                       share_of_first_thread, share_outside_jobs)
from recordings import RECORDINGS, recorded


@dataclass(frozen=True)
class Case:
    arguments: str  # {} stands for the recording.
    recording: str | None = None
    is_perfs_too: bool = True
    for_samply: str | None = None


def cases_of(name: str, arguments: str, recordings: str, is_perfs_too: bool = True,
             for_samply: str | None = None) -> dict[str, Case]:
    return {f"{name}-{each}": Case(arguments, each, is_perfs_too, for_samply)
            for each in recordings.split()}


CASES = {
    **cases_of("report", "report --stdio -i {}", " ".join(RECORDINGS)),
    **cases_of("script", "script -i {}", "flat stacks dwarf"),
    **cases_of("diff", "diff {} {}", "flat processes"),
    **cases_of("folded", "export --format folded -i {}", "stacks processes", False),
    **cases_of("page", "export -o perf.html -i {}", "flat stacks processes", False),
    **cases_of("firefox", "export --format firefox -o out.json -i {}", "stacks dwarf", False,
               "import --save-only -o out.json {}"),
    "stat-start": Case("stat -e task-clock true"),
    "record-start": Case("record -q -e cpu-clock true"),
}
TABLES = ["peers", "threads", "many-cpus", "recording", "runtimes", "heap", "call-timing",
          "huge-program", "fleet"]


def arguments_for(peer: str, case: Case) -> str | None:
    """None if the peer has no such command."""
    name = Path(peer).name
    if name.startswith("samply"):
        return case.for_samply
    return case.arguments if case.is_perfs_too or name.startswith("perfhost") else None


def command_of(program: str, arguments: str, recording: Path | None) -> list[str]:
    return [program, *(str(recording) if word == "{}" else word for word in arguments.split())]


def compare_with_peers(inputs: dict[str, Path | None], peers: list[str], runs: int) -> None:
    print_headings("Case", "Input", "perfhost", "Peer", "Its time", "Times faster",
                   "Peak memory of each")
    for name, path in inputs.items():
        rivals = {peer: command_of(peer, arguments, path) for peer in peers
                  if (arguments := arguments_for(peer, CASES[name]))}
        if not rivals:
            continue
        commands = [command_of(PERFHOST, CASES[name].arguments, path), *rivals.values()]
        ours, *others = median_costs(commands, runs if path else 5 * runs)
        for peer, theirs in zip(rivals, others):
            print_row(name, f"{path.stat().st_size / 1e6:.0f} MB" if path else "",
                      f"{ours.seconds:.3f} s", Path(peer).name, f"{theirs.seconds:.3f} s",
                      f"{theirs.seconds / ours.seconds:.1f}",
                      f"{ours.mebibytes:.0f} and {theirs.mebibytes:.0f} MiB")


def compare_threads(inputs: dict[str, Path | None], runs: int) -> None:
    cpus = sorted(os.sched_getaffinity(0))
    print_headings("Case", "On one CPU", f"On {len(cpus)}", "Times faster",
                   "With 16 threads: the first one's share", "Outside jobs")
    for name, path in inputs.items():
        if path is None:
            continue
        command = command_of(PERFHOST, CASES[name].arguments, path)
        one, every = median_costs([["taskset", "-c", str(cpus[0]), *command], command], runs)
        share = statistics.median(share_of_first_thread(command, 16) for _ in range(runs))
        print_row(name, f"{one.seconds:.3f} s", f"{every.seconds:.3f} s",
                  f"{one.seconds / every.seconds:.2f}", f"{share:.0%}",
                  f"{share_outside_jobs(command, 16):.0%}")


def record_many_cpus() -> None:
    print_headings("Simulated CPUs", "µs a sample: the thread that drains",
                   "The one that follows processes", "All threads")
    for cpus in ("16", "256"):
        # It ends once its samples are taken.
        with (subprocess.Popen([PROGRAMS / "workload", "2"], stdout=subprocess.DEVNULL) as workload,
              tempfile.TemporaryDirectory() as folder):
            time.sleep(0.2)
            command = [f"{PROGRAMS}/many-cpus", str(workload.pid), cpus, f"{folder}/data"]
            print_row(cpus, *subprocess.check_output(command, text=True).split())


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./build.sh benchmark", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--table", action="append", choices=[*TABLES, "agent-soak"],
                        help="only this one, or these (default: all but agent-soak)")
    parser.add_argument("--soak-minutes", type=float, default=60, help="(default: 60)")
    parser.add_argument("--soak-processes", type=int, default=100_000, help="(default: 100000)")
    parser.add_argument("--soak-load", type=float, default=0.9,
                        help="the share of one CPU that they keep busy (default: 0.9)")
    parser.add_argument("--runs", type=int, default=3, help="five times as many for a start")
    parser.add_argument("--scale", type=int, default=1, help="record this many times as long")
    parser.add_argument("--peer", action="append",
                        help="a build of perf, samply or perfhost, whose name starts so "
                        "(default: those of perf, perf_6.12 and samply that are installed)")
    parser.add_argument("--recordings", type=Path, metavar="FOLDER",
                        help="where the inputs are kept (default: build/recordings/SCALE)")
    parser.add_argument("--program", type=Path, metavar="FILE",
                        default=next(Path("/usr/lib/debug/boot").glob("vmlinux-*"), None),
                        help="the huge one (default: a vmlinux in /usr/lib/debug/boot)")
    parser.add_argument("--fleet-samples", type=int, default=100_000_000, metavar="COUNT",
                        help="of the fleet, in steps of 5 million (default: 100 million)")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {', '.join(sorted(unknown))}")
    if min(options.runs, options.scale, options.fleet_samples) < 1:
        parser.error("--runs, --scale and --fleet-samples start from 1")
    return options


def main() -> None:
    options = parse_options()
    tables = options.table or (TABLES[:2] if options.cases else TABLES)
    folder = (options.recordings or BUILD / f"recordings/{options.scale}").resolve()
    peers = [os.path.abspath(peer) if "/" in peer else peer
             for peer in options.peer or filter(shutil.which, ["perf", "perf_6.12", "samply"])]
    inputs: dict[str, Path | None] = {}
    for name in (options.cases or CASES) if {"peers", "threads"} & set(tables) else []:
        recording = CASES[name].recording
        inputs[name] = recorded(recording, folder, options.scale) if recording else None
    if "peers" in tables:
        compare_with_peers(inputs, peers, options.runs)
    if "threads" in tables:
        compare_threads(inputs, options.runs)
    if "many-cpus" in tables:
        record_many_cpus()
    if "recording" in tables:
        recording_cost.compare(peers, 5 * options.runs)
    if "runtimes" in tables:
        runtimes.compare(options.runs)
    if "fleet" in tables:
        fleet.measure(options.fleet_samples, options.runs)
    if "heap" in tables:
        heap_cost.compare(options.runs)
    if "call-timing" in tables:
        call_timing.compare(options.runs)
    if "agent-soak" in tables:
        agent_soak.run(agent_soak.Soak(60 * options.soak_minutes, options.soak_processes,
                                       options.soak_load))
    if "huge-program" in tables:
        if options.program and shutil.which("llvm-symbolizer"):
            huge_program.compare(options.program.resolve(), options.runs)
        else:
            print("\nhuge-program needs llvm-symbolizer, and a -dbg kernel package or --program")


if __name__ == "__main__":
    main()
