"""perfhost and the guest's tests, built for this CPU or for another."""

import os
import platform
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from apt_archive import Archive

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build/machines"
DEBIAN_NAMES = {"x86_64": "amd64", "aarch64": "arm64"}


@dataclass(frozen=True)
class Build:
    cpu: str
    folder: Path
    sysroot: Path

    def tool(self, name: str) -> str:
        return name if self.cpu == platform.machine() else f"{self.cpu}-linux-gnu-{name}"


def installed_libraries() -> list[str]:
    """The -dev packages that this machine's build uses, less those of Python and Perl."""
    patterns = ["libgmock-dev"]
    for line in (ROOT / "config/packages.txt").read_text().splitlines():
        if line.startswith("build") and "-dev" in line and not re.search("py|perl", line):
            patterns += re.sub(">=[0-9.]+", "", line.split()[1]).split("|")
    query = ["dpkg-query", "-W", "-f", "${db:Status-Status} ${Package}\n", *patterns]
    states = subprocess.run(query, capture_output=True, text=True, check=False).stdout
    return re.findall("^installed (.*)", states, re.MULTILINE)


def make_sysroot(cpu: str) -> Path:
    system = platform.freedesktop_os_release()
    if system["ID"] != "debian":
        sys.exit(f"Building for {cpu} takes Debian. Name a guest of this machine's own CPU.")
    root = WORK / f"sysroot-{cpu}"
    if not root.exists():
        archive = Archive(WORK, system["VERSION_CODENAME"], DEBIAN_NAMES[cpu])
        offered = set(archive.names())
        archive.unpack([name for name in installed_libraries() if name in offered], root, True)
        if not (root / "lib").exists():
            (root / "lib").symlink_to("usr/lib")
    return root


def cross_build(cpu: str) -> Build:
    build = Build(cpu, WORK / f"build-{cpu}", make_sysroot(cpu))
    compiler = max(Path("/usr/bin").glob(build.tool("g++-[0-9]*")))
    libraries = f"{build.sysroot}/usr/lib/{cpu}-linux-gnu"
    toolchain = WORK / f"{cpu}.cmake"
    toolchain.write_text(f"""set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR {cpu})
set(CMAKE_SYSROOT [[{build.sysroot}]])
set(CMAKE_C_COMPILER {str(compiler).replace("g++", "gcc")})
set(CMAKE_CXX_COMPILER {compiler})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${{kind}} ONLY)
endforeach()
set(ENV{{PKG_CONFIG_SYSROOT_DIR}} [[{build.sysroot}]])
set(ENV{{PKG_CONFIG_LIBDIR}} [[{libraries}/pkgconfig]])
""")
    subprocess.run(["cmake", "-S", ROOT, "-B", build.folder, "-G", "Ninja", "--log-level=WARNING",
                    "--toolchain", toolchain, "-DPERFHOST_BUILD_TESTS=ON",
                    "-DPERFHOST_WITHOUT=python;perl",
                    f"-DPERFHOST_PMU_TABLES_TOOL={ROOT}/build/bin/perfhost-pmu-tables"], check=True)
    subprocess.run(["cmake", "--build", build.folder, "--parallel", str(os.cpu_count()),
                    "--target", "guest-files"], check=True)
    return build


def build_for(cpu: str) -> Build:
    return Build(cpu, ROOT / "build", Path("/")) if cpu == platform.machine() else cross_build(cpu)
