// Escapes in every text that a recording or a program supplies, and every command that reads it.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "support/jit_dump.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"
#include "support/traced_recording.hpp"

namespace perfhost::test {
namespace {

// It sets a terminal's title, and has a C1 control, a bidi override and a byte that is not UTF-8.
// It fits the name of a thread.
const std::string evil = "Q\033]0\a\r\x7f\xc2\x9b\xe2\x80\xae\xff";
const std::string tamed = "Q?]0??????";

class Escapes : public LiveSandbox {
 protected:
  Escapes() { write("evil", evil); }

  // $E is the text. Returns all that the command printed.
  std::string expect_tame(const std::string& command, int status = 0) const {
    const auto outcome = run("export E=$(cat evil); " + command);
    EXPECT_EQ(outcome.status, status) << command << '\n' << outcome.err;
    auto text = outcome.out + outcome.err;
    for (const char* odd : {"\033]", "\a", "\r\x7f", "\x7f", "\xc2\x9b", "\xe2\x80\xae", "\xff"}) {
      const auto at = text.find(odd);
      if (at == std::string::npos) continue;
      const auto start = text.rfind('\n', at) + 1;
      ADD_FAILURE() << command << '\n'
                    << ::testing::PrintToString(text.substr(start, at + 20 - start));
      break;
    }
    return text;
  }

  void expect_shown(const Lines& commands, const std::string& prefix = "") const {
    for (const auto& command : commands) {
      const auto text = expect_tame(fmt::format("{}perfhost {}", prefix, command));
      EXPECT_TRUE(text.find("]0") != std::string::npos) << command << " shows none of it";
    }
  }

  void write_samples() const {
    SyntheticRecording recording;
    recording.with_stacks = true;
    recording.event_names = {evil};
    for (const std::uint32_t feature : {3, 4, 5, 8, 9}) recording.text_feature(feature, evil);
    recording.name(0, 1, evil);
    recording.function(0x1000, evil);
    recording.map(0, 1, 0x4000, 0x1000, "/" + evil);
    recording.map(0, 1, 0x8000, 0x1000, folder / "jit-1.dump");
    recording.map(0, 1, 0x9000, 0x1000, "//anon");
    recording.sample({.time = 5, .ip = 0x1010, .in_kernel = true, .callers = {0x1020}});
    recording.sample({.time = 6, .ip = 0x4010, .callers = {0x9010}});
    recording.sample({.time = 7, .ip = 0x9000, .callers = {0x4020}});
    write("perf.data", recording.file());
    Dump dump(false);
    dump.lines(0x9000, evil, {1, 1});
    dump.load(1, 0x9000, 0x20, evil);
    write("jit-1.dump", dump.bytes);
  }
};

TEST_F(Escapes, InTheNamesOfARecording) {
  write_samples();
  expect_shown({"script", "script -F +srcline --header -I", "script -D", "report", "report -D",
                "script --show-mmap-events --show-task-events --show-bpf-events",
                "report --header-only", "report -s comm,dso,sym,srcline,srcfile -g folded",
                "report --hierarchy", "report -t ,", "report --format csv", "report --format json",
                "diff perf.data perf.data", "evlist -v", "buildid-list --with-hits",
                "doctor perf.data", "export --format folded", "export --format callgrind",
                "export --format svg"});
  expect_shown({"script -D -i \"$E\"", "archive \"$E\""}, "cp perf.data \"$E\"; ");
}

TEST_F(Escapes, InOtherRecords) {
  CustomRecording recording;
  recording.event("cycles", {});
  const auto text = CustomRecording::padded(evil);
  recording.note(PERF_RECORD_CGROUP, 0, 1, CustomRecording::words({7}) + text);
  recording.record(78, 0, CustomRecording::words({0, 100}) + text);  // The event's unit.
  recording.sample(0, 2, 0x10);
  write("perf.data", recording.bytes());
  expect_shown({"script --show-cgroup-events", "script -D"});
}

TEST_F(Escapes, InPayloads) {
  TracedRecording recording({TracedRecording::context_switch, TracedRecording::waking});
  recording.add_about(TracedRecording::waking, 1, 0, {"a", 5}, {evil, 6});
  recording.add_switch(2, 0, {"a\n b", 5}, 1, {evil, 6});
  recording.add_switch(3, 0, {evil, 6}, 1, {"a", 5});
  write("perf.data", recording.bytes());
  expect_shown({"script", "report -s trace", "report --raw-trace -s trace", "report -s prev_comm",
                "report -s trace_fields --format csv", "report --format json"});
  EXPECT_THAT(lines_of("perfhost script -F trace"),
              ElementsAre("comm=" + tamed + " pid=6", HasSubstr("prev_comm=a? b prev_state"),
                          HasSubstr(tamed)));
}

TEST_F(Escapes, InAProgramAndItsFiles) {
  write("app.c", "int main(void) { for (volatile int i = 0; i < 50000000; ++i); } /* " +
                     evil.substr(0, 5) + evil.substr(6) + " */\n");
  expect_tame(
      "mkdir \"$E\" && cp app.c \"$E/$E.c\" && cc -g -Wl,--build-id -w -o \"$E/$E\" \"$E/$E.c\" && "
      "perfhost record -g -e cpu-clock:u \"$E/$E\" \"$E\"");
  expect_shown({"script -F +srcline,+srccode --full-source-path", "report --header -s srcline,dso",
                "buildid-list", "buildid-cache --list", "buildid-cache -v --update \"$E/$E\""});
}

TEST_F(Escapes, InWhatStatCounts) {
  expect_shown(
      {"stat -e faults:u true \"$E\"", "stat record -e faults:u true \"$E\"", "stat report"});
  const std::string named = "printf %s \"$E\" >/proc/$$/comm; ";
  const std::string count = "stat --per-thread -p $$ -e faults:u --timeout 10 ";
  expect_shown({count, count + "-x,", count + "-j", count + "-I 5", count + "--format csv",
                count + "--format json"},
               named);
  const auto object = nlohmann::json::parse(expect_tame(named + "perfhost " + count + "-j"));
  EXPECT_THAT(object.at("thread").get<std::string>(),
              ::testing::StartsWith(evil.substr(0, evil.size() - 1)));
}

TEST_F(Escapes, InTheNameOfACgroup) {
  const std::string in_cgroup = R"sh(
    root=$(findmnt -nro TARGET -t cgroup -O perf_event || findmnt -nro TARGET -t cgroup2)
    name=perfhost-$$-$(cat evil); mkdir "$root/$name" || exit; trap 'rmdir "$root/$name"' EXIT
  )sh";
  const std::string count = "-e faults -G \"$name\" true";
  if (run(in_cgroup + "perfhost stat " + count).status != 0)
    GTEST_SKIP() << "cannot count a cgroup";
  expect_shown({"stat " + count, "stat -j " + count, "stat record " + count}, in_cgroup);
  EXPECT_THAT(expect_tame("perfhost stat report -x,"), HasSubstr(",faults,perfhost-"));
}

TEST_F(Escapes, InWhatIsTraced) {
  const auto tracefs = with_tracefs();
  if (tracefs.empty()) GTEST_SKIP() << "there is no tracefs";
  write("app.sh", "printf %s \"$E\" >/proc/$$/comm; echo >\"$E\"; cat \"$E\"");
  expect_shown({"trace -S sh app.sh", "trace -e task:task_rename sh app.sh"}, tracefs);
}

TEST_F(Escapes, InTheNamesOfOutputs) {
  for (const std::string command : {"record", "profile"}) {
    const auto shown = run("perfhost " + command + " -o $'a\\e[31m' true").err;
    EXPECT_THAT(shown, Not(HasSubstr("\x1b"))) << command;
    EXPECT_THAT(shown, HasSubstr("[31m")) << command;
  }
}

TEST_F(Escapes, InErrorsAndWarnings) {
  for (const std::string command : {"report -i", "buildid-cache --add", "export -o x/y/z.html -i"})
    expect_tame("perfhost " + command + " \"$E\"", 1);
  EXPECT_THAT(expect_tame("perfhost record \"$E\"", 127), HasSubstr(tamed));
  EXPECT_THAT(expect_tame("mkdir p; echo >\"p/$E.so\"; perfhost --plugin-dir p plugins list"),
              HasSubstr(tamed));
}

TEST_F(Escapes, SeparatedTextHasNoFormula) {
  SyntheticRecording recording;
  recording.name(0, 1, "=1+1");
  recording.sample({.time = 1, .ip = 0x10});
  write("perf.data", recording.file());
  EXPECT_THAT(lines_of("perfhost report -s comm -t ,"), ElementsAre("100.00%,'=1+1"));
}

}  // namespace
}  // namespace perfhost::test
