// A file gives names only to the code that came from it.
#include <fmt/format.h>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

constexpr auto library = R"(
__attribute__((noinline)) void NAME(volatile char* pages, long count) {
  for (long page = 0; page < count; ++page) pages[page << 16] = 1;
}
void (*const entry)(volatile char*, long) = NAME;
)";

constexpr auto host_program = R"(
#include <stdlib.h>
#include <sys/mman.h>
extern void (*const entry)(volatile char*, long);
int main(int argc, char** argv) {
  char* pages = mmap(0, 100 << 16, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, 100 << 16, MADV_NOHUGEPAGE);
  entry(pages, 100);
  return argc > 1 && system(argv[1]);
})";

class Identity : public LiveSandbox {
 protected:
  // Two programs of one size, `first` and `other`, whose faults are in functions of those names.
  void build(const std::string& id) const {
    write("touch.c", library);
    write("main.c", host_program);
    output_of(
        "for name in first other; do cc -O2 -g -DNAME=$name main.c touch.c -o $name "
        "-Wl,--build-id=" +
        id + "; done; touch -r first other; cp -p first app; [ -p ack ] || mkfifo control ack");
  }

  Counts named(const std::string& options = "") const {
    auto counts = samples_by("sym", "--no-children " + options);
    std::erase_if(counts, [](const auto& row) {
      return row.first != "[.] first" && row.first != "[.] other";
    });
    return counts;
  }

  const std::string recorder =
      "perfhost record -q -e page-faults:u -c 1 --control fifo:control,ack ";
  const std::string settle =
      "for turn in 1 2 3; do echo ping >control; head -c5 ack >/dev/null; done";
  const Counts first = {{"[.] first", 100}};
};

TEST_F(Identity, AProgramWithoutABuildIdKeepsItsNamesWhateverTakesItsPlace) {
  build("none");
  for (const std::string stacks : {"", "--call-graph auto "}) {
    output_of(fmt::format(
        "cp -p first app; {0} ./app; {0} -o - ./app >piped; cp -p other app; cp perf.data copy\n"
        "perfhost inject -i copy >injected; perfhost inject -i piped -o file",
        recorder + stacks));
    for (const std::string input : {"copy", "piped", "injected", "file", "- < <(cat piped)"})
      EXPECT_EQ(named("-i " + input), first) << stacks << input;
  }
}

TEST_F(Identity, AChecksumTellsAProgramWhoseNamesWereNotKept) {
  build("none");
  output_of(recorder + "--no-embed-symbols ./app; cp -p other app");
  EXPECT_EQ(named(), Counts());
  EXPECT_THAT(output_of("perfhost doctor perf.data || true"),
              HasSubstr("not the file that was recorded"));
  output_of("rm app; cp first app");
  EXPECT_EQ(named(), first);
  if (part_needs_perf()) {
    output_of(recorder + "./app");
    EXPECT_EQ(samples_by("sym", "", "perf")["[.] first"], 100);
  }
}

TEST_F(Identity, AProgramMayBeOverwrittenWhileItIsRecorded) {
  for (const std::string id : {"sha1", "none"}) {
    build(id);
    write("settle.sh", settle + "; sleep 0.5");  // The copy is made on another thread.
    output_of(recorder +
              "sh -c './app \"sh settle.sh\"; cp -p other app; ./app \"sh settle.sh\"; rm app'");
    EXPECT_EQ(named(), (Counts{{"[.] first", 100}, {"[.] other", 100}})) << id;
  }
}

TEST_F(Identity, AProgramThatIsOverwrittenBeforeTheRecorderLooksHasNoNames) {
  build("none");
  output_of(
      "sleep 0.05; " + recorder +
      "sh -c 'kill -STOP $PPID; sleep 0.1; ./app; sleep 0.05; cp -p other app; kill -CONT $PPID'");
  EXPECT_EQ(named(), Counts());
}

TEST_F(Identity, PerfsRecordingRefusesAProgramThatChangedAfterItRan) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  build("none");
  output_of("perf record -q -N --no-bpf-event -e page-faults:u -c 1 ./app");
  EXPECT_EQ(named(), first);
  output_of("sleep 0.1; cp -p other app; sleep 0.1; cp perf.data copy");
  EXPECT_EQ(named(), Counts());
  EXPECT_EQ(named("-i copy"), Counts());
}

class Overflow : public Identity {
 protected:
  Outcome swap_libraries(const std::string& flood, const std::string& start = "") const {
    write("touch.c", library);
    return run(
        "cc -O2 -shared -fPIC -DNAME=first touch.c -o first.so; cc -O2 -shared -fPIC -DNAME=other "
        "touch.c -o second.so; mkfifo control ack\n" +
        start +
        "perfhost record -e page-faults:u -c 1 --control fifo:control,ack taskset -c 0 "
        "plugin-swapper " +
        flood);
  }
};

TEST_F(Overflow, OfSamplesCostsNoMapping) {
  const auto outcome = swap_libraries("faults");
  EXPECT_THAT(outcome.err, HasSubstr("samples were lost"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("records of mappings")));
  EXPECT_THAT(outcome.err, Not(HasSubstr("-F")));
  EXPECT_EQ(named()["[.] other"], 200);
}

TEST_F(Overflow, OfOtherRecordsLosesNoSampleAndGivesNoWrongName) {
  const auto outcome = swap_libraries("names");
  for (const auto& warnings : {outcome.err, run("perfhost report").err}) {
    EXPECT_THAT(warnings, HasSubstr("records of mappings"));
    EXPECT_THAT(warnings, Not(HasSubstr("samples were lost")));
  }
  // The 30 in between are in doubt.
  EXPECT_EQ(named(), (Counts{{"[.] first", 100}, {"[.] other", 200}}));
  if (part_needs_perf()) {
    EXPECT_EQ(samples_by("sym", "", "perf")["[.] first"], 100);
  }
}

TEST_F(Identity, ABpfProgramMayBeLoadedBeforeTheRecording) {
  if (run("bpf-burner </dev/null").status != 0 ||
      output_of("cat /proc/sys/net/core/bpf_jit_enable") == "0\n")
    GTEST_SKIP() << "this user cannot load a BPF program, or the kernel does not compile them";
  output_of(
      "mkfifo to from control ack; bpf-burner <to >from & pid=$!; exec 7>to 8<from; read <&8\n"
      "perfhost record -q -e cpu-clock --control fifo:control,ack -p $pid & recorder=$!\n" +
      settle + "; echo >&7; wait $recorder");
  EXPECT_THAT(output_of("perfhost report -q -s sym | head -1"),
              ::testing::ContainsRegex("bpf_prog_[0-9a-f]{16}_multiply_many_times_over"));
}

}  // namespace
}  // namespace perfhost::test
