"""The recordings that the benchmarks read."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from measuring import PROGRAMS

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
    "compressed": Recording("-F 20000 -g -z", [f"{PROGRAMS}/workload-fp"], 25),
    "dwarf": Recording("-F 4000 --call-graph dwarf", [f"{PROGRAMS}/workload"], 10),
}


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
