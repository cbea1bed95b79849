"""Fails if a test skipped for a reason that allowed-skips.toml does not list: skips.py BUILD"""

import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

TEST = re.compile(r"^\[ RUN +\] (\S+)\n(.*?)^\[ +(OK|FAILED|SKIPPED) +\] \1", re.M | re.S)
REASON = re.compile(r"^\S+: Skipped\n(.*)", re.M)


def allowed_reasons() -> list[str]:
    groups = tomllib.loads(Path(__file__).with_name("allowed-skips.toml").read_text())["skip"]
    return [reason for group in groups for reason in group["reasons"]]


def complaints(log: str, allowed: list[str]) -> Iterator[str]:
    tests = TEST.findall(log)
    if not tests:
        yield "CTest's log has no tests"
    for name, output, result in tests:
        if result == "SKIPPED":
            # Each part of a test may have a reason of its own.
            for reason in sorted(set(REASON.findall(output))) or [""]:
                if not any(re.fullmatch(pattern, reason) for pattern in allowed):
                    yield f"{name} skipped for a reason that is not allowed: '{reason}'"


def main() -> int:
    log = Path(sys.argv[1], "Testing/Temporary/LastTest.log").read_text(errors="replace")
    found = list(complaints(log, allowed_reasons()))
    for complaint in found:
        print(complaint, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
