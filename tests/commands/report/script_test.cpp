// The fields, records and files of `script`, and the dump.
#include <fmt/format.h>

#include <cstdlib>

#include "support/app_functions.hpp"
#include "support/custom_recording.hpp"
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

using ::testing::Contains;
using ::testing::EndsWith;
using ::testing::IsEmpty;

constexpr auto words = CustomRecording::words;
constexpr auto padded = CustomRecording::padded;
constexpr auto pair = CustomRecording::pair;

constexpr const char* all_records =
    " --show-mmap-events --show-task-events --show-switch-events --show-namespace-events"
    " --show-cgroup-events --show-lost-events --show-bpf-events --show-text-poke-events";

perf_event_attr attributes_of(std::uint32_t type, std::uint64_t fields, std::uint64_t config = 0) {
  perf_event_attr attributes{};
  attributes.type = type;
  attributes.config = config;
  attributes.sample_period = 7;
  attributes.sample_type = fields;
  return attributes;
}

class Script : public Sandbox {
 protected:
  std::string script(const std::string& options) const {
    write("perf.data", recording.bytes());
    return output_of("TZ=UTC perfhost script " + options);
  }
  Lines lines(const std::string& options) const { return content_lines(script(options)); }

  void map_library() {
    recording.note(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, 1,
                   words({pair(5, 5), 0x1000, 0x2000, 0x400, pair(8, 1), 77, 3, pair(5, 2)}) +
                       padded("/no/lib.so"));
  }

  // One event of each kind, with one sample each.
  void add_three_events() {
    recording.event("cycles", attributes_of(PERF_TYPE_HARDWARE, 0));
    recording.event("cpu-clock", attributes_of(PERF_TYPE_SOFTWARE, 0));
    recording.event("sched:wake", attributes_of(PERF_TYPE_TRACEPOINT, 0));
    for (std::uint64_t event = 0; event < 3; ++event) {
      recording.sample(event, (2 + event * event) * second, 0x10 + event);
    }
  }

  CustomRecording recording;
};

TEST_F(Script, EachTypeOfEventHasItsOwnFields) {
  add_three_events();
  EXPECT_THAT(lines(""), ElementsAre(":5 5 2.000000: 7 cycles: 10 [unknown] ([unknown])",
                                     ":5 5 3.000000: 7 cpu-clock: 11 [unknown] ([unknown])",
                                     ":5 5 6.000000: sched:wake:"));
  EXPECT_THAT(lines("-F ip -F sw:event -F trace:+period"), ElementsAre("10", "cpu-clock:", "7 12"));
  EXPECT_THAT(lines("-F sw:event -F ip"), ElementsAre("10", "11", "12"));
  EXPECT_EQ(script("-F tid -F hw: -F trace:"), "    5 \n");
  expect_failure("perfhost script -F ''", "expected a list of fields");
  expect_failure("perfhost script -F soft:ip", "'soft' is not one of");
}

TEST_F(Script, FieldsThatCannotBePrintedAreNamed) {
  add_three_events();
  EXPECT_EQ(script("-F hw:tid,flags,synth,trace,brstack -F sw: -F trace: -F -ipc"),
            "    5 " + std::string(24, ' ') + "\n");
  expect_failure("perfhost script -F pid,event,addr,ip",
                 "Samples for 'cycles' event do not have ADDR attribute set. "
                 "Cannot print 'addr' field.");
  expect_failure("perfhost script -F +vcpu", "the field 'vcpu' is not supported");
  expect_failure("perfhost script -F tod", "-k");
  EXPECT_THAT(run("perfhost script -F tid,trace").err, HasSubstr("lacks the format of sched:wake"));
}

TEST_F(Script, ACpuThatWasNotRecordedIsLeftOut) {
  CustomRecording plain;
  plain.event("cycles", {.type = PERF_TYPE_HARDWARE, .sample_period = 1});
  plain.sample(0, 1, 0x10);
  write("perf.data", plain.bytes());
  const auto outcome = run("perfhost script -F tid,cpu,ip");
  EXPECT_THAT(content_lines(outcome.out), ElementsAre("5 10"));
  EXPECT_THAT(outcome.err, HasSubstr("record with --sample-cpu"));
  expect_failure("perfhost script -F cpu", "Record with --sample-cpu");
}

TEST_F(Script, TimesCanBeRelativeOrOfTheDay) {
  recording.feature(29, words({pair(1, 1), 86'400 * second + 5000, second}));
  add_three_events();
  EXPECT_THAT(lines("-F time --reltime"), ElementsAre("0.000000:", "1.000000:", "4.000000:"));
  EXPECT_THAT(lines("-F time --deltatime --ns"),
              ElementsAre("0.000000000:", "1.000000000:", "3.000000000:"));
  EXPECT_EQ(lines("-F tod").front(), "1970-01-02 00:00:01.000005");
  expect_failure("perfhost script --reltime --deltatime", "cannot be combined");
}

TEST_F(Script, RawEventsShowTheirMemoryAccesses) {
  recording.event(
      "loads",
      attributes_of(PERF_TYPE_RAW, PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT_STRUCT |
                                       PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR |
                                       PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE));
  recording.sample(0, 1, 0x10, words({0xadd, pair(225, 9), 0x10650100842, 0xf00, 2 << 20, 0}));
  EXPECT_THAT(lines("-F -comm,-tid,-time,-sym,-symoff,-dso"),
              ElementsAre("7 loads: add 10650100842 |OP LOAD|LVL L3 or L3 hit|SNP None|"
                          "TLB L2 miss|LCK No|BLK N/A 225 9 10 f00 2M N/A"));
}

TEST_F(Script, TheAddressOfAPageFaultIsLookedUp) {
  recording.event("faults",
                  attributes_of(PERF_TYPE_SOFTWARE, PERF_SAMPLE_ADDR, PERF_COUNT_SW_PAGE_FAULTS));
  map_library();
  recording.sample(0, 2, 0x10, words({0x1010}));
  EXPECT_THAT(lines("-F misc,addr,ip,dso"), ElementsAre("U 1010 (/no/lib.so) 10 ([unknown])"));
}

TEST_F(Script, RegistersHaveTheNamesOfTheRecordedCpu) {
  auto attributes =
      attributes_of(PERF_TYPE_HARDWARE, PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR);
  attributes.sample_regs_user = 1 | 1U << 16;
  attributes.sample_regs_intr = 1ULL << 32;
  const std::map<std::string, std::string> expected = {
      {"x86_64", "ABI:2 XMM0:0xc ABI:2 AX:0xa R8:0xb"},
      {"aarch64", "ABI:2 pc:0xc ABI:2 x0:0xa x16:0xb"},
      {"ppc64le", "ABI:2 nip:0xc ABI:2 r0:0xa r16:0xb"}};
  for (const auto& [architecture, line] : expected) {
    recording = {};
    recording.event("cycles", attributes);
    recording.architecture(architecture);
    recording.sample(0, 1, 0x10, words({2, 0xa, 0xb, 2, 0xc}));
    recording.sample(0, 2, 0x10, words({0, 0}));  // A kernel thread has none.
    EXPECT_THAT(lines("-F iregs,uregs"), ElementsAre(line));
  }
}

TEST_F(Script, BranchesPrintAsAddressesNamesOrOffsets) {
  constexpr std::uint64_t kernel = 0xffffffff81000000;
  recording.event("cycles", attributes_of(PERF_TYPE_HARDWARE, PERF_SAMPLE_BRANCH_STACK));
  map_library();
  recording.note(PERF_RECORD_KSYMBOL, 0, 1, words({kernel, pair(0x100, 1)}) + padded("filter"));
  recording.sample(
      0, 2, 0x1000,
      words({2, 0x1010, 0x1020, 2 | 9 << 4 | PERF_BR_COND << 20, kernel + 8, 0x1030, 1 | 4 | 8}));
  EXPECT_EQ(script("-F pid,ip,brstack"),
            "    5              1000 0x1010/0x1020/P/-/-/9/COND "
            " 0xffffffff81000008/0x1030/M/X/A/0/ \n");
  EXPECT_EQ(script("-F brstacksym"),
            "[unknown]/[unknown]/P/-/-/9/COND filter+0x8/[unknown]/M/X/A/0/ \n");
  EXPECT_THAT(lines("-F brstackoff,dso"),
              ElementsAre("0x410(/no/lib.so)/0x420(/no/lib.so)/P/-/-/9/COND "
                          "0x8(filter)/0x430(/no/lib.so)/M/X/A/0/"));
  EXPECT_THAT(lines("-D"),
              Contains("..... 0: 0000000000001010 -> 0000000000001020 9 cycles P 0 COND"));
}

TEST_F(Script, BpfOutputPrintsAsBytesAndAsText) {
  recording.event("bpf-output",
                  attributes_of(PERF_TYPE_SOFTWARE, PERF_SAMPLE_RAW, PERF_COUNT_SW_BPF_OUTPUT));
  recording.sample(0, 1, 0x10, words({12}).substr(0, 4) + "hello world");
  EXPECT_THAT(lines("-F bpf-output"),
              ElementsAre("BPF output: 0000: 68 65 6c 6c 6f 20 77 6f hello wo",
                          "0008: 72 6c 64 00 rld.", "BPF string: \"hello world\""));
}

TEST_F(Script, EachMemberOfASampledGroupGetsALine) {
  auto attributes = attributes_of(PERF_TYPE_HARDWARE, PERF_SAMPLE_READ);
  attributes.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
  recording.event("leader", attributes);
  recording.event("member", attributes);
  recording.sample(0, 1, 0x10, words({2, 7, 100, 30, 101}));
  recording.sample(0, 2, 0x10, words({2, 14, 100, 80, 101}));
  for (const std::string more : {"", ",synth,brstack"}) {
    EXPECT_THAT(lines("-F period,event" + more),
                ElementsAre("7 leader:", "30 member:", "7 leader:", "50 member:"));
  }
  EXPECT_THAT(lines("-D"), Contains("..... id 0000000000000065, value 0000000000000050"));
}

TEST_F(Script, EachLossCountsOnce) {
  auto attributes = attributes_of(PERF_TYPE_HARDWARE, 0);
  attributes.read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST;
  recording.event("cycles", attributes);
  recording.note(PERF_RECORD_LOST, 0, 1, words({100, 30}));
  recording.note(PERF_RECORD_LOST_SAMPLES, 0, 2, words({4}));   // The PMU's.
  recording.note(PERF_RECORD_LOST_SAMPLES, 0, 0, words({30}));  // perf's recount.
  write("lossy.data", recording.bytes());
  EXPECT_THAT(output_of("perfhost script -i lossy.data 2>&1"), HasSubstr("34 samples were lost"));
}

TEST_F(Script, OtherRecordsPrintAmongTheSamples) {
  recording.event("cycles", attributes_of(PERF_TYPE_HARDWARE, 0));
  recording.note(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, 1,
                 words({pair(5, 5)}) + padded("app"));
  map_library();
  recording.sample(0, 3, 0x10);
  recording.note(PERF_RECORD_FORK, 0, 2, words({pair(6, 5), pair(6, 5), 2}));
  recording.note(PERF_RECORD_SWITCH,
                 PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT, 4, "");
  recording.note(PERF_RECORD_NAMESPACES, 0, 5, words({pair(5, 5), 1, 4, 0xf0}));
  recording.note(PERF_RECORD_CGROUP, 0, 6, words({9}) + padded("/jobs"));
  recording.note(PERF_RECORD_LOST, 0, 7, words({100, 3}));
  recording.note(PERF_RECORD_BPF_EVENT, 0, 8, words({pair(1, 28), 0}));
  recording.note(PERF_RECORD_TEXT_POKE, 0, 9, words({0xff10, pair(1 | 2 << 16, 0x9066cc)}));
  EXPECT_THAT(
      lines(std::string("-F comm,misc,ip") + all_records),
      ElementsAre(
          "app E PERF_RECORD_COMM exec: app:5/5",
          "app U PERF_RECORD_MMAP2 5/5: [0x1000(0x2000) @ 0x400 08:01 77 3]: r-xp /no/lib.so",
          "app PERF_RECORD_FORK(6:6):(5:5)", "app U 10", "app Sp PERF_RECORD_SWITCH OUT preempt",
          "app PERF_RECORD_NAMESPACES 5/5 - nr_namespaces: 1", "[0/net: 4/0xf0]",
          "app PERF_RECORD_CGROUP cgroup: 9 /jobs", "app PERF_RECORD_LOST lost 3",
          "app PERF_RECORD_BPF_EVENT type 1, flags 0, id 28",
          "app PERF_RECORD_TEXT_POKE ff10 old len 1 new len 2", "Old bytes: cc",
          "New bytes: 66 90"));
  // A filter on threads leaves the mappings, which llvm-profgen needs.
  EXPECT_THAT(lines("-F ip --show-mmap-events --pid 99"), ElementsAre(EndsWith("/no/lib.so")));
}

TEST_F(Script, RoundsPrintInTheOrderOfTheFile) {
  recording.event("cycles", attributes_of(PERF_TYPE_HARDWARE, 0));
  recording.sample(0, 9, 0x90);
  recording.record(68, 0, "");
  recording.sample(0, 1, 0x10);
  EXPECT_THAT(lines("-F ip"), ElementsAre("10", "90"));
  EXPECT_THAT(lines("-F ip --show-round-events"),
              ElementsAre("90", "PERF_RECORD_FINISHED_ROUND", "10"));
}

TEST_F(Script, EachEventGetsAFileBesideTheRecording) {
  for (const char* name : {"../cpu/a=1/", "twin", "twin"}) {
    recording.event(name, attributes_of(PERF_TYPE_HARDWARE, 0));
  }
  recording.sample(0, 1, 0x10);
  recording.sample(2, 2, 0x12);
  recording.sample(0, 3, 0x11);
  EXPECT_THAT(script("-F ip --per-event-dump"), IsEmpty());
  EXPECT_THAT(content_lines(read("perf.data..._cpu_a=1_.dump")), ElementsAre("10", "11"));
  EXPECT_THAT(output_of("cat perf.data.twin.dump"), IsEmpty());
  EXPECT_THAT(content_lines(read("perf.data.twin.2.dump")), ElementsAre("12"));
  output_of("ln -sf other perf.data.twin.dump && perfhost script --per-event-dump");
  output_of("test ! -e other && test ! -L perf.data.twin.dump");
}

TEST_F(Script, TheKernelsFileCanStandForItsName) {
  SyntheticRecording kernel;
  kernel.map_kernel(0xffff0000, 0x1000, "[kernel.kallsyms]_text");
  kernel.sample({.time = 1, .ip = 0xffff0010, .in_kernel = true});
  write("perf.data", kernel.file());
  const std::string command = "cp /bin/sh vmlinux && perfhost script -F ip,dso -k vmlinux";
  EXPECT_THAT(lines_of(command), ElementsAre("ffff0010 ([kernel.kallsyms])"));
  EXPECT_THAT(lines_of(command + " --show-kernel-path"), ElementsAre("ffff0010 (vmlinux)"));
}

TEST_F(Script, TheHeaderShowsTheTopologyOnRequest) {
  const auto number = [](auto value) {
    return words({static_cast<std::uint64_t>(value)}).substr(0, 4);
  };
  recording.event("cycles", attributes_of(PERF_TYPE_HARDWARE, 0));
  recording.feature(14, number(1) + number(3) + words({900, 40}) + number(8) + padded("0-1"));
  recording.feature(22, words({1, 1 << 20, 1, 3, 8, 8, 0b1011}));
  EXPECT_THAT(script("--header-only"), Not(HasSubstr("node")));
  EXPECT_THAT(script("--header-only -I"),
              HasSubstr("# node3 meminfo  : total = 900 kB, free = 40 kB\n"
                        "# node3 cpu list : 0-1\n"
                        "# memory nodes (nr 1, block size 0x100000):\n"
                        "#    3 [3M]: 0-1,3\n"));
}

TEST_F(Script, TheDumpShowsEachRecordUpToTheDamage) {
  for (const bool big_endian : {false, true}) {
    SyntheticRecording damaged;
    damaged.big_endian = big_endian;
    damaged.with_stacks = true;
    damaged.name(7, 1, "app");
    damaged.sample({.time = 5, .ip = 0x10, .period = 3, .cpu = 2, .callers = {0x20}});
    damaged.record(PERF_RECORD_SAMPLE, 0, damaged.file().substr(104, 8));  // An id and no more.
    damaged.name(8, 1, "late");
    write("perf.data", damaged.file());
    const auto outcome = run("perfhost script -D");
    EXPECT_THAT(outcome.out, HasSubstr("\n0x100@perf.data [0x38]: event: 3\n.\n"
                                       ". ... raw event: size 56 bytes\n"));
    EXPECT_THAT(outcome.out, HasSubstr(".  0010:  61 70 70 00 00 00 00 00 00 00 00 00 00 00 00 00"
                                       "  app.............\n"));
    EXPECT_THAT(outcome.out, HasSubstr("\n0 7 0x100 [0x38]: PERF_RECORD_COMM: app:1/1\n"));
    EXPECT_THAT(outcome.out,
                EndsWith("2 5 0x138 [0x58]: PERF_RECORD_SAMPLE(IP, 0x2): 1/1: 0x10 period: 3 "
                         "addr: 0\n... FP chain: nr:3\n.....  0: fffffffffffffe00\n"
                         ".....  1: 0000000000000010\n.....  2: 0000000000000020\n"));
    EXPECT_THAT(outcome.err, HasSubstr("damaged at offset 400"));
  }
}

TEST_F(Script, AShortRecordDoesNotEndTheDump) {
  recording.event("cycles", attributes_of(PERF_TYPE_HARDWARE, 0));
  recording.record(69, 0, words({1000}));
  recording.record(200, 0, "");
  recording.sample(0, 1, 0x10);
  const auto dump = script("-D");
  EXPECT_THAT(dump, HasSubstr("PERF_RECORD_ID_INDEX: a record is shorter than its contents"));
  EXPECT_THAT(dump, HasSubstr("PERF_RECORD_UNKNOWN"));
  EXPECT_THAT(dump, HasSubstr("PERF_RECORD_SAMPLE"));
}

// perf's dump is in time order, and names the thread and the file of each sample.
constexpr const char* dumped_records =
    " | grep -aE 'PERF_RECORD_(SAMPLE|MMAP|COMM|FORK|EXIT|SWITCH|LOST|AUX )|^\\.{3,5} [^TC]|^ "
    "\\.{1,2} '"
    " | LC_ALL=C sort";

class LiveScript : public LiveSandbox {
 protected:
  void expect_as_perf(const std::string& options) const {
    const auto theirs = output_of("perf script " + options);
    EXPECT_THAT(theirs, Not(IsEmpty())) << options;
    EXPECT_EQ(output_of("perfhost script " + options), theirs) << options;
  }
};

TEST_F(LiveScript, FieldsRecordsAndFiltersEqualPerfs) {
  if (!has_perf_6_1()) GTEST_SKIP() << "needs perf 6.1";
  output_of(
      "perf record -qN -e '{page-faults,minor-faults}:Su' -c 9 -d -W -k 1 --user-regs "
      "--sample-cpu --switch-events sh -c 'ls; sleep 0.01'");
  expect_as_perf("-F comm,pid,tid,cpu,misc,tod,time,period,event,addr,data_src,weight,ip");
  expect_as_perf("-F ip,dso");
  const auto ours = lines_of("perfhost script -F addr,ip,dso");
  const auto theirs = lines_of("perf script -F addr,ip,dso");
  ASSERT_EQ(ours.size(), theirs.size());
  for (std::size_t line = 0; line < ours.size(); ++line) {
    if (theirs[line].find("(//anon)") != std::string::npos) continue;  // It may be a file's .bss.
    EXPECT_EQ(ours[line], theirs[line]);
  }
  expect_as_perf(std::string("-F comm,pid,time,misc --reltime") + all_records);
  expect_as_perf("-F time,ip --deltatime --comms sh");
  expect_as_perf("-F tid,ip --show-round-events");
  expect_as_perf("-F tid,ip --time 0%-50%");
  expect_as_perf("-F sw:ip,uregs");
  EXPECT_EQ(output_of(std::string("perfhost script -D") + dumped_records),
            output_of(std::string("perf report -D") + dumped_records));
}

TEST_F(LiveScript, TheFlagThatAMissingFieldNamesGivesIt) {
  const std::string record = "perfhost record -q -e faults:u -c 1 ";
  output_of(record + "--no-timestamp -o bare true");
  for (const std::string field : {"cpu", "time", "addr", "data_src", "weight", "ins_lat", "iregs",
                                  "uregs", "data_page_size", "code_page_size"}) {
    const auto flag =
        lines_of("perfhost script -i bare -F " + field +
                 R"( 2>&1 | sed -n 's/.*Record with \(.*\) to have it.*/\1/p'; true)");
    ASSERT_EQ(flag.size(), 1) << field;
    EXPECT_NE(output_of(fmt::format("{}{} true; perfhost script -F {}", record, flag[0], field)),
              "")
        << field;
  }
}

TEST_F(LiveScript, PrintsTheCountsOfStatRecord) {
  const std::string record = " stat record -e faults:u,task-clock:u ";
  const auto faults =
      lines_of("perfhost" + record + "-x, --log-fd 1 true | head -1 | cut -d, -f1").at(0);
  const auto counts =
      ElementsAre("CPU THREAD VAL ENA RUN TIME EVENT",
                  ::testing::MatchesRegex("-1 [0-9]+ " + faults + "( [0-9]+){3} faults:u"),
                  ::testing::EndsWith(" task-clock:u"));
  EXPECT_THAT(lines_of("perfhost script"), counts);
  expect_failure("perfhost script --comms true", "only --cpu and --time");
  EXPECT_EQ(lines_of("perfhost" + record + "-o - true | perfhost script -i -").size(), 3);
  if (!has_perf_6_1()) GTEST_SKIP() << "the rest needs perf 6.1";
  for (const std::string tool : {"perf", "perfhost"}) {
    output_of(tool + record + "-I 10 sleep 0.03");
    EXPECT_EQ(output_of("perfhost script"), output_of("perf script")) << tool;
  }
}

TEST_F(LiveScript, InstructionsAndSourceEqualPerfs) {
  if (!has_perf()) GTEST_SKIP() << "perf is not installed";
  if (output_of("uname -m") != "x86_64\n") GTEST_SKIP() << "instructions are decoded for x86 only";
  write("touch.c",
        "char pages[1 << 20];\nint main(void) {\n"
        "  for (int at = 0; at < 1 << 20; at += 4096)\n    pages[at] = 1;\n}\n");
  if (run("cc -g touch.c -o touch").status != 0) GTEST_SKIP() << "there is no C compiler";
  output_of("perf record -qN -e page-faults:u -c 1 ./touch");
  expect_as_perf("-S main -F ip,insn,insnlen");
  expect_as_perf("-S main -F ip,srcline,srccode --full-source-path");
  EXPECT_THAT(lines_of("perfhost script -S main -F ip,srccode"), Contains("|4 pages[at] = 1;"));
}

TEST_F(LiveScript, AStackOfAddressesHasNoInlinedFrames) {
  output_of("perfhost record -g -e page-faults:u -c 1 ls");
  const auto frames = lines_of("perfhost script -F ip,brstack");
  EXPECT_THAT(frames, Not(IsEmpty()));
  EXPECT_THAT(frames, ::testing::Each(::testing::MatchesRegex("[0-9a-f]+")));
}

TEST_F(Script, TheCorpusPrintsAsInPerf) {
  const char* root = std::getenv("PERFHOST_CORPUS");
  if (root == nullptr || !has_perf()) GTEST_SKIP() << "it needs PERFHOST_CORPUS and perf";
  const std::map<std::string, std::string> cases = {
      {"branch-4.14", "-F pid,ip,brstack,dso"},
      {"callgraph_and_branch-3.8", "-G -F ip,brstack"},
      {"weight_struct", ""},
      {"group_desc-4.14", "-F +pid,+misc"},
      {"ctx_switch_namespaces-4.14", "-F comm,pid"},
      {"forkexit-3.8", "-F comm,tid,cpu,time -C 1"}};
  for (const auto& [name, options] : cases) {
    const auto path = std::filesystem::absolute(root) / "perf_data_converter/perf.data.";
    const auto input = " -f -i '" + path.string() + name + "' ";
    const auto script = (" script" + input).append(options).append(all_records);
    EXPECT_TRUE(output_of("perfhost" + script) == output_of("perf" + script)) << name;
    EXPECT_TRUE(output_of("perfhost script -D" + input + dumped_records) ==
                output_of("perf report -D" + input + dumped_records))
        << name;
  }
}

}  // namespace
}  // namespace perfhost::test
