"""Lines and inlined frames for scattered addresses of one program, beside llvm-symbolizer."""

import random
import struct
import subprocess
import tempfile
from pathlib import Path

from measuring import PERFHOST, median_costs, print_headings, print_row

ADDRESSES = 100_000
MAPPED_AT = 0x10000000

Frames = list[tuple[str, str]]  # Each has a function's name and "file:line", the innermost first.


def code_of(program: Path) -> tuple[int, int, int]:
    """The address, offset and size of its .text."""
    sections = subprocess.run(["readelf", "-SW", program], capture_output=True, text=True,
                              check=True).stdout
    address, offset, size = sections.split(" .text ")[1].split()[1:4]
    return int(address, 16), int(offset, 16), int(size, 16)


def record(kind: int, body: bytes) -> bytes:
    user_mode = 2
    return struct.pack("=IHH", kind, user_mode, 8 + len(body)) + body


def recording_of(program: Path, offset: int, size: int, places: list[int]) -> bytes:
    """In the pipe format, with a stack of one frame for each place in the code."""
    ip_thread_and_chain, user_context = 0b100011, 2**64 - 512
    attributes = struct.pack("=IIQQQ", 1, 64, 0, 1, ip_thread_and_chain).ljust(64, b"\0")
    path = bytes(program) + b"\0" * (8 - len(bytes(program)) % 8)
    return b"".join([
        b"PERFILE2" + struct.pack("=Q", 16),
        record(64, attributes + struct.pack("=Q", 1)),
        record(1, struct.pack("=IIQQQ", 1, 1, MAPPED_AT, size, offset) + path),
        *(record(9, struct.pack("=QIIQQQ", MAPPED_AT + place, 1, 1, 2, user_context,
                                MAPPED_AT + place)) for place in places)])


def answers(command: list[str], source: Path) -> list[Frames]:
    """Both tools print two lines a frame, and an empty one after each address."""
    with source.open() as addresses:
        text = subprocess.run(command, stdin=addresses, capture_output=True, text=True,
                              check=True).stdout.replace(" (inlined)", "")
    blocks = (block.strip().split("\n") for block in text.strip().split("\n\n"))
    return [[(name.split()[-1], ":".join(line.strip().split("/")[-1].split(":")[:2]))
             for name, line in zip(lines[::2], lines[1::2])] for lines in blocks]


def agree(ours: Frames, theirs: Frames) -> bool:
    """The outermost name is from the symbol table, where each chooses among aliases its own way."""
    if theirs[0][1] == "??:0" and len(theirs) == 1:
        return len(ours) == 1 and ":" not in ours[0][1]
    return ours[:-1] == theirs[:-1] and ours[-1][1] == theirs[-1][1]


def compare(program: Path, runs: int) -> None:
    address, offset, size = code_of(program)
    places = random.Random(1).sample(range(size), min(ADDRESSES, size))
    with tempfile.TemporaryDirectory() as folder:
        recording, addresses = Path(folder, "perf.data"), Path(folder, "addresses")
        recording.write_bytes(recording_of(program, offset, size, places))
        addresses.write_text("".join(f"{address + place:#x}\n" for place in places))
        commands = [[PERFHOST, "script", "-i", str(recording), "--no-demangle",
                     "-F", "ip,sym,srcline"],
                    ["llvm-symbolizer", "--no-demangle", f"--obj={program}"]]
        same = sum(map(agree, *(answers(command, addresses) for command in commands)))
        ours, theirs = median_costs(commands, runs, str(addresses))
    print_headings("Program", "perfhost", "llvm-symbolizer", "Times faster",
                   "Peak memory of each", "Same answers")
    print_row(program.name, f"{ours.seconds:.2f} s", f"{theirs.seconds:.2f} s",
              f"{theirs.seconds / ours.seconds:.1f}",
              f"{ours.mebibytes:.0f} and {theirs.mebibytes:.0f} MiB", f"{same} of {len(places)}")
