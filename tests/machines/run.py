"""Boots Debian's kernels under QEMU, runs the tests in each, and prints a table of the results."""

import argparse
import platform
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from builds import DEBIAN_NAMES, ROOT, WORK, build_for
from apt_archive import Archive
from image import write_image

LONGEST_RUN = 1800  # Seconds.
TEST = re.compile(r"^\[ RUN +\] (\S+)\n(.*?)^\[ +(OK|FAILED|SKIPPED) +\]", re.M | re.S)

TOOLS = ["busybox-static", "bash-static", "python3.11-minimal", "libpython3.11-minimal",
         "libexpat1"]
BOARDS = {
    "x86_64": ["-cpu", "max", "-smp", "2"],
    # With -icount the PMU counts instructions, and one cycle for each.
    "aarch64": ["-M", "virt", "-cpu", "cortex-a72", "-icount", "shift=0,sleep=off"],
}
CONSOLES = {"x86_64": "ttyS0", "aarch64": "ttyAMA0"}
SUITES = {"x86_64": "AnyGuest*:*X86Guest*", "aarch64": "AnyGuest*:ArmGuest*"}


@dataclass(frozen=True)
class Guest:
    cpu: str
    linux: str
    suite: str

    @property
    def name(self) -> str:
        return f"{self.cpu}-{self.linux}"


GUESTS = {each.name: each for each in [
    Guest("x86_64", "5.10", "bullseye"),
    Guest("x86_64", "6.1", "bookworm"),
    Guest("x86_64", "6.12", "trixie"),
    Guest("aarch64", "6.1", "bookworm"),
]}


@cache
def archive_of(suite: str, cpu: str) -> Archive:
    return Archive(WORK, suite, DEBIAN_NAMES[cpu])


def fetch_kernel(guest: Guest) -> Path:
    folder = WORK / f"linux-{guest.name}"
    if not folder.exists():
        archive = archive_of(guest.suite, guest.cpu)
        needs = archive.apt("apt-cache", "depends", f"linux-image-cloud-{DEBIAN_NAMES[guest.cpu]}")
        archive.unpack(re.findall(r"Depends: (linux-image\S+)", needs), folder)
    return folder


def fetch_tools(cpu: str) -> Path:
    folder = WORK / f"programs-{cpu}"
    if not folder.exists():
        archive_of("bookworm", cpu).unpack(TOOLS, folder)
    return folder


def qemu_command(guest: Guest, variables: str) -> list[str | Path]:
    kernel = fetch_kernel(guest)
    image = WORK / f"{guest.name}.cpio"
    write_image(image, build_for(guest.cpu), fetch_tools(guest.cpu), kernel)
    return [f"qemu-system-{guest.cpu}", "-accel", "tcg", *BOARDS[guest.cpu], "-m", "1024",
            "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot",
            "-kernel", next(kernel.glob("boot/vmlinuz-*")), "-initrd", image,
            "-append", f"console={CONSOLES[guest.cpu]} loglevel=1 panic=-1 {variables}"]


def console_of(command: list[str | Path], log: Path) -> str:
    """With two CPUs, QEMU sometimes runs a breakpoint that the kernel has already patched away."""
    for _ in range(3):
        with log.open("w") as console:
            subprocess.run(["timeout", str(LONGEST_RUN), *command],
                           stdin=subprocess.DEVNULL, stdout=console, check=False)
        text = log.read_text(errors="replace")
        if "int3: 0000" not in text:
            break
        print("The emulator crashed the guest's kernel", flush=True)
    return text


def run_tests(guest: Guest, tests: str | None) -> dict[str, str]:
    """The verdict on each test. That of the guest as a whole comes last."""
    command = qemu_command(guest, f"PERFHOST_GUEST=tests GTEST_FILTER={tests or SUITES[guest.cpu]}")
    log = WORK / f"{guest.name}.log"
    print(f"Running {guest.name}. Its console is in {log}", flush=True)
    start = time.monotonic()
    text = console_of(command, log)
    verdicts = {}
    for name, output, verdict in TEST.findall(text):
        verdicts[name] = "ok" if verdict == "OK" else verdict
        if verdict != "OK":
            print(f"{guest.name}: {name}:\n{output}")
    has_ended = bool(verdicts) and re.search(r"^\[=+\] \d+ tests? from .* ran", text, re.M)
    if not has_ended:
        print(text[-2000:])
    passed = has_ended and set(verdicts.values()) == {"ok"}
    verdicts["All"] = f"{'ok' if passed else 'FAILED'}, {time.monotonic() - start:.0f} s"
    return verdicts


def print_table(results: dict[str, dict[str, str]]) -> None:
    tests = sorted({test for each in results.values() for test in each},
                   key=lambda test: (test == "All", test))
    width = max(map(len, tests))
    print(" " * width, *(f"{name:>14}" for name in results))
    for test in tests:
        print(f"{test:{width}}", *(f"{each.get(test, ''):>14}" for each in results.values()))


def main() -> int:
    parser = argparse.ArgumentParser(prog="./build.sh machines", description=__doc__)
    parser.add_argument("guests", nargs="*", metavar="GUEST", help=f"any of {', '.join(GUESTS)}")
    parser.add_argument("--tests", metavar="FILTER", help="run only these, as for --gtest_filter")
    parser.add_argument("--shell", action="store_true", help="start a shell in the guest instead")
    options = parser.parse_args()
    for name in set(options.guests) - set(GUESTS):
        parser.error(f"no guest is named {name}: choose from {', '.join(GUESTS)}")
    guests = [GUESTS[name] for name in options.guests or GUESTS]
    if not shutil.which("apt-get"):
        sys.exit("The guests come from Debian's packages, so this needs apt.")
    if {platform.machine(), *(guest.cpu for guest in guests)} != {"x86_64"}:
        subprocess.run([ROOT / "config/install-packages", "all-machines"], check=True)
    WORK.mkdir(parents=True, exist_ok=True)
    if options.shell:
        return subprocess.call(qemu_command(guests[0], "PERFHOST_GUEST=shell"))
    results = {guest.name: run_tests(guest, options.tests) for guest in guests}
    print_table(results)
    return 0 if all(each["All"].startswith("ok") for each in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
