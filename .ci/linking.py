"""The rules of layers.py that only a finished build can show."""

import json
import re
import shlex
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def functions_in(binary: Path, kinds: str) -> set[str]:
    """Of the kinds that nm marks with these letters."""
    symbols = output_of("nm", "--quiet", "--defined-only", "--demangle", binary)
    return set(re.findall(rf"^\w+ [{kinds}] (.*)", symbols, re.M))


def engine_objects(root: Path, build: Path) -> Iterator[Path]:
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = entry["file"]
        sources = Path(source).read_text() if "/Unity/" in source else source
        if f"{root}/plugins/engine/" in sources:
            words = shlex.split(entry["command"])
            yield Path(entry["directory"], words[words.index("-o") + 1])


def linking_breaches(root: Path, build: Path) -> Iterator[str]:
    engine = {name for path in engine_objects(root, build) for name in functions_in(path, "T")}
    if not engine:
        yield f"{build} has no functions of the engine"

    # A function that a shared object hides is local there.
    owners: dict[str, list[str]] = defaultdict(list)
    for library in sorted((build / "lib").rglob("*.so")):
        if not library.is_symlink():
            for name in functions_in(library, "Tt") & engine:
                owners[name].append(library.name)
    copies = {tuple(libraries): name for name, libraries in sorted(owners.items())}
    for libraries, example in copies.items():
        if len(libraries) > 1:
            yield f"{' and '.join(libraries)} define the same engine functions, such as {example}"

    if re.search(r"\blibdw\.so", output_of("ldd", build / "lib/perfhost/plugins/stat.so")):
        yield "stat.so loads libdw"
