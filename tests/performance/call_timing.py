"""What `latency` adds to each call of a function that does nothing."""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from measuring import BUILD, PERFHOST, environment, print_headings, print_row

FLOOD = [f"{BUILD}/tests/latency/timed-calls", "flood"]


def medians(options: list[str] | None) -> tuple[float, float]:
    """In nanoseconds: a call as its caller sees it, and as `latency` shows it."""
    with tempfile.TemporaryDirectory() as home:
        timer = [] if options is None else [PERFHOST, "record-calls", "-q", *options, "tiny", "--"]
        lines = subprocess.check_output([*timer, *FLOOD], cwd=home, env=environment(home))
        outside = statistics.median(int(line.split()[1]) for line in lines.splitlines())
        if options is None:
            return outside, 0
        shown = subprocess.check_output(
            [PERFHOST, "latency", "--format", "json", "-i", Path(home, "perf.data")])
        return outside, json.loads(shown)["tables"][0]["rows"][0]["median_ns"]


def compare(runs: int) -> None:
    print_headings("An empty function", "Its caller waits", "`latency` shows")
    ways: dict[str, list[str] | None] = {"alone": None, "timed": [], "timed, with `-g`": ["-g"]}
    for name, options in ways.items():
        outside, shown = map(statistics.median, zip(*(medians(options) for _ in range(runs))))
        print_row(name, f"{outside:.0f} ns", f"{shown:.0f} ns" if shown else "")
