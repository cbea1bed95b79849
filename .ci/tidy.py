"""Runs clang-tidy on each source file of the build, or on those that are named.

Each file is compiled alone, though the build takes them in batches, so this also fails on a missing
#include and on anything that clang would not compile. A file that passed before with the same text,
headers and settings is skipped.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATABASE = ROOT / "build/tidy/compile_commands.json"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "perfhost-lint"
SETTINGS = [".clang-tidy", "tests/.clang-tidy", "config/cmake/Compiler.cmake"]

# The compile commands are GCC's. config/cmake/Compiler.cmake says what clang needs instead.
FOR_CLANG = " -fno-caret-diagnostics -Wno-unknown-warning-option -Wno-deprecated-declarations"
GCC_ONLY = re.compile(r" -(Wno-error=\S+|fno-ipa-icf|fno-inline-small-functions)")


def commands_by_source() -> Iterator[tuple[str, dict[str, str]]]:
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        batch = entry["file"]
        is_batch = "/Unity/" in batch
        sources = re.findall('#include "(.*)"', Path(batch).read_text()) if is_batch else [batch]
        for source in sources:
            if not source.endswith(".generated.c"):
                command = GCC_ONLY.sub("", entry["command"].replace(batch, source))
                yield source, {**entry, "file": source, "command": command + FOR_CLANG}


def own_inputs() -> Iterator[list[str]]:
    """For each source in the database: itself, and then the project's headers that it includes."""
    rules = subprocess.run(["clang-scan-deps-22", "-compilation-database", DATABASE],
                           stdout=subprocess.PIPE, text=True, check=True).stdout
    for rule in rules.replace("\\\n", "").splitlines():
        yield [path for path in rule.split()[1:] if path.startswith(f"{ROOT}/")]


def passes(inputs: list[str], settings: bytes) -> bool:
    content = settings + b"".join(Path(path).read_bytes() for path in inputs)
    mark = PASSED / hashlib.sha256(content).hexdigest()
    if mark.exists():
        return True
    print("clang-tidy", os.path.relpath(inputs[0], ROOT), flush=True)
    if subprocess.run(["clang-tidy-22", "-p", DATABASE.parent, "--quiet", inputs[0]]).returncode:
        return False
    mark.touch()
    return True


def main() -> int:
    wanted = {os.path.abspath(path) for path in sys.argv[1:]}
    commands = dict(commands_by_source())
    DATABASE.parent.mkdir(exist_ok=True)
    DATABASE.write_text(
        json.dumps([entry for source, entry in commands.items() if not wanted or source in wanted]))
    PASSED.mkdir(parents=True, exist_ok=True)
    settings = subprocess.check_output(["clang-tidy-22", "--version"]).split(b"Host CPU")[0]
    settings += b"".join((ROOT / name).read_bytes() for name in SETTINGS)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda inputs: passes(inputs, settings), sorted(own_inputs())))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
