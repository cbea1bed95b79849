"""A guest's root filesystem, as a cpio archive. Debian's cloud kernels cannot share a folder."""

import lzma
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from builds import ROOT, Build

PROGRAMS = ["awkward-stacks", "known-counts", "known-stacks", "tree-fp", "tree-optimised"]
GUEST_PROGRAMS = ["guest-tests", "as-nobody", "exact-loop", "kernel-contender", "plt-caller"]
PYTHON_PROGRAMS = ROOT / "tests/commands/runtimes/programs/python"
LOCALE = "/usr/lib/locale/C.utf8"
# These would double the image with their libraries.
LEFT_OUT = re.compile("script-|postgres")


class Image:
    def __init__(self, root: Path, build: Build) -> None:
        self.root = root
        self.build = build

    def place(self, path: Path | str) -> Path:
        inside = self.root / str(path).lstrip("/")
        inside.parent.mkdir(parents=True, exist_ok=True)
        return inside

    def add_program(self, source: Path, path: Path | str, strips: bool = False) -> None:
        """With the libraries that it needs."""
        target = self.place(path)
        if target.exists():
            return
        shutil.copy(source, target)
        if strips:
            subprocess.run([self.build.tool("strip"), "--strip-debug", target], check=True)
        tables = subprocess.run(["readelf", "-dlW", target],
                                capture_output=True, text=True, check=True).stdout
        for name in re.findall(r"\(NEEDED\).*\[(.*)\]", tables):
            if (own := self.build.folder / "lib/perfhost" / name).exists():
                self.add_program(own, own, strips=True)
            elif not self.place(f"/lib/{name}").exists():
                self.add_program(self.library(name), f"/lib/{name}")
        for loader in re.findall(r"program interpreter: (.*)\]", tables):
            self.add_program(self.library(Path(loader).name), loader)

    def library(self, name: str) -> Path:
        paths = (self.build.sysroot / top / f"{self.build.cpu}-linux-gnu" / name
                 for top in ("usr/lib", "lib"))
        return next(filter(Path.exists, paths))

    def add_build(self) -> None:
        """At its own path, where the tests look for it."""
        folder = self.build.folder
        for path in [folder / "bin/perfhost", *(folder / "lib/perfhost/plugins").glob("*.so")]:
            if not LEFT_OUT.search(path.name):
                self.add_program(path, path, strips=True)
        for path in (folder / "tests/programs" / name for name in PROGRAMS):
            self.add_program(path, path)
        for name in GUEST_PROGRAMS:
            self.add_program(folder / "tests/machines" / name, f"/tests/{name}")

    def add_python(self, packages: Path) -> None:
        """With the programs to profile."""
        shutil.copytree(packages / "usr/lib/python3.11", self.place("/usr/lib/python3.11"),
                        ignore_dangling_symlinks=True)
        shutil.copy(next(packages.glob("**/libexpat.so.1")), self.place("/lib/libexpat.so.1"))
        self.add_program(packages / "usr/bin/python3.11", "/usr/bin/python3")
        shutil.copytree(PYTHON_PROGRAMS, self.place("/tests/python"))

    def add_system(self, tools: Path, kernel: Path) -> None:
        shutil.copy(next(tools.glob("**/bin/busybox")), self.place("/bin/busybox"))
        shutil.copy(next(tools.glob("**/bin/bash-static")), self.place("/bin/bash"))
        shutil.copy(Path(__file__).with_name("init"), self.place("/init"))
        shutil.copytree(LOCALE, self.place(LOCALE))
        module = next(kernel.glob("**/brd.ko*"))
        code = module.read_bytes()
        self.place("/brd.ko").write_bytes(lzma.decompress(code) if module.suffix == ".xz" else code)
        for name in ("proc", "sys", "dev", "sbin", "usr/bin", "usr/sbin", "tmp", "var/tmp"):
            self.place(name).mkdir(exist_ok=True)
        for path in [self.root, *self.root.rglob("*")]:
            path.chmod(0o1777 if path.name == "tmp" else 0o755)


def write_image(archive: Path, build: Build, tools: Path, kernel: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, archive.open("wb") as output:
        image = Image(Path(folder), build)
        image.add_build()
        image.add_python(tools)
        image.add_system(tools, kernel)
        paths = [image.root, *sorted(image.root.rglob("*"))]
        names = "\0".join(str(path.relative_to(folder)) for path in paths)
        subprocess.run(["cpio", "-o0", "--quiet", "-H", "newc", "-R", "0:0"], input=names.encode(),
                       stdout=output, cwd=folder, check=True)
