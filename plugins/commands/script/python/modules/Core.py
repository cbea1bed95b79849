"""Names for the values of tracepoint fields, with the interface of perf's module Core."""

from collections import defaultdict
from typing import Any


def autodict() -> defaultdict[Any, Any]:
    """A dictionary in which every missing key is another such dictionary."""
    return defaultdict(autodict)


# By event and field. `script` fills them in through the four define_ functions.
flag_fields = autodict()
symbolic_fields = autodict()

trace_flags = {
    0x00: "NONE",
    0x01: "IRQS_OFF",
    0x02: "IRQS_NOSUPPORT",
    0x04: "NEED_RESCHED",
    0x08: "HARDIRQ",
    0x10: "SOFTIRQ",
}


def define_flag_field(event_name: str, field_name: str, delim: str) -> None:
    flag_fields[event_name][field_name].update(delim=delim, values={})


def define_flag_value(event_name: str, field_name: str, value: int, field_str: str) -> None:
    flag_fields[event_name][field_name]["values"][value] = field_str


def define_symbolic_field(event_name: str, field_name: str) -> None:
    symbolic_fields[event_name][field_name].update(values={})


def define_symbolic_value(event_name: str, field_name: str, value: int, field_str: str) -> None:
    symbolic_fields[event_name][field_name]["values"][value] = field_str


def _name_flags(names: dict[int, str], delimiter: str, value: int) -> str:
    if value == 0:
        return names.get(0, "")
    found = []
    for mask in sorted(names):
        if mask and value & mask == mask:
            found.append(names[mask])
            value &= ~mask
    return (f" {delimiter} " if delimiter else "").join(found)


def flag_str(event_name: str, field_name: str, value: int) -> str:
    """The names of the flags that are set, such as "__GFP_IO | __GFP_FS"."""
    field = flag_fields[event_name][field_name]
    return _name_flags(field["values"], field["delim"], value)


def symbol_str(event_name: str, field_name: str, value: int) -> str:
    """The name of the value, such as "TIMER", or "" if it has none."""
    return str(symbolic_fields[event_name][field_name]["values"].get(value, ""))


def trace_flag_str(value: int) -> str:
    """The names of the flags in the result of common_flags."""
    return _name_flags(trace_flags, "|", value)


def taskState(state: int) -> str:
    return {0: "R", 1: "S", 2: "D", 64: "DEAD"}.get(state, "Unknown")


class EventHeaders:
    """Holds the arguments that every tracepoint's handler gets."""

    def __init__(self, common_cpu: int, common_secs: int, common_nsecs: int, common_pid: int,
                 common_comm: str, common_callchain: list[dict[str, Any]]) -> None:
        self.cpu, self.secs, self.nsecs = common_cpu, common_secs, common_nsecs
        self.pid, self.comm, self.callchain = common_pid, common_comm, common_callchain

    def ts(self) -> int:
        return self.secs * 1_000_000_000 + self.nsecs

    def ts_format(self) -> str:
        return f"{self.secs}.{self.nsecs // 1000:06}"
