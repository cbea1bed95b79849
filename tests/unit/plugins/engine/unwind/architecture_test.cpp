#include "engine/unwind/architecture.hpp"

#include <gtest/gtest.h>

namespace perfhost::test {
namespace {

TEST(Aarch64, ReturnAddressesAreAsWideAsTheStacks) {
  const auto& cpu = *unwind::find_architecture("aarch64");
  for (const int width : {39, 42, 47, 48, 52}) {
    const std::uint64_t top = std::uint64_t{1} << width;
    EXPECT_EQ(cpu.address_mask(top - 0x12340), top - 1) << width;
  }
}

}  // namespace
}  // namespace perfhost::test
