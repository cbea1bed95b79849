#include "engine/capture/sample/copy_sizer.hpp"

#include <gtest/gtest.h>

namespace perfhost::capture {
namespace {

class CopySizers : public ::testing::Test {
 protected:
  std::uint32_t after(std::uint64_t samples, std::uint64_t bytes, bool has_lost = false) {
    sizer.note({samples, bytes});
    return sizer.choose(has_lost);
  }

  CopySizer sizer{{8192, 32768, 65528}, 65528};
};

TEST_F(CopySizers, ShrinkOnlyAfterManySamplesAndLeaveRoom) {
  EXPECT_EQ(after(7000, 7000), 65528);
  EXPECT_EQ(after(1000, 100), 32768);
  EXPECT_EQ(after(8000, 100), 8192);
}

TEST_F(CopySizers, GrowAtTheFirstCutAndThenWaitLonger) {
  EXPECT_EQ(after(8000, 100), 8192);
  EXPECT_EQ(after(1, 8193), 65528);
  EXPECT_EQ(after(20000, 100), 65528);
}

TEST_F(CopySizers, ShrinkAtALossButNotBelowWhatIsNeeded) {
  EXPECT_EQ(after(10, 50000, true), 65528);
  EXPECT_EQ(after(10, 100, true), 8192);
}

}  // namespace
}  // namespace perfhost::capture
