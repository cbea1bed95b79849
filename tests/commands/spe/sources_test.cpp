// Where loads found their data, on each family of cores.
#include "spe.hpp"

namespace perfhost::test {
namespace {

constexpr std::uint64_t neoverse_v2 = 0x410fd4f0;
constexpr std::uint64_t ampere_one = 0xc00fac40;
constexpr std::uint64_t hip12 = 0x480fd060;
constexpr std::uint64_t kunpeng_920 = 0x481fd010;  // Its numbers are not published.

class SpeSources : public Spe {
 protected:
  static std::vector<Operation> loads_from(const std::vector<std::uint64_t>& sources) {
    std::vector<Operation> loads;
    loads.reserve(sources.size());
    for (const auto source : sources)
      loads.push_back({.source = source, .ticks = 5 + loads.size()});
    return loads;
  }

  // The level by its number if it has one, and the snoop.
  Lines places() const {
    return script(
        R"(--itrace=M -F data_src | sed -E 's/.*LVL (Remote )?(.* or )?(.*)\|SNP (.*)\|TLB.*/\1\3, \4/')");
  }
};

TEST_F(SpeSources, NeoverseCoresShareTheirNumbers) {
  for (const auto midr : {SpeRecording::neoverse_n1, neoverse_v2}) {
    write_trace(loads_from({0, 8, 9, 10, 11, 12, 13, 14}), {.midr = midr});
    EXPECT_THAT(places(),
                ElementsAre("L1 hit, None", "L2 hit, None", "L2 hit, Peer", "L3 hit, Peer",
                            "L3 hit, Hit", "L3 hit, Peer", "Remote N/A, Peer", "RAM hit, None"));
  }
}

TEST_F(SpeSources, AmpereAndHiSiliconHaveTheirOwn) {
  write_trace(loads_from({0, 3, 5, 7, 8, 9}), {.midr = ampere_one});
  EXPECT_THAT(places(), ElementsAre("L2 hit, Peer", "L3 hit, Hit", "Remote N/A, Peer",
                                    "RAM hit, None", "L1 hit, None", "L2 hit, None"));
  write_trace(loads_from({1, 8, 18}), {.midr = hip12});
  EXPECT_THAT(places(), ElementsAre("L2 hit, HitM or Peer", "RAM hit, None", "L1 hit, None"));
}

// perf takes a missing source for 0, which is a hit in the first level.
TEST_F(SpeSources, TheEventsTellTheLevelWhereNoKnownSourceDoes) {
  constexpr std::uint64_t missed = Operation::l1d_access | Operation::l1d_miss;
  write_trace({{{.events = missed, .ticks = 5}, {.events = missed, .source = 77, .ticks = 6}}});
  EXPECT_THAT(places(), ElementsAre("L1 miss, N/A", "L1 miss, N/A"));
  write_trace({{{.events = Operation::l1d_access, .source = 14, .ticks = 5},
                {.events = missed | Operation::llc_access, .source = 14, .ticks = 6}}},
              {.midr = kunpeng_920});
  EXPECT_THAT(places(), ElementsAre("L1 hit, N/A", "L3 hit, N/A"));
}

// The numbers are those of perf 6.12.
TEST_F(SpeSources, AnotherSocketNeedNotMeanItsCache) {
  const std::string number = "--itrace=M -F data_src | cut -d'|' -f1";
  write_trace({{{.events = Operation::tlb_miss, .source = 13, .ticks = 5}}});
  EXPECT_THAT(script(number), ElementsAre("be90000022"));
  constexpr std::uint64_t events = Operation::remote | Operation::llc_access | Operation::tlb_miss;
  write_trace({{{.events = events, .ticks = 5}}}, {.midr = kunpeng_920});
  EXPECT_THAT(script(number), ElementsAre("2090000842"));
}

TEST_F(SpeSources, TheOthersAreThoseOfPerf) {
  auto operations = make_operations(300);
  std::erase_if(operations, [](const Operation& each) {
    return each.source == 13U || (each.events & Operation::remote) != 0;
  });
  for (const auto midr : {SpeRecording::neoverse_n1, kunpeng_920}) {
    write_trace(operations, {.midr = midr});
    expect_as_perf("script --itrace=M -F data_src");
  }
}

TEST_F(SpeSources, TheSecondVersionOfTheInfoNamesEachCpusCore) {
  write_trace(loads_from({8, 8}), {.midr = kunpeng_920, .midr_by_cpu = {neoverse_v2, ampere_one}});
  EXPECT_THAT(places(), ElementsAre("L2 hit, None", "L1 hit, None"));
  EXPECT_THAT(lines_of("perfhost report -D | grep MIDR"),
              ElementsAre("MIDR :0x410fd4f0", "MIDR :0xc00fac40"));
  // A thread may have run on any of them.
  for (const auto other : {neoverse_v2, ampere_one}) {
    SpeRecording recording({.is_per_cpu = false, .midr_by_cpu = {neoverse_v2, other}});
    recording.add_trace(100, Operation{.source = 8}.bytes());
    write("perf.data", recording.file());
    EXPECT_THAT(places(), ElementsAre(other == neoverse_v2 ? "L2 hit, None" : "N/A, N/A"));
  }
}

}  // namespace
}  // namespace perfhost::test
