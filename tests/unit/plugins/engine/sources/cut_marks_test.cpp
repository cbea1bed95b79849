#include "engine/sources/records/cut_marks.hpp"

#include <gtest/gtest.h>

#include <tuple>

#include "support/dice.hpp"

namespace perfhost::sources {
namespace {

using model::Cut;

TEST(CutMarks, HaveTheNamesThatEarlierRecordingsHold) {
  EXPECT_EQ(name_of_mark({Cut::Cause::no_rules}), "[cut: no unwinding rules]");
  EXPECT_EQ(name_of_mark({Cut::Cause::end_of_copy, 8192}), "[cut: stack copy of 8192 bytes]");
  EXPECT_EQ(name_of_mark({Cut::Cause::end_of_copy_and_chain, 64, 127}),
            "[cut: stack copy of 64 bytes and 127 frames]");
}

TEST(CutMarks, ReadBackAsTheyWereMade) {
  test::Dice dice(1);
  for (int round = 0; round < 200; ++round) {
    const auto bytes = dice.below(1ULL << dice.below(33));
    const auto frames = dice.below(1ULL << dice.below(33));
    for (const Cut cut :
         {Cut{Cut::Cause::no_rules}, Cut{Cut::Cause::other_stack}, Cut{Cut::Cause::unreadable},
          Cut{Cut::Cause::no_code}, Cut{Cut::Cause::too_deep}, Cut{Cut::Cause::end_of_copy, bytes},
          Cut{Cut::Cause::end_of_copy_and_chain, bytes, frames}}) {
      const auto read = cut_of_mark(name_of_mark(cut));
      ASSERT_EQ(std::tie(read.cause, read.copy_bytes, read.chain_frames),
                std::tie(cut.cause, cut.copy_bytes, cut.chain_frames));
    }
  }
}

TEST(CutMarks, NoOtherNameIsOne) {
  for (const auto* name : {"", "main", "cut", "[cut", "[unknown]", " [cut: no unwinding rules]"}) {
    EXPECT_FALSE(cut_of_mark(name)) << name;
  }
}

TEST(CutMarks, AShortenedOneIsStillACut) {
  const auto name = name_of_mark({Cut::Cause::end_of_copy_and_chain, 64, 127});
  for (auto size = name.find("stack"); size < name.size(); ++size) {
    EXPECT_TRUE(cut_of_mark(name.substr(0, size))) << size;
  }
}

}  // namespace
}  // namespace perfhost::sources
