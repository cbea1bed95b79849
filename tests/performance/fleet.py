"""A store in ClickHouse with an hour of generated hosts: its size, and how fast it is read."""

import math
import os
import resource
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from measuring import BUILD, PERFHOST, PROGRAMS, cost_of, median_costs, print_headings, print_row

SERVER = BUILD / "clickhouse/clickhouse-server"
RUN_SERVER = Path(__file__).resolve().parents[1] / "support/run-clickhouse"
SAMPLES_A_SERVICE = 5_000_000  # As generated_fleet.cpp makes them.
STORED_TABLES = ["frames", "stacks", "samples", "windows"]


@dataclass(frozen=True)
class Node:
    pid: int
    port: int

    def url(self, database: str) -> str:
        return f"clickhouse://127.0.0.1:{self.port}/{database}"

    def ask(self, statement: str) -> str:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{self.port}/", statement.encode()) as answer:
            return str(answer.read().decode())

    def wait_until_up(self) -> None:
        for _ in range(600):
            try:
                self.ask("SELECT 1")
                return
            except OSError:
                time.sleep(0.1)
        sys.exit("ClickHouse did not start")


def reserved_port(stack: ExitStack) -> int:
    holder = stack.enter_context(socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return int(holder.getsockname()[1])


@contextmanager
def two_shards() -> Iterator[list[Node]]:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        tcp_ports = [str(reserved_port(stack)) for _ in range(2)]
        nodes = []
        for tcp_port in tcp_ports:
            port = reserved_port(stack)
            server = stack.enter_context(subprocess.Popen(
                [RUN_SERVER, SERVER, f"{folder}/{port}", str(port), tcp_port, *tcp_ports]))
            stack.callback(server.kill)
            nodes.append(Node(server.pid, port))
        for node in nodes:
            node.wait_until_up()
        yield nodes


def bytes_by_table(nodes: list[Node]) -> list[int]:
    return [sum(int(node.ask("SELECT sum(bytes_on_disk) FROM system.parts "
                             f"WHERE active AND table = '{table}_local'") or 0) for node in nodes)
            for table in STORED_TABLES]


def fill(nodes: list[Node], samples: int) -> None:
    first = nodes[0]
    cost_of([PERFHOST, "store", "create", first.url("two"), "--cluster", "fleet",
             *(f"--node={node.url('two')}" for node in nodes)])
    writing = cost_of([PERFHOST, "--plugin", f"{PROGRAMS}/generated-fleet.so", "generate-fleet",
                       first.url("two"), str(math.ceil(samples / SAMPLES_A_SERVICE))])
    sizes = {"as written": bytes_by_table(nodes)}
    for node in nodes:
        for table in STORED_TABLES:
            node.ask(f"OPTIMIZE TABLE two.{table}_local FINAL")
    sizes["merged"] = bytes_by_table(nodes)

    stored, rows = map(int, first.ask("SELECT sum(samples), count() FROM two.samples").split())
    stacks = int(first.ask("SELECT count() FROM two.stacks"))
    hosts = int(first.ask("SELECT uniqExact(host) FROM two.totals"))
    print_headings("Hosts", "Samples", "Rows", "Stacks", "Windows written a second")
    print_row(str(hosts), f"{stored:,}", f"{rows:,}", f"{stacks:,}",
              f"{hosts * 60 / writing.seconds:.1f}")
    print_headings("Bytes a sample", "In all", *(f"`{table}`" for table in STORED_TABLES))
    for state, parts in sizes.items():
        print_row(state, *(f"{size / stored:.2f}" for size in [sum(parts), *parts]))


def copy_to_one_server(node: Node) -> None:
    """That is much quicker than to write the windows again."""
    cost_of([PERFHOST, "store", "create", node.url("one")])
    for table in STORED_TABLES:
        node.ask(f"INSERT INTO one.{table} SELECT * FROM two.{table}")
        node.ask(f"OPTIMIZE TABLE one.{table} FINAL")


def seconds_waiting(command: list[str]) -> float:
    """The time in which a command of one thread does not run is that of the servers."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = cost_of(["env", "PERFHOST_THREADS=1", *command]).seconds
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds - (after.ru_utime - before.ru_utime) - (after.ru_stime - before.ru_stime)


def time_reading(node: Node, runs: int) -> None:
    print_headings("Each shard on one CPU", "One shard", "Two", "Times faster", "Peak memory")
    for name, selection in {"One service": "?service=service-0", "Everything": ""}.items():
        inputs = [node.url(database) + selection for database in ("one", "two")]
        tables = [[PERFHOST, "report", "--stdio", "-i", each] for each in inputs]
        pages = [[PERFHOST, "export", "-o", "page.html", "-i", each] for each in inputs]
        for result, commands in {"a table": tables, "a page": pages}.items():
            one, two = median_costs(commands, runs)
            print_row(f"{name}, to {result}", f"{one.seconds:.2f} s", f"{two.seconds:.2f} s",
                      f"{one.seconds / two.seconds:.2f}", f"{two.mebibytes:.0f} MiB")
        alone, shared = (statistics.median(seconds_waiting(command) for _ in range(runs))
                         for command in tables)
        print_row(f"{name}: the servers' part of the table", f"{alone:.2f} s", f"{shared:.2f} s",
                  f"{alone / shared:.2f}", "")


def measure(samples: int, runs: int) -> None:
    cpus = sorted(os.sched_getaffinity(0))
    if not SERVER.exists() or len(cpus) < 2:
        print("\nfleet needs two CPUs, and Debian's clickhouse-common")
        return
    with two_shards() as nodes:
        fill(nodes, samples)
        copy_to_one_server(nodes[0])
        for node, cpu in zip(nodes, cpus):
            for thread in Path(f"/proc/{node.pid}/task").iterdir():
                with suppress(ProcessLookupError):
                    os.sched_setaffinity(int(thread.name), {cpu})
        time_reading(nodes[0], runs)
