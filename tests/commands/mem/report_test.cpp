#include <cstdlib>

#include "support/custom_recording.hpp"
#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using ::testing::UnorderedElementsAreArray;

class MemReport : public Sandbox {
 protected:
  static constexpr std::uint64_t from_l1 = PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, HIT) |
                                           PERF_MEM_S(SNOOP, NONE) | PERF_MEM_S(TLB, L1) |
                                           PERF_MEM_S(TLB, HIT);
  static constexpr std::uint64_t from_ram = PERF_MEM_S(LVL, LOC_RAM) | PERF_MEM_S(LVL, HIT) |
                                            PERF_MEM_S(SNOOP, HITM) | PERF_MEM_S(TLB, L2) |
                                            PERF_MEM_S(TLB, MISS) | PERF_MEM_S(LOCK, LOCKED) |
                                            PERF_MEM_S(BLK, DATA);

  MemReport() {
    recording.event("loads",
                    {.sample_period = 1000,
                     .sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC |
                                    PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE});
    add(0x5000, 10, from_l1);
    add(0x5000, 10, from_l1);
    add(0x6000, 179, from_ram);
    add(0x7000, 0, PERF_MEM_S(LVL, NA));
  }

  void add(std::uint64_t address, std::uint64_t weight, std::uint64_t source) {
    recording.sample(0, ++time, 0x10,
                     CustomRecording::words({address, weight, source, address + 1, 4096}));
    write("perf.data", recording.bytes());
  }

  // The cells of each row, without their padding.
  Lines rows(const std::string& command) const {
    return lines_of(command + " | sed -E 's/ *; */;/g'");
  }

  CustomRecording recording;
  std::uint64_t time = 0;
};

TEST_F(MemReport, SharesAreOfTheWeight) {
  EXPECT_THAT(rows("perfhost mem report -x ';' -s mem,snoop,tlb,locked,blocked,symbol_daddr"),
              ElementsAre("89.50%;1;Local RAM hit;HitM;L2 miss;Yes;Data;[.] 0x0000000000006000",
                          "10.00%;2;L1 hit;None;L1 hit;No;N/A;[.] 0x0000000000005000",
                          "0.50%;1;N/A;N/A;N/A;No;N/A;[.] 0x0000000000007000"));
  EXPECT_THAT(output_of("perfhost report --mem-mode"), HasSubstr("Total weight : 200\n"));
  EXPECT_THAT(rows("perfhost report -t ';' -s mem"),
              ElementsAre("50.00%;L1 hit", "25.00%;Local RAM hit", "25.00%;N/A"));
}

TEST_F(MemReport, EveryLevelAndAnswerHasPerfsWords) {
  if (!has_perf_6_1()) GTEST_SKIP() << "needs perf 6.1";
  for (std::uint64_t bit = 0; bit < 14; ++bit) {
    add(0x8000, 300 + bit,
        1ULL << (PERF_MEM_LVL_SHIFT + bit) | 1ULL << (PERF_MEM_SNOOP_SHIFT + bit % 5) |
            1ULL << (PERF_MEM_TLB_SHIFT + 3 + bit % 4));
  }
  const std::string options =
      " report --stdio --mem-mode -n -t ';' -s local_weight,mem,snoop,tlb,locked,blocked,dso_daddr";
  EXPECT_EQ(rows("perfhost" + options), rows("perf" + options));
}

TEST_F(MemReport, OptionsChooseTheColumns) {
  const auto columns = [&](const std::string& words) {
    return lines_of("perfhost " + words + " --format csv").at(0);
  };
  const std::string usual =
      "local_weight,mem,symbol,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,local_ins_lat";
  EXPECT_THAT(columns("mem report"), ::testing::EndsWith("samples," + usual));
  EXPECT_THAT(columns("mem -p rep --data-page-size"),
              ::testing::EndsWith(usual + ",phys_daddr,data_page_size"));
  EXPECT_THAT(columns("mem -t store report"),
              ::testing::EndsWith("samples,mem,symbol,dso,symbol_daddr,dso_daddr,tlb,locked"));
  EXPECT_THAT(columns("report --mem-mode -F overhead,tlb"), ::testing::EndsWith("overhead,tlb"));
  output_of("perfhost config report.sort_order=comm");
  EXPECT_THAT(columns("mem report"), ::testing::EndsWith(usual));
}

TEST_F(MemReport, ListsEachSample) {
  EXPECT_THAT(lines_of("perfhost mem -D -x , -p --data-page-size report | sed -n 4p"),
              ElementsAre("5,5,0x10,0x6000,0x0000000000006001,4K,179,0x20052801040,???:???"));
  EXPECT_THAT(lines_of("perfhost mem report -D -U"), ::testing::IsEmpty());
  expect_failure("perfhost mem report -D -s mem", "--sort cannot be combined with -D");
}

TEST_F(MemReport, RefusesWhatMakesNoSense) {
  expect_failure("perfhost mem", "needs one of record and report");
  expect_failure("perfhost mem reprot", "report");
  expect_failure("perfhost mem report -t lode", "load");
  expect_failure("perfhost mem report -b", "cannot be combined");
  CustomRecording plain;
  plain.event("cycles", {});
  write("perf.data", plain.bytes());
  expect_failure("perfhost mem report", "record -d");
}

TEST_F(MemReport, NamesTheKernelsVariables) {
  constexpr std::uint64_t text = 0xffffffff81000000;
  recording.note(PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, time,
                 CustomRecording::words({UINT32_MAX, text, 0x1000, text}) +
                     CustomRecording::padded("[kernel.kallsyms]_text"));
  add(text + 0x5008, 1000, from_l1);
  write("kallsyms", "ffffffff81000000 T _text\nffffffff81005000 D jiffies\n");
  EXPECT_EQ(rows("perfhost mem report --kallsyms kallsyms -x ';' -s symbol_daddr,dso_daddr").at(0),
            "83.33%;1;[.] jiffies+0x8;[kernel.kallsyms]");
}

TEST_F(MemReport, OfRealLoadsEqualsPerfs) {
  const char* corpus = std::getenv("PERFHOST_CORPUS");
  if (corpus == nullptr || !has_perf()) GTEST_SKIP() << "this needs PERFHOST_CORPUS and perf";
  std::filesystem::copy_file(
      std::filesystem::path(corpus) / "perf_data_converter/perf.data.weight_struct",
      folder / "real");
  const auto expected = lines_of("perf mem report --stdio -i real");
  ASSERT_EQ(expected.size(), 14);
  EXPECT_THAT(lines_of("perfhost mem report -i real"), UnorderedElementsAreArray(expected));
  // perf garbles its first line.
  const std::string list = " mem -D -i real report | tail -n +3";
  EXPECT_EQ(lines_of("perfhost" + list), lines_of("perf" + list));
}

}  // namespace
}  // namespace perfhost::test
