#include <gmock/gmock.h>

#include <cmath>

#include "engine/capture/sample/sampling_plan.hpp"
#include "engine/events/cpu_id.hpp"
#include "engine/events/formula.hpp"
#include "engine/events/syntax.hpp"
#include "perf/ring_buffer.hpp"

namespace perfhost {
namespace {

double value_of(std::string_view formula) {
  return events::evaluate(events::parse_formula(formula), [](const events::Step& step) {
    return step.name == "missing" ? NAN : static_cast<double>(step.name.size());
  });
}

TEST(Formula, FollowsPrecedence) {
  for (const auto& [formula, value] :
       std::map<std::string, double>{{"1 + 2 * 3 - 4 / 2", 5},
                                     {"8 / 4 / 2", 1},
                                     {"8 - 4 - 2", 2},
                                     {"-(1 + 2) * -2", 6},
                                     {"7 % 4", 3},
                                     {"1e3 + .5 + 2.5e-1", 1000.75},
                                     {"0x10", 16},
                                     {"1 + 1 > 1", 1},
                                     {"1 < 2 & 3 > 4", 0},
                                     {"1 | 0 ^ 1", 1},
                                     {"min(1, 2) + max(3, 4)", 5},
                                     {"d_ratio(1, 0) + d_ratio(1, 4)", 0.25},
                                     {"1 + 1 if 0 else 2 if 0 else 3", 3},
                                     {"2 if 1 else missing", 2}}) {
    EXPECT_EQ(value_of(formula), value) << formula;
  }
  EXPECT_TRUE(std::isnan(value_of("1 / 0")));
  EXPECT_TRUE(std::isnan(value_of("NaN if 1 else 2")));
  EXPECT_TRUE(std::isnan(value_of("max(missing, 0)")));
}

TEST(Formula, ReadsNamesOfEvents) {
  const auto formula = events::parse_formula(R"(cpu@a.b\,cmask\=1@k-4k_alias:u/l1\-miss)");
  EXPECT_EQ(formula.at(0).name, "cpu/a.b,cmask=1/k");
  EXPECT_EQ(formula.at(1).name, "4k_alias:u");
  EXPECT_EQ(formula.at(2).name, "l1-miss");
}

TEST(Formula, RefusesMistakes) {
  for (const auto& text :
       std::vector<std::string>{"", "1 +", "(1", "1 2", "min(1)", "sqrt(2)", "1 if 2", "#", "a\\",
                                std::string(100000, '(')}) {
    EXPECT_THROW(events::parse_formula(text), events::Mistake) << text.substr(0, 20);
  }
}

TEST(CpuId, MatchesEverySpelling) {
  using events::CpuId;
  EXPECT_TRUE(CpuId("GenuineIntel-6-55-4").matches("GenuineIntel-6-55-[01234]"));
  EXPECT_FALSE(CpuId("GenuineIntel-6-55-7").matches("GenuineIntel-6-55-[01234]"));
  EXPECT_TRUE(CpuId("GenuineIntel-6-8E-9").matches("GenuineIntel-6-(4E|8E)"));
  EXPECT_FALSE(CpuId("GenuineIntel-6-8E-9").matches("GenuineIntel-6-8"));
  EXPECT_TRUE(CpuId("004e1202").matches("0x004e[[:xdigit:]]{4}"));
  EXPECT_TRUE(CpuId("0x004e1202").matches("004e[0-9a-f]{4}"));
  EXPECT_TRUE(CpuId("0x413fd0c1").matches("0x00000000410fd0c0"));
  EXPECT_TRUE(CpuId("0x411fd490").is_at_least("0x410fd493"));
  EXPECT_FALSE(CpuId("0x410fd490").is_at_least("0x410fd493"));
}

TEST(SamplingPlan, RoundsSizesAndStatesLimits) {
  EXPECT_EQ(capture::parse_buffer_pages("100"), 128);
  EXPECT_EQ(capture::parse_buffer_pages("3M") * kernel::page_size(), 4 << 20);
  EXPECT_THROW(capture::parse_buffer_pages("0"), std::runtime_error);
  EXPECT_THROW(capture::parse_buffer_pages("99999999999G"), std::runtime_error);
  EXPECT_EQ(capture::CallGraph::parse("dwarf,1001").stack_bytes, 1008);
  EXPECT_THROW(capture::CallGraph::parse("dwarf,65536"), std::runtime_error);
  EXPECT_THROW(capture::CallGraph::parse("lbr,8"), std::runtime_error);
}

}  // namespace
}  // namespace perfhost
