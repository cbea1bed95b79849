"""Shows that each rule of layers.py and skips.py catches a breach."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from layers import source_breaches
from linking import linking_breaches
from skips import allowed_reasons, complaints

HEADERS = ["engine/base", "engine/perfdata", "engine/events", "engine/model", "engine/query",
           "frontend", "services", "support", "formats", "commands/stat"]

# A file under plugins, its text, and a part of the one complaint, or None.
CASES = [
    ("frontend/a.cpp", '#include "../support/x.hpp"', "by way of ../"),
    ("frontend/CMakeLists.txt", "add_library(a ../b.cpp)", "by way of ../"),
    ("frontend/CMakeLists.txt", 'set(RPATH "$ORIGIN/../lib") # ../b.cpp', None),
    ("commands/top/a.cpp", '#include "commands/stat/x.hpp"', "may not include commands/stat"),
    ("commands/top/a.cpp", "#include <commands/stat/x.hpp>", "may not include commands/stat"),
    ("commands/top/a.cpp", "auto a = detail::options_of(b);", "the SDK's detail"),
    ("commands/stat/a.cpp", '#include "x.hpp"\n#include "engine/model/x.hpp"', None),
    ("frontend/a.cpp", '#include "commands/stat/x.hpp"', "may not include commands/stat"),
    ("engine/model/a.cpp", '#include "engine/events/x.hpp"', None),
    ("engine/model/a.cpp", '#include "engine/query/x.hpp"', "may not include engine/query"),
    ("engine/perfdata/a.cpp", '#include "engine/events/x.hpp"', None),
    ("engine/events/a.cpp", '#include "engine/perfdata/x.hpp"', "may not include engine/perfdata"),
    ("engine/dump/a.cpp", '#include "frontend/x.hpp"', "may not include frontend"),
    ("engine/dump/a.cpp", '#include "services/x.hpp"', "may not include services"),
    ("engine/novel/a.cpp", "", "in no layer"),
    ("engine/model/a.cpp", '#include "engine/perfdata/x.hpp"', "reaches plugins/engine/perfdata"),
    ("engine/query/a.cpp", '#include "engine/sources/x.hpp"', "through plugins/engine/sources"),
    ("engine/dump/a.cpp", "void declare(Options& options);", "has options"),
    ("engine/dump/a.cpp", 'ItraceOptions a = "Options"; // No Options, no stdout.', None),
    ("engine/dump/a.cpp", "host.override_setting(a, b);", "overrides a setting"),
    ("engine/dump/a.cpp", "#include <ncurses.h>", "uses curses"),
    ("engine/dump/a.cpp", "bool a = isatty(2);", "asks for a terminal"),
    ("engine/dump/a.cpp", 'fmt::print(\n"a");', "standard output"),
    ("engine/dump/a.cpp", "fputs(a, stdout);", "standard output"),
    ("engine/dump/a.cpp", 'fmt::print(stderr, "a");', None),
    ("engine/capture/output/output_file.cpp", "isatty(STDOUT_FILENO);", None),
    ("engine/dump/a.cpp", "std::jthread worker([] {});", "makes a thread"),
    ("engine/dump/a.cpp", "auto a = std::async(b);", "makes a thread"),
    ("engine/dump/a.cpp", "std::jthread worker = start_thread(a);", None),
    ("engine/base/a.cpp", "return std::jthread(a);", None),
    ("formats/csv/a.cpp", '#include "formats/x.hpp"\n#include "support/x.hpp"', None),
    ("formats/csv/a.cpp", '#include "os/x.hpp"', "may not include kernel-iface"),
    ("support/a.cpp", '#include "engine/base/x.hpp"', "may not include engine/base"),
    ("commands/sched/a.cpp", '#include "frontend/x.hpp"', "may not include frontend"),
]


class Tree(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, text: str = "") -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def expect(self, found: list[str], part: str | None) -> None:
        self.assertEqual([part in each for each in found] if part else found,
                         [True] if part else [], found)


class Sources(Tree):
    def test_each_case(self) -> None:
        for folder in HEADERS:
            self.write(f"plugins/{folder}/x.hpp")
        self.write("kernel-iface/os/x.hpp")
        self.write("plugins/engine/sources/x.hpp", '#include "engine/perfdata/x.hpp"')
        for name, text, complaint in CASES:
            path = self.write(f"plugins/{name}", text)
            with self.subTest(name=name, text=text):
                self.expect(list(source_breaches(self.root)), complaint)
            path.unlink()


class Linking(Tree):
    def cc(self, output: str, arguments: str) -> None:
        self.write(output)
        subprocess.run(["cc", "-o", output, *arguments.split()], cwd=self.root, check=True)

    def breaches_of_stat(self, inputs: str) -> list[str]:
        source = self.write("plugins/engine/a.c", "void work(void) {}")
        self.write("compile_commands.json", json.dumps(
            [{"file": str(source), "directory": str(self.root), "command": "cc -o a.o"}]))
        self.cc("a.o", "-c -fPIC -fvisibility=hidden plugins/engine/a.c")
        self.cc("lib/perfhost/libbase.so", "-shared a.o")
        self.cc("lib/libdw.so", "-shared -xc /dev/null")
        self.cc("lib/perfhost/plugins/stat.so", f"-shared -Wl,--no-as-needed {inputs}")
        return list(linking_breaches(self.root, self.root))

    def test_sharing_passes(self) -> None:
        self.expect(self.breaches_of_stat("lib/perfhost/libbase.so"), None)

    def test_a_copy(self) -> None:
        self.expect(self.breaches_of_stat("a.o"), "the same engine functions, such as work")

    def test_libdw(self) -> None:
        self.expect(self.breaches_of_stat("lib/libdw.so"), "loads libdw")


class Skips(Tree):
    def complaints_about(self, *reasons: str) -> list[str]:
        skips = "".join(f"a.cpp:1: Skipped\n{reason}\n" for reason in reasons)
        log = f"[ RUN      ] A.B\n{skips}[  SKIPPED ] A.B (0 ms)\n"
        return list(complaints(log, allowed_reasons()))

    def test_a_listed_reason_passes(self) -> None:
        self.expect(self.complaints_about("this machine has no PMU"), None)

    def test_every_reason_must_be_listed(self) -> None:
        self.expect(self.complaints_about("this machine has no PMU", "no tmux"), "'no tmux'")

    def test_no_reason(self) -> None:
        self.expect(self.complaints_about(), "A.B skipped")

    def test_an_empty_log(self) -> None:
        self.expect(list(complaints("", [])), "no tests")
