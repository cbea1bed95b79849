"""Times, system calls and errors, with the interface of perf's module Util."""

import errno
import os
from typing import Any

try:
    import audit as _audit  # type: ignore[import]
except ImportError:
    _audit = None

NSECS_PER_SEC = 1_000_000_000

FUTEX_WAIT = 0
FUTEX_WAKE = 1
FUTEX_PRIVATE_FLAG = 128
FUTEX_CLOCK_REALTIME = 256
FUTEX_CMD_MASK = ~(FUTEX_PRIVATE_FLAG | FUTEX_CLOCK_REALTIME)


def avg(total: float, n: int) -> float:
    return total / n


def nsecs(secs: int, nsecs: int) -> int:
    return secs * NSECS_PER_SEC + nsecs


def nsecs_secs(nsecs: int) -> int:
    return nsecs // NSECS_PER_SEC


def nsecs_nsecs(nsecs: int) -> int:
    return nsecs % NSECS_PER_SEC


def nsecs_str(nsecs: int) -> str:
    return "%5d.%09d" % divmod(nsecs, NSECS_PER_SEC)


def add_stats(dict: Any, key: Any, value: float) -> None:
    """Keeps (least, most, average, count). As in perf, each value has half the average's weight."""
    if key in dict:
        least, most, average, count = dict[key]
        dict[key] = (min(least, value), max(most, value), (average + value) / 2, count + 1)
    else:
        dict[key] = (value, value, value, 1)


def clear_term() -> None:
    print("\033[H\033[2J")


def syscall_name(id: int) -> str:
    """The name on this machine if python3-audit is installed, and else the number."""
    name = _audit and _audit.audit_syscall_to_name(id, _audit.audit_name_to_machine(os.uname()[4]))
    return str(name or id)


def strerror(nr: int) -> str:
    """Such as "ENOENT", for 2 or -2."""
    return errno.errorcode.get(abs(nr), f"Unknown {nr} errno")
