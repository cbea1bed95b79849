#include "engine/unwind/call_frame_info.hpp"
#include "engine/unwind/cursor.hpp"
#include "support/sandbox.hpp"

namespace perfhost::unwind {
namespace {

using Unwinding = test::Sandbox;

// A sample seldom lands in a stub, so this one is made by hand against the linker's real rules.
TEST_F(Unwinding, APltStubBeforeAndAfterItsPush) {
  if (output_of("uname -m") != "x86_64\n") GTEST_SKIP() << "only x86-64 stacks can be unwound";
  const auto program = lines_of("which tree-optimised").at(0);
  const auto& architecture = x86_64::architecture();
  CallFrameInfo info({.runtime_path = program}, architecture);
  const auto file = symbols::ElfFile::open(program);
  if (file->section(".plt.sec") != nullptr) GTEST_SKIP() << "this linker lays stubs out otherwise";
  const std::uint64_t first_stub = file->section(".plt")->header.sh_offset + 16;
  const auto stack = kernel::ByteWriter().u64(0x1111).u64(0x2222).bytes();

  for (const auto& [offset, return_address] : {std::pair(0U, 0x1111U), std::pair(11U, 0x2222U)}) {
    constexpr std::uint64_t stack_pointer_and_ip = 0b11 << 7;
    const auto registers = kernel::ByteWriter().u64(0x7000).u64(first_stub + offset).bytes();
    const auto order = kernel::ByteOrder::native;
    auto cursor =
        Cursor::start(architecture, stack_pointer_and_ip,
                      {.user_registers = {PERF_SAMPLE_REGS_ABI_64, {registers.data(), 2, order}},
                       .user_stack = stack},
                      order);
    ASSERT_EQ(cursor->step(info.rule_at(first_stub + offset).value()), Cursor::Step::to_caller);
    EXPECT_EQ(cursor->instruction(), return_address - 1);
  }
}

}  // namespace
}  // namespace perfhost::unwind
