from collections.abc import Iterable, Iterator
from os import PathLike
from typing import NamedTuple, TypeAlias

__all__ = ["Error", "Frame", "Recording", "Sample", "open"]

_Path: TypeAlias = str | PathLike[str]
_Names: TypeAlias = str | Iterable[str]
_Numbers: TypeAlias = int | str | Iterable[int]


class Error(Exception):
    """The recording cannot be read, or a filter or key is wrong."""


class Frame(NamedTuple):
    symbol: str | None
    dso: str | None  # The file's path.
    address: int  # The offset in that file. For the kernel and unmapped code, the address.
    inlined: bool


class Sample(NamedTuple):
    event: str
    time: int  # Nanoseconds, or 0 if not recorded.
    period: int
    cpu: int  # -1 if not recorded.
    pid: int
    tid: int
    comm: str
    ip: int
    symbol: str | None
    dso: str | None
    addr: int  # Of the data, or 0.
    stack: tuple[Frame, ...]  # Innermost first. Empty if not recorded.
    fields: dict[str, int | str | bytes]  # A tracepoint's, without those named common_*.


class Recording:
    @property
    def events(self) -> list[str]:
        ...

    def samples(self) -> Iterator[Sample]:
        """In time order, from the start each time."""

    def table(self, keys: _Names = ..., *,
              children: bool = ...) -> dict[str, list[int | float | str]]:
        """The columns of `report --sort KEYS`, with the rows of each event in turn."""


def open(path: _Path = ..., *,
         comms: _Names | None = ..., dsos: _Names | None = ..., symbols: _Names | None = ...,
         pid: _Numbers | None = ..., tid: _Numbers | None = ..., cpu: _Numbers | None = ...,
         time: str | None = ..., symfs: _Path | None = ..., vmlinux: _Path | None = ...,
         kallsyms: _Path | None = ..., force: bool = ...) -> Recording:
    """Each keyword is the option of `report` that has its name."""
