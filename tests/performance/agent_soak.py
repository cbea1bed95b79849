"""Runs the agent beside 100,000 short processes, and says what it cost and what it stored.

They come in bursts of ten, and in a new cgroup every hundred. One in 20 is a new build, which the
next one deletes, and one in 1,000 is Python. Under a light load the agent samples faster, to
take about as many samples as one busy CPU gives. It needs root, and cgroup v2.
"""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from measuring import PERFHOST, PROGRAMS, environment, print_headings, print_row

ROWS = 20
USUAL_FREQUENCY = 19
HIGHEST_FREQUENCY = 499
TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
PYTHON_JOB = "def script_work():\n    sum(each * each for each in range(300000))\nscript_work()"


@dataclass(frozen=True)
class Soak:
    seconds: float
    processes: int
    load: float  # The share of one CPU that they keep busy.


def unified_root() -> Path:
    for line in Path("/proc/mounts").read_text().splitlines():
        if line.split()[2] == "cgroup2":
            return Path(line.split()[1])
    sys.exit("the soak needs cgroup v2")


@contextmanager
def inside(cgroup: Path, outside: Path) -> Iterator[None]:
    cgroup.mkdir()
    try:
        (cgroup / "cgroup.procs").write_text("0")
        yield
    finally:
        (outside / "cgroup.procs").write_text("0")
        cgroup.rmdir()


def agent_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / TICKS_A_SECOND


def number_in(path: Path | str, key: str) -> int:
    return int(re.findall(rf"^{key}:?\s+(\d+)", Path(path).read_text(), re.M)[0])


def cgroup_seconds(cgroup: Path) -> float:
    return number_in(cgroup / "cpu.stat", "usage_usec") / 1e6


def started_processes() -> int:
    return number_in("/proc/stat", "processes")


class Jobs:
    def __init__(self, folder: Path, microseconds: int) -> None:
        self.folder = folder
        self.argument = str(microseconds)
        self.program = PROGRAMS / "short-job"
        self.bytes = self.program.read_bytes()
        self.build_id = self.bytes.index(b"\x14\0\0\0\x03\0\0\0GNU\0") + 12

    def run(self, number: int) -> None:
        if number % 1000 == 1:
            self.spawn(sys.executable, "-S", "-c", PYTHON_JOB)
        elif number % 20 == 0:
            path = self.folder / f"deleted-{number}"
            at = self.build_id
            path.write_bytes(self.bytes[:at] + number.to_bytes(8, "big") + self.bytes[at + 8:])
            path.chmod(0o700)
            self.spawn(str(path), self.argument)
            (self.folder / f"deleted-{number - 20}").unlink(missing_ok=True)
        else:
            self.spawn(str(self.program), self.argument)

    @staticmethod
    def spawn(*command: str) -> None:
        os.waitpid(os.posix_spawn(command[0], command, {}), 0)


def churn(soak: Soak, folder: Path, cgroup: Path, agent: int) -> None:
    own = re.findall(r"^0::/(.*)", Path("/proc/self/cgroup").read_text(), re.M)[0]
    interval = soak.seconds / soak.processes
    jobs = Jobs(folder, round(soak.load * interval * 1e6))
    print_headings("Minutes", "Processes", "The agent's memory", "Its peak", "Descriptors",
                   "Its CPU time", "The workload's")
    start, first_own = time.monotonic(), agent_seconds(agent)
    for first in range(0, soak.processes, 100):
        end = min(first + 100, soak.processes)
        with inside(cgroup / f"docker-{first:012x}{0:052}.scope", unified_root() / own):
            for number in range(first, end):
                if number % 10 == 0:
                    time.sleep(max(0, start + number * interval - time.monotonic()))
                jobs.run(number)
        if end * ROWS // soak.processes != first * ROWS // soak.processes:
            print_row(f"{(time.monotonic() - start) / 60:.1f}", str(end),
                      *(f"{number_in(f'/proc/{agent}/status', key) / 1024:.0f} MiB"
                        for key in ("VmRSS", "VmHWM")),
                      str(len(os.listdir(f"/proc/{agent}/fd"))),
                      f"{agent_seconds(agent) - first_own:.1f} s",
                      f"{cgroup_seconds(cgroup):.1f} s")


def describe_cost(soak: Soak, agent: int, started: int) -> None:
    seconds = agent_seconds(agent)
    print_headings("The agent", "")
    print_row("Peak of memory", f"{number_in(f'/proc/{agent}/status', 'VmHWM') / 1024:.0f} MiB")
    print_row("CPU time, with its start", f"{seconds:.1f} s, {seconds / soak.seconds:.2%} of a CPU")
    print_row("Processes and threads that it followed, on the whole machine", str(started))


def describe_store(path: Path, used_seconds: float) -> None:
    def under(function: str) -> str:
        return f"stack IN (SELECT stack FROM stack_frames WHERE function = '{function}')"

    with closing(sqlite3.connect(path)) as store:
        def total(condition: str, column: str = "samples") -> int:
            query = f"SELECT ifnull(sum({column}), 0) FROM sums WHERE {condition}"
            return int(store.execute(query).fetchone()[0])

        def share(part: str, whole: str) -> str:
            return f"{total(f'{part} AND {whole}')} of {total(whole)}"

        in_deleted = "stack IN (SELECT stack FROM stack_frames WHERE file LIKE '%/deleted-%')"
        in_job = "stack IN (SELECT stack FROM stack_frames WHERE file LIKE '%/short-job')"
        print_headings("In the store", "")
        print_row("CPU time, and that of the cgroup",
                  f"{total('1', 'period') / 1e9:.1f} s, {used_seconds:.1f} s")
        print_row("Samples with their container", share(
            "series IN (SELECT series FROM labels WHERE name = 'container')", "1"))
        print_row("Whole and named stacks of the job", share(under("_start"), in_job))
        print_row("Those of deleted programs", share(under("_start"), in_deleted))
        print_row("Samples under Python's own function", str(total(under("script_work"))))
        print_row("Size", f"{path.stat().st_size / 1e6:.1f} MB")


def run(soak: Soak) -> None:
    cgroup = unified_root() / f"perfhost-soak-{os.getpid()}"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the cgroup is removed.
    cgroup.mkdir()
    try:
        with tempfile.TemporaryDirectory() as home:
            command = [PERFHOST, "agent", "--store", "profiles.db", "-G", cgroup.name,
                       "-F", str(min(round(USUAL_FREQUENCY / soak.load), HIGHEST_FREQUENCY))]
            with subprocess.Popen(command, cwd=home, env=environment(home)) as agent:
                try:
                    time.sleep(2)
                    first = started_processes()
                    churn(soak, Path(home), cgroup, agent.pid)
                    describe_cost(soak, agent.pid, started_processes() - first)
                finally:
                    agent.terminate()
            describe_store(Path(home, "profiles.db"), cgroup_seconds(cgroup))
    finally:
        cgroup.rmdir()
