"""Debian's packages for any suite and architecture, fetched without touching the system's apt."""

import os
import subprocess
from pathlib import Path

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def mirror() -> str:
    """The system's own, if it is Debian."""
    found = subprocess.run(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"],
                           capture_output=True, text=True, check=True).stdout.split()
    return found[0] if found else "http://deb.debian.org/debian/"


class Archive:
    def __init__(self, folder: Path, suite: str, architecture: str) -> None:
        self.folder = folder / f"apt-{suite}-{architecture}"
        self.source = f"deb [signed-by={KEYRING}] {mirror()} {suite} main\n"
        self.is_fresh = False
        settings = {
            "APT::Architecture": architecture,
            "APT::Architectures": architecture,
            "APT::Sandbox::User": "root",
            "Acquire::Languages": "none",
            "Acquire::Retries": "3",
            "Debug::NoLocking": "1",
            "Dir::Cache": self.folder / "cache",
            "Dir::Etc::preferencesparts": self.folder / "none",
            "Dir::Etc::sourcelist": self.folder / "sources.list",
            "Dir::Etc::sourceparts": self.folder / "none",
            "Dir::State": self.folder,
            "Dir::State::status": self.folder / "status",
        }
        self.options = [f"-o{name}={value}" for name, value in settings.items()]

    def apt(self, tool: str, *arguments: str) -> str:
        if not self.is_fresh:
            self.is_fresh = True
            for name in ("lists/partial", "cache/archives/partial", "none"):
                (self.folder / name).mkdir(parents=True, exist_ok=True)
            (self.folder / "status").touch()
            (self.folder / "sources.list").write_text(self.source)
            self.apt("apt-get", "update", "-qq", "--error-on=any")
        return subprocess.run([tool, *self.options, *arguments], stdout=subprocess.PIPE, text=True,
                              check=True, cwd=self.folder / "cache/archives").stdout

    def names(self, prefix: str = "") -> list[str]:
        return self.apt("apt-cache", "pkgnames", *filter(None, [prefix])).split()

    def unpack(self, names: list[str], root: Path, with_dependencies: bool = False) -> None:
        """Makes `root` whole or not at all."""
        if with_dependencies:
            self.apt("apt-get", "install", "-qq", "--download-only", "--no-install-recommends",
                     *names)
        else:
            self.apt("apt-get", "download", "-qq", *names)
        partial = root.with_name(root.name + ".partial")
        partial.mkdir(parents=True, exist_ok=True)
        for package in sorted((self.folder / "cache/archives").glob("*.deb")):
            subprocess.run(["dpkg-deb", "-x", package, partial], check=True)
            package.unlink()
        keep_links_inside(partial)
        partial.rename(root)


def keep_links_inside(root: Path) -> None:
    for path in list(root.rglob("*")):
        if path.is_symlink() and (target := path.readlink()).is_absolute():
            path.unlink()
            path.symlink_to(os.path.relpath(root / target.relative_to("/"), path.parent))
