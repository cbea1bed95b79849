#include "scripting.hpp"
#include "support/custom_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;

TEST_F(Scripting, PythonGetsEachSampleWithItsStackAndMapping) {
  write("a.py", R"(
import sys
def trace_begin(): print(*sys.argv)
def process_event(event):
    sample = event["sample"]
    print(event["ev_name"], event["comm"], sample["time"], sample["period"], event.get("symbol"),
          *(f"{frame['sym']['name']}+{frame['sym_off']}" for frame in event["callchain"] if "sym" in frame))
    if "symbol" not in event: print(event["dso"], hex(event["dso_map_end"]))
    for frame in event["callchain"]: frame.get("sym", {}).clear()
def trace_end(): print("end")
)");
  EXPECT_THAT(lines_of("perfhost script -s a.py one -x"),
              ElementsAre("a.py one -x", "cpu-clock first 10 3 inner inner+4 outer+8",
                          "cpu-clock first 20 5 None", "/no/such/one 0x401000",
                          "cpu-clock second 40 4 inner inner+4 outer+8", "end"));
  EXPECT_THAT(lines_of("perfhost script --comms second -G -s python:a.py -- -y"),
              ElementsAre("a.py -y", "cpu-clock second 40 4 inner", "end"));
}

TEST_F(Scripting, PerlGetsEachSamplePacked) {
  write("a.pl", R"(
sub trace_begin { print "@ARGV\n" }
sub process_event {
  print join(" ", (unpack "Q l l Q5", $_[2])[1, 3, 7], map { $_->{sym}{name} } @{$_[4]}), "\n";
}
END { print "end\n" }
)");
  EXPECT_THAT(lines_of("perfhost script -i - -s a.pl one -x < perf.data"),
              ElementsAre("one -x", "7 10 3 inner outer", "7 20 5", "7 40 4 inner outer", "end"));
}

TEST_F(Scripting, CompiledModulesFindTheInterpreter) {
  write("a.py", "import _ctypes, _sqlite3, sys\nprint(sys.executable)\n");
  write("a.pl", "use POSIX 'floor'; use List::Util 'sum'; print floor(sum(1.5, 2)), qq(\\n);\n");
  write("other/python3", "");
  EXPECT_EQ(output_of("chmod +x other/*; PATH=$PWD/other:$PATH perfhost script -s a.py"),
            PYTHON_PROGRAM "\n");
  EXPECT_EQ(output_of("perfhost script -s a.pl"), "3\n");
}

TEST_F(Scripting, AnErrorShowsItsTracebackAndFailsTheCommand) {
  write("a.py", "def deep(): 1 / 0\ndef process_event(event):\n  print('before')\n  deep()\n");
  write("a.pl", "sub deep { die 'no luck' }\nsub process_event { print qq(before\\n); deep() }\n");
  for (const auto& [script, cause] :
       {std::pair{"a.py", "ZeroDivisionError"}, {"a.pl", "no luck"}}) {
    const auto outcome = run(std::string("perfhost script -s ") + script);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "before\n");
    for (const char* word : {cause, "deep", "process_event", "failed"}) {
      EXPECT_THAT(outcome.err, HasSubstr(word));
    }
  }
  write("bad.py", "def (");
  write("bad.pl", "sub {");
  expect_failure("perfhost script -s bad.py", "SyntaxError");
  expect_failure("perfhost script -s bad.pl", "syntax error");
}

TEST_F(Scripting, AScriptsExitIsTheCommands) {
  write("a.py", "import sys\ndef process_event(event):\n  print('once')\n  sys.exit(3)\n");
  write("a.pl", "sub process_event { print qq(once\\n); exit 3 }\n");
  write("b.py", "print('once')\nraise SystemExit\ndef trace_begin(): print('twice')\n");
  write("b.pl", "print qq(once\\n); exit; sub trace_begin { print 'twice' }\n");
  for (const std::string script : {"a.py", "a.pl", "b.py", "b.pl"}) {
    const auto outcome = run("perfhost script -s " + script);
    EXPECT_EQ(outcome.status, script[0] == 'a' ? 3 : 0) << script;
    EXPECT_EQ(outcome.out + outcome.err, "once\n") << script;
  }
}

TEST_F(Scripting, OutputThatIsLostFailsTheCommand) {
  write("a.py", "print('text')\n");
  write("a.pl", "print 'text';\n");
  expect_failure("perfhost script -s a.py > /dev/full", "No space left");
  expect_failure("perfhost script -s a.pl > /dev/full", "No space left");
  write("a.py", "print('text')\nraise SystemExit\n");
  write("a.pl", "print 'text'; exit;\n");
  expect_failure("perfhost script -s a.py > /dev/full", "No space left");
  expect_failure("perfhost script -s a.pl > /dev/full", "No space left");
}

TEST_F(Scripting, AScriptMayHaveABomAndCrlf) {
  write("a.py", "\xef\xbb\xbf#!/usr/bin/python3\r\ndef trace_end():\r\n  print('end')\r\n");
  write("a.pl", "\xef\xbb\xbf#!/usr/bin/perl -w\r\nsub trace_end {\r\n  print qq(end\\n) }\r\n");
  EXPECT_EQ(output_of("perfhost script -s a.py; perfhost script -s a.pl"), "end\nend\n");
}

TEST_F(Scripting, AnInterruptStillRunsTraceEnd) {
  write("a.py",
        "import os\ndef process_event(event):\n  print('sample')\n  os.kill(os.getpid(), 2)\n"
        "def trace_end(): print('end')\n");
  EXPECT_THAT(lines_of("env --default-signal=INT perfhost script -s a.py"),
              ElementsAre("sample", "end"));
}

TEST_F(Scripting, MistakesAreNamed) {
  expect_failure("perfhost script -s missing.py", "cannot read the script missing.py");
  expect_failure("perfhost script -s a.lua", "no plugin runs scripts of the kind 'lua'");
  expect_failure("perfhost script -s plain", "python:plain");
  expect_failure("perfhost script word", "no installed script is named 'word'");
  expect_failure("perfhost script -s a.py -g perl", "cannot be combined");
  write("a.py", "");
  EXPECT_THAT(run("perfhost script --ns -s a.py").err, HasSubstr("--ns has no effect"));
  EXPECT_THAT(lines_of("perfhost script -s lang"), ElementsAre("perl", "python"));
}

TEST_F(Scripting, WithoutTheLanguagesAllElseRuns) {
  EXPECT_THAT(output_of("LD_DEBUG=files perfhost script 2>&1"),
              Not(::testing::ContainsRegex("libpython|libperl")));
  output_of(
      "mkdir -p bin lib/perfhost/plugins && cp $BUILD/bin/perfhost bin && "
      "ln -s $BUILD/lib/perfhost/*.so lib/perfhost && "
      "cp $BUILD/lib/perfhost/plugins/script.so lib/perfhost/plugins && touch a.py");
  EXPECT_THAT(lines_of("bin/perfhost script -F period"), ElementsAre("3", "5", "4"));
  expect_failure("bin/perfhost script -s a.py", "script-python.so is missing");
  expect_failure("bin/perfhost script -g perl", "script-perl.so is missing");
  output_of(
      "LC_ALL=C sed 's/libpython3/libabsent3/' $BUILD/lib/perfhost/plugins/script-python.so"
      " > lib/perfhost/plugins/script-python.so");
  EXPECT_THAT(lines_of("bin/perfhost script -F period"), ElementsAre("3", "5", "4"));
  expect_failure("bin/perfhost script -s a.py",
                 "script-python.so: cannot load command 'script-python': libabsent3");
}

TEST_F(Scripting, TablesReferToEarlierRows) {
  write("a.py", R"(
perf_db_export_mode = perf_db_export_callchains = True
names, programs, paths = {0: ""}, {}, {0: ""}
def symbol_table(id, dso, start, end, binding, name): names[id] = name
def comm_table(id, name, thread, time, by_exec): programs[id] = name, time, by_exec
def call_path_table(id, parent, symbol, ip): paths[id] = f"{paths[parent]} {names[symbol]}"
def sample_table(*row): print(row[0], *programs[row[4]], names[row[6]], row[7], paths[row[21]])
)");
  EXPECT_THAT(lines_of("perfhost script -s a.py"),
              ElementsAre("1 first 1 1 inner 4 outer inner", "2 first 1 1 unknown 0 unknown",
                          "3 second 30 1 inner 4 outer inner"));
}

TEST_F(Scripting, PythonGetsBranchesAndOtherRecords) {
  using Custom = CustomRecording;
  Custom recording;
  recording.event("cycles", {.sample_type = PERF_SAMPLE_BRANCH_STACK});
  recording.sample(0, 10, 0x100, Custom::words({1, 0x20, 0x30, 1 | 9 << 4}));
  recording.note(PERF_RECORD_SWITCH_CPU_WIDE, PERF_RECORD_MISC_SWITCH_OUT, 20,
                 Custom::words({Custom::pair(8, 9)}));
  recording.note(PERF_RECORD_THROTTLE, 0, 30, Custom::words({30, 100, 101}));
  write("perf.data", recording.bytes());
  write("a.py", R"(
def process_event(event): print(*event["brstack"][0].values(), event["brstacksym"][0]["pred"])
context_switch = throttle = print
)");
  EXPECT_THAT(lines_of("perfhost script -s a.py"),
              ElementsAre("32 48 True False False False 9 [unknown] [unknown] M",
                          "20 -1 5 5 8 9 -1 True False 0 -1", "30 100 101 -1 5 5"));
}

TEST_F(Tracing, EachTracepointHasAHandlerInBothLanguages) {
  record(
      "-e syscalls:sys_enter_getpgid,sched:sched_process_exec,kmem:kmalloc known-counts calls 5");
  write("a.py", R"(
from Core import flag_str
from perf_trace_context import *
seen = set()
def syscalls__sys_enter_getpgid(name, context, cpu, secs, nsecs, tid, comm, chain, number, pid):
    print(name, comm, pid, common_lock_depth(context))
def trace_unhandled(name, context, fields, event):
    if "filename" in fields: print(event["ev_name"], fields["filename"].split("/")[-1])
    elif fields["node"] == -1: seen.update(flag_str(name, "gfp_flags", fields["gfp_flags"]).split())
def trace_end(): print(any("GFP_" in word for word in seen))
)");
  write("a.pl", R"(
use Perf::Trace::Core; use Perf::Trace::Context;
sub syscalls::sys_enter_getpgid { print "@_[0, 6, 9] ", common_lock_depth($_[1]), "\n" }
sub kmem::kmalloc { $seen .= flag_str($_[0], "gfp_flags", $_[12]) if $_[-1] == -1 }
sub trace_unhandled { print "$_[0] ", $_[8] =~ s|.*/||r, "\n" }
sub trace_end { print $seen =~ /GFP_/ ? "True" : "False", "\n" }
)");
  for (const std::string separator : {"__", "::"}) {
    const bool is_perl = separator == "::";
    Lines expected{is_perl ? "sched::sched_process_exec known-counts"
                           : "sched:sched_process_exec known-counts"};
    for (const char* rest : {"0 0", "1 0", "0 0", "1 0", "0 0"}) {
      expected.emplace_back("syscalls")
          .append(separator)
          .append("sys_enter_getpgid known-counts ")
          .append(rest);
    }
    expected.emplace_back("True");
    EXPECT_EQ(lines_of(is_perl ? "perfhost script -s a.pl" : "perfhost script -s a.py"), expected);
  }
}

TEST_F(Tracing, SkeletonsRunAndPrintBacktraces) {
  record(
      "--call-graph dwarf -e syscalls:sys_enter_getpgid,raw_syscalls:sys_enter,sched:sched_switch "
      "-e faults/period=20/ known-counts calls 2");
  for (const auto& [language, script] :
       {std::pair{"python", "perf-script.py"}, {"perl", "perf-script.pl"}}) {
    write(script, "my work");
    output_of(std::string("perfhost script -g ") + language);
    EXPECT_EQ(read(script + std::string(".old")), "my work");
    const auto outcome = run(std::string("perfhost script -s ") + script);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
    const auto lines = content_lines(outcome.out);
    EXPECT_THAT(lines,
                Contains(::testing::MatchesRegex("syscalls..sys_enter_getpgid .* pid=1")).Times(1));
    EXPECT_THAT(lines,
                Contains(::testing::MatchesRegex(R"(\[4[0-9a-f]{5}\] main.*/known-counts\))")));
  }
}

}  // namespace
}  // namespace perfhost::test
