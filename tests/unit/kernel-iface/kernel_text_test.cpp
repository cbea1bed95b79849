#include "support/sandbox.hpp"
#include "system/machine.hpp"

namespace perfhost::test {
namespace {

using Kallsyms = Sandbox;

TEST_F(Kallsyms, AKernelWithoutTextStartsAtStext) {
  write("kallsyms",
        "ffff800008010000 T _stext\nffff800008010000 T first\nffff800008010040 T second\n");
  const auto text = kernel::Machine{.proc_root = folder}.kernel_text();
  EXPECT_EQ(text.reference, "_stext");
  EXPECT_EQ(text.start, 0xffff800008010000);
}

}  // namespace
}  // namespace perfhost::test
