// Code that is not mapped from the start of a file on disk.
#include <fmt/format.h>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

// `entry` causes 200 page faults in `TOUCH`. Without frame pointers, only rules lead back to
// `main`.
constexpr auto touching_library = R"(
__attribute__((noinline)) static void TOUCH(volatile char* pages) {
  for (int page = 0; page < 200; ++page) pages[page << 16] = 1;
}
void entry(volatile char* pages) {
  volatile char frame[100];
  frame[0] = 1;
  TOUCH(pages);
  frame[1] = 1;
})";

class UnusualMappings : public LiveSandbox {
 protected:
  UnusualMappings() { write("library.c", touching_library); }

  void SetUp() override {
    LiveSandbox::SetUp();
    output_of(
        "cc -O2 -g -w -DTOUCH=own $SOURCE/tests/commands/names/programs/loader.c library.c -o "
        "loader"
        " -ldl");
    build("first");
  }

  void build(const std::string& name, const std::string& flags = "") const {
    output_of(
        fmt::format("cc -O2 -g -shared -fPIC -DTOUCH={0} library.c -o {0}.so {1}", name, flags));
  }

  // Puts a library at the next multiple of 64 KiB in `archive`. Gives the loader's arguments.
  std::string append(const std::string& name) const {
    return " " + lines_of(fmt::format("echo padding >>archive; truncate -s %64K archive\n"
                                      "echo image archive $(stat -c %s archive) 0x$(nm {0}.so | "
                                      "sed -n 's/ T entry//p')\n"
                                      "cat {0}.so >>archive",
                                      name))
                     .front();
  }

  // The loader writes a line whenever it has mapped code, and waits for one. It gets that once the
  // recorder's buffers have been drained.
  void record(const std::string& steps, const std::string& options = "--call-graph auto",
              const std::string& user = "") const {
    output_of(
        "rm -f to from control ack perf.data; mkfifo -m 666 to from control ack\n" + user +
        "perfhost record -q -e page-faults:u -c 1 --control fifo:control,ack " + options +
        " ./loader " + steps +
        " <to >from & recorder=$!\nexec 7>to 8<from\n"
        "while read <&8; do\n"
        "  for turn in 1 2 3; do echo ping >control; head -c5 ack >/dev/null; done; echo >&7\n"
        "done; wait $recorder");
  }

  // The loader has moved its text by then, and the faults come once the recorder is there.
  void attach(const std::string& steps) const {
    output_of(
        "rm -f to from control ack; mkfifo to from control ack\n./loader " + steps +
        " <to >from & loader=$!\nexec 7>to 8<from; read <&8\n"
        "perfhost record -q -e page-faults:u -c 1 --control fifo:control,ack --call-graph auto"
        " -p $loader & recorder=$!\n"
        "echo ping >control; head -c5 ack >/dev/null; echo >&7; wait $recorder");
  }

  // The samples whose stack goes from that function through `entry` to `main`.
  long whole(const std::string& name, const std::string& input = "-f") const {
    return std::stol(
        output_of("perfhost script -F ip,sym " + input + " | awk -v RS= '$2 == \"" + name +
                  "\" && $4 == \"entry\" && / main/ { ++count } END { print count + 0 }'"));
  }
};

TEST_F(UnusualMappings, ImagesInAnArchiveKeepTheirNamesWhenItIsGone) {
  build("second", "-Wl,--build-id=none");
  auto steps = append("first");
  steps += append("second") + append("first");
  for (const std::string stacks : {"auto", "dwarf -m 32M"}) {
    record(steps, "--call-graph " + stacks);
    output_of("mv archive moved");
    EXPECT_EQ(whole("first"), 400) << stacks;
    EXPECT_EQ(whole("second"), 200) << stacks;
    output_of("mv moved archive");
  }
  if (!part_needs_perf()) return;
  EXPECT_THAT(output_of("perf script -F ip,dso"), HasSubstr("/archive"));
}

TEST_F(UnusualMappings, AnImageInsideAnotherIsNotTakenForIt) {
  build("second");
  output_of("cp second.so archive");
  const auto outer = " library ./archive";
  record(outer + append("first"));
  EXPECT_EQ(whole("first"), 200);
  EXPECT_EQ(whole("second"), 200);
}

TEST_F(UnusualMappings, AReplacedArchiveLendsNoNames) {
  build("other");
  record(append("first"), "--call-graph auto --no-embed-symbols");
  EXPECT_EQ(whole("first"), 200);
  output_of("rm archive");
  append("other");
  EXPECT_EQ(whole("first") + whole("other"), 0);
}

TEST_F(UnusualMappings, ImagesAreFoundInTheRecordingsOfPerf) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  build("second");
  auto steps = append("first");
  steps += append("second");
  output_of("perf record -q -m 32M -e page-faults:u -c 1 --call-graph dwarf ./loader" + steps +
            " </dev/null");
  EXPECT_EQ(whole("first"), 200);
  EXPECT_EQ(whole("second"), 200);
}

TEST_F(UnusualMappings, MemfdsOutlastTheirProcess) {
  build("second", "-Wl,--build-id=none");
  build("third");
  const std::string steps = "memfd first.so memfd second.so memfd third.so fexecve loader";
  for (const std::string options : {"auto", "auto -N", "dwarf -m 32M"}) {
    record(steps, "--call-graph " + options);
    for (const auto* name : {"first", "second", "third", "own"})
      EXPECT_EQ(whole(name), 200) << name << " with " << options;
    output_of("rm -rf .debug");
  }
}

TEST_F(UnusualMappings, MemfdsAreReadWithoutPrivilege) {
  const auto user = as_ordinary_user();
  record("memfd first.so fexecve loader", "--call-graph auto", user);
  EXPECT_EQ(whole("first"), 200);
  EXPECT_EQ(whole("own"), 200);
}

TEST_F(UnusualMappings, TheNameOfAMemfdDoesNotLeadOutOfTheCache) {
  output_of("mkdir -p a/b; cp first.so a");
  record("memfd a/b/../../../" + folder.filename().string() + "/a/first.so");
  EXPECT_EQ(whole("first"), 200);
  EXPECT_THAT(lines_of("find . -name elf -not -path './.debug/*'"), ElementsAre());
}

TEST_F(UnusualMappings, MovedTextKeepsItsNames) {
  for (const std::string way : {"remap", "overlay", "remap-memfd"}) {
    for (const std::string file : {"own", "first"}) {
      SCOPED_TRACE(fmt::format("{} {}", way, file));
      const auto steps = way + (file == "own" ? " -" : " ./first.so");
      if (way == "overlay" && file == "own") continue;  // It would unmap the code that copies.
      record(steps);
      EXPECT_EQ(whole(file), 200);
      record(steps, "--call-graph auto -d");
      EXPECT_EQ(whole(file), 200);
      attach(steps);
      EXPECT_EQ(whole(file), 200);
    }
  }
  record("remap -");
  if (!part_needs_perf()) return;
  EXPECT_EQ(samples_by("sym", "--no-children -g none", "perf")["[.] own"], 200);
}

TEST_F(UnusualMappings, OtherCodeInThePlaceOfALibraryDoesNotGetItsNames) {
  for (const std::string way : {"reuse", "overwrite"}) {
    record(way + " ./first.so");
    EXPECT_GE(std::stol(output_of("perfhost script -G -F ip,dso | grep -c /tmp/perf-")), 200)
        << way;
    EXPECT_EQ(samples_by("sym", "--no-children")["[.] first"], 0) << way;
    attach(way + " ./first.so");
    EXPECT_GE(std::stol(output_of("perfhost script -G -F ip,dso | grep -c /tmp/perf-")), 200)
        << way;
  }
}

}  // namespace
}  // namespace perfhost::test
