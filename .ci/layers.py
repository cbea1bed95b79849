"""Checks the rules of docs/internals/architecture.md: layers.py [BUILD]

With a build folder, it also checks what was linked.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from linking import linking_breaches

# Each folder of the engine: its layer, and the folders of that layer which it may include.
ENGINE: dict[str, tuple[int, list[str]]] = {
    "base": (0, []),
    "events": (1, []),
    "tracepoints": (1, []),
    "symbols": (1, []),
    "perfdata": (1, ["events", "tracepoints"]),
    "model": (2, []),
    "unwind": (2, ["model"]),
    "sources": (3, []),
    "probes": (3, []),
    "capture": (3, ["sources"]),
    "query": (4, []),
    "dump": (4, []),
    "rewrite": (4, ["query"]),
}
WITHOUT_PERFDATA = ["engine/model", "engine/query"]
ON_THE_SDK_ALONE = [
    "support", "sort-keys", "formats", "pmu", "decoders", "demanglers", "importers",
    "stack-filters", "symbol-sources", "unwinders", "stores",
    "commands/timechart",
    "commands/c2c", "commands/kmem", "commands/kwork",
    "commands/diff", "commands/sched", "commands/kvm", "commands/latency", "commands/lock",
    "commands/store",
]

# What the engine's code must not name, and the one place that may.
NOT_IN_THE_ENGINE = [
    ("has options", r"\bOptions\b", None),
    ("overrides a setting", r"\boverride_setting\b", None),
    ("uses curses", r"curses\w*\.h\b", None),
    ("asks for a terminal", r"\bisatty\b", "capture/output/output_file.cpp"),
    ("uses standard output",
     r"\b(stdout|STDOUT_FILENO|std::cout)\b|(?<![\w.>])(printf|puts|putchar)\("
     r'|\bfmt::print(ln)?\(\s*"', "capture/output/output_file.cpp"),
    ("makes a thread",
     r"\bstd::j?thread(\s+\w+)?\s*(\(|\{(?!\}))|\b(std::async|pthread_create)\b"
     r"|\bmake_(unique|shared)<std::j?thread>", "base"),
]

INCLUDE_ROOTS = ["plugins", "kernel-iface", "host"]
FOLDERS = [*INCLUDE_ROOTS, "sdk", "tests", "config/cmake", "config/packaging"]
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<](.*?)[">]', re.M)
COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.S)


@dataclass
class Source:
    path: Path  # From the root of the tree, as are those in `includes`.
    code: str  # Without comments, and with empty literals.
    spelled_includes: list[str]
    includes: list[Path]


def part_of(path: Path) -> str:
    """Such as host, support, engine/model or commands/stat."""
    if path.parts[0] != "plugins":
        return path.parts[0]
    return "/".join(path.parts[1:3] if path.parts[1] in ("engine", "commands") else path.parts[1:2])


def files(root: Path, *patterns: str) -> list[Path]:
    return sorted(path.relative_to(root) for folder in FOLDERS for pattern in patterns
                  for path in (root / folder).rglob(pattern))


def read_source(root: Path, path: Path) -> Source:
    text = (root / path).read_text()
    code = COMMENT_OR_LITERAL.sub(lambda found: " " if found[0][0] == "/" else '""', text)
    source = Source(path, code, INCLUDE.findall(text), [])
    for name in source.spelled_includes:
        places = (Path(folder, name) for folder in [str(path.parent), *INCLUDE_ROOTS])
        source.includes += [place for place in places if (root / place).is_file()][:1]
    return source


def engine_may_include(folder: str, part: str) -> bool:
    other = part.removeprefix("engine/")
    if other not in ENGINE:
        return part in ("support", "kernel-iface")
    layer, peers = ENGINE[folder]
    return ENGINE[other][0] < layer or other in peers


def may_include(part: str, other: str) -> bool:
    if other == part or part == "tests":
        return True
    if part in ON_THE_SDK_ALONE:
        return other == "support"
    if part.removeprefix("engine/") in ENGINE:
        return engine_may_include(part.removeprefix("engine/"), other)
    if part in ("host", "kernel-iface", "sdk"):
        return part != "sdk" and other in ("support", "kernel-iface")
    return not other.startswith("commands/")


def include_breaches(source: Source) -> Iterator[str]:
    part = part_of(source.path)
    for name in source.spelled_includes:
        if "../" in name:
            yield f"includes {name}, by way of ../"
    for included in source.includes:
        if ".." not in included.parts and not may_include(part, part_of(included)):
            yield f"{part} may not include {part_of(included)} ({included})"
    if part.startswith("commands/") and re.search(r"\bdetail::|perfhost/detail/", source.code):
        yield "uses the SDK's detail"


def engine_breaches(source: Source) -> Iterator[str]:
    if not source.path.is_relative_to("plugins/engine"):
        return
    inside = source.path.relative_to("plugins/engine")
    if inside.parts[0] not in ENGINE:
        yield "is in no layer of the engine"
    for breach, pattern, exception in NOT_IN_THE_ENGINE:
        found = re.search(pattern, source.code)
        if found and not (exception and inside.is_relative_to(exception)):
            yield f"the engine {breach} ({found[0]})"


def perfdata_breaches(source: Source, sources: dict[Path, Source]) -> Iterator[str]:
    if part_of(source.path) not in WITHOUT_PERFDATA:
        return
    reached = [source.path]
    for path in reached:
        for included in sources[path].includes:
            if part_of(included) == "engine/perfdata":
                yield f"reaches {included} through {path}"
                return
            if included in sources and included not in reached:
                reached.append(included)


def cmake_breaches(root: Path) -> Iterator[str]:
    for path in files(root, "CMakeLists.txt", "*.cmake"):
        lines = re.sub("#.*", "", (root / path).read_text())
        # A run path may lead upwards. A source or a folder of sources may not.
        for word in re.findall(r'[^\s"()]*\.\./[^\s"()]*', lines):
            if word.startswith("../") or re.search(r"SOURCE_DIR|LIST_DIR|\.[ch](pp)?$", word):
                yield f"{path}: names {word}, by way of ../"


def source_breaches(root: Path) -> Iterator[str]:
    sources = {path: read_source(root, path) for path in files(root, "*.[ch]", "*.[ch]pp")}
    for path, source in sources.items():
        for breach in [*include_breaches(source), *engine_breaches(source),
                       *perfdata_breaches(source, sources)]:
            yield f"{path}: {breach}"
    yield from cmake_breaches(root)


def main() -> int:
    root = Path(__file__).resolve().parent.parent
    breaches = list(source_breaches(root))
    for build in sys.argv[1:]:
        breaches += linking_breaches(root, Path(build))
    for breach in breaches:
        print(breach, file=sys.stderr)
    return 1 if breaches else 0


if __name__ == "__main__":
    sys.exit(main())
