#include <gmock/gmock.h>

#include "capture/sampling_plan.hpp"
#include "events/generic_events.hpp"
#include "kernel/ring_buffer.hpp"

namespace perfhost {
namespace {

// What the event excludes, by the letters of its modifiers, and its precision.
std::string exclusions(std::string_view text) {
  const auto attributes = events::parse_events(text).at(0).attributes;
  std::string letters;
  if (attributes.exclude_user) letters += 'u';
  if (attributes.exclude_kernel) letters += 'k';
  if (attributes.exclude_hv) letters += 'h';
  if (attributes.exclude_guest) letters += 'G';
  if (attributes.exclude_host) letters += 'H';
  if (attributes.exclude_idle) letters += 'I';
  return letters + std::to_string(attributes.precise_ip);
}

TEST(EventParser, AppliesModifiers) {
  EXPECT_EQ(exclusions("cycles"), "G0");
  EXPECT_EQ(exclusions("cycles:upp"), "kh2");
  EXPECT_EQ(exclusions("instructions:k"), "uh0");
  EXPECT_EQ(exclusions("cycles:G"), "H0");
  EXPECT_EQ(exclusions("cycles:HI"), "GI0");
}

TEST(EventParser, KnowsAliasesAndRefusesMistakes) {
  const auto events = events::parse_events("faults, branch-instructions:u");
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(events[0].attributes.config, PERF_COUNT_SW_PAGE_FAULTS);
  EXPECT_EQ(events[1].attributes.config, PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
  EXPECT_EQ(events::name_from_attributes(events[1].attributes), "branches:u");
  for (const auto* text : {"", "cycels", "cycles:x", "cycles:uu", "cycles:pppp", "{cycles}"}) {
    EXPECT_THROW(events::parse_events(text), std::runtime_error) << text;
  }
}

TEST(SamplingPlan, RoundsSizesAndStatesLimits) {
  EXPECT_EQ(capture::parse_buffer_pages("100"), 128);
  EXPECT_EQ(capture::parse_buffer_pages("3M") * kernel::page_size(), 4 << 20);
  EXPECT_THROW(capture::parse_buffer_pages("0"), std::runtime_error);
  EXPECT_THROW(capture::parse_buffer_pages("99999999999G"), std::runtime_error);
  EXPECT_EQ(capture::CallGraph::parse("dwarf,1001").stack_bytes, 1008);
  EXPECT_THROW(capture::CallGraph::parse("dwarf,65536"), std::runtime_error);
  EXPECT_THROW(capture::CallGraph::parse("lbr"), std::runtime_error);
}

}  // namespace
}  // namespace perfhost
