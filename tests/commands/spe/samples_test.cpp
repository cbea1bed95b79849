// The samples that are made of sampled operations.
#include "spe.hpp"

namespace perfhost::test {
namespace {

using ::testing::ElementsAreArray;

bool is_access(const Operation& each) {
  return each.kind == Operation::load || each.kind == Operation::store;
}

TEST_F(Spe, EachAccessHasItsThreadTimeAddressesAndLatency) {
  const auto operations = make_operations(2000);
  write_trace(operations);
  Lines expected;
  for (std::size_t index = 0; index < operations.size(); ++index) {
    const auto& each = operations[index];
    if (!is_access(each)) continue;
    std::ostringstream line;
    line << (each.context == 100U ? "app 100/100" : "worker 100/101") << " [00" << index % 2
         << "] 1." << std::to_string(SpeRecording::time_of(each.ticks.value_or(0))).substr(1)
         << ": " << hex(each.address) << ' ' << each.latency << ' ' << hex(each.ip) << ' '
         << hex(each.physical_address);
    expected.push_back(line.str());
  }
  EXPECT_THAT(script("--itrace=M --ns -F comm,pid,tid,cpu,time,addr,weight,ip,phys_addr"),
              ElementsAreArray(expected));
}

TEST_F(Spe, EachLetterChoosesItsEvents) {
  const auto operations = make_operations(200);
  write_trace(operations);
  using Events = std::vector<std::pair<std::string, std::uint64_t>>;
  const std::map<std::string, Events> letters = {
      {"f", {{"l1d-miss", Operation::l1d_miss}, {"l1d-access", Operation::l1d_access}}},
      {"m", {{"llc-miss", Operation::llc_miss}, {"llc-access", Operation::llc_access}}},
      {"t", {{"tlb-miss", Operation::tlb_miss}, {"tlb-access", Operation::tlb_access}}},
      {"b", {{"branch-miss", Operation::mispredicted}}},
      {"a", {{"remote-access", Operation::remote}}}};
  for (const auto& [letter, events] : letters) {
    Lines expected;
    for (const auto& each : operations) {
      for (const auto& [name, bit] : events) {
        if ((each.events & bit) != 0) expected.push_back(name + ": " + hex(each.address));
      }
    }
    EXPECT_THAT(script("-F event,addr --itrace=" + letter), ElementsAreArray(expected));
  }
  expect_as_perf("script");
  expect_as_perf("script --itrace=fmtbaMi1i --ns -F comm,tid,cpu,time,event,addr,weight,phys_addr");
}

TEST_F(Spe, APeriodThinsTheOperations) {
  SpeRecording recording({});
  recording.add_trace(0, trace_of(make_operations(10)));
  write("perf.data", recording.file());
  EXPECT_THAT(script("--itrace=i4i -F period,ip"), ElementsAre("4 400010", "4 400020"));
  EXPECT_THAT(script("--itrace=is8 -F period,ip"), ElementsAre("1 400024", "1 400028"));
  EXPECT_THAT(run("perfhost script --itrace=i10us").err, HasSubstr("as in i10i"));
  EXPECT_THAT(run("perfhost script --itrace=ig").err, HasSubstr("has no stacks"));
}

TEST_F(Spe, AddressesLoseTheirTagsAndTheKernelsAreWhole) {
  write_trace({{{.ip = 0xffff800010001000, .address = 0xf3ff000012345678, .ticks = 5},
                {.address = 0x0b00ffffd0001000, .ticks = 6}}});
  EXPECT_THAT(script("--itrace=M -F misc,addr,ip"),
              ElementsAre("K ffff000012345678 ffff800010001000", "U ffffd0001000 401000"));
}

TEST_F(Spe, SwitchesTellTheThreadWhereTheContextDoesNot) {
  SpeRecording recording({});
  recording.switch_threads(0, 10, 101, 100);
  recording.switch_threads(0, 20, 100, 101);
  // The last is of a container, in which the thread has another id.
  recording.add_trace(0, trace_of({{{.ticks = 15},
                                    {.ticks = 25},
                                    {.context = 100, .ticks = 26},
                                    {.context = 54321, .ticks = 27}}}));
  write("perf.data", recording.file());
  EXPECT_THAT(script("--itrace=M -F comm,tid"),
              ElementsAre("app 100", "worker 101", "app 100", "worker 101"));
}

TEST_F(Spe, AThreadsTraceNeedsNoTimes) {
  const auto operations = make_operations(50, false);
  SpeRecording recording({.is_per_cpu = false, .has_physical_addresses = false});
  recording.add_trace(101, trace_of(operations));
  write("perf.data", recording.file());
  EXPECT_THAT(all_ips(), ElementsAreArray(ips_of(operations)));
  EXPECT_THAT(script("-F comm,pid,tid,ip,dso | awk '{ print $1, $2, $4 }' | uniq"),
              ElementsAre("worker 100/101 (/app)"));
  expect_failure("perfhost script -F phys_addr", "PHYS_ADDR");
  expect_as_perf("script");
}

TEST_F(Spe, ReportHasTheProfileFirstAndMemReportEachAccessOnce) {
  const auto operations = make_operations(400);
  write_trace(operations);
  const auto accesses = std::to_string(std::ranges::count_if(operations, is_access));
  const auto captions = [this](const std::string& command) {
    return lines_of("perfhost " + command + " | sed -n 's/^# Samples: //p'");
  };
  const auto tables = captions("report");
  ASSERT_EQ(tables.size(), 10);
  EXPECT_EQ(tables.front(), "400 of event 'instructions'");
  EXPECT_THAT(captions("mem report"), ElementsAre(accesses + " of event 'memory'"));
  EXPECT_THAT(lines_of("perfhost mem report -n -s dso_daddr"),
              ElementsAre("100.00% " + accesses + " table"));
  EXPECT_EQ(std::to_string(lines_of("perfhost mem report -D").size()), accesses);
}

TEST_F(Spe, InjectStoresTheSamplesForReadersWithoutADecoder) {
  write_trace(make_operations(100));
  output_of("perfhost inject --itrace -o stored.data -i perf.data");
  const std::string fields = " --ns -F tid,cpu,time,event,addr,data_src,weight,ip,phys_addr";
  EXPECT_EQ(script("-i stored.data" + fields), script("--itrace=ibfmtaM" + fields));
  output_of("perfhost inject --itrace=fmtMi -o stored.data -i perf.data");
  expect_as_perf("script -i stored.data -F hw:tid,cpu,time,event,addr,weight,ip,phys_addr");
}

}  // namespace
}  // namespace perfhost::test
