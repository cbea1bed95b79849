// A trace of the kernel, read with a copy of its code.
#include "support/kernel_core.hpp"
#include "traced.hpp"

namespace perfhost::test {
namespace {

using KernelTrace = Sandbox;

TEST_F(KernelTrace, IsInjectedWithTheKcoreBesideItsSymbols) {
  constexpr std::uint64_t text = 0xffffffff95000000;
  const std::vector<Step> steps = {{text, text + 1, "\x90"},
                                   {text + 1, text + 5, "\xeb\x02", Step::jump},
                                   {text + 5, text + 6, "\x90"}};
  PtWriter writer;
  writer.add_turn(steps);
  TraceFile file;
  file.map_kernel(text, 0x100);
  file.start({}, "traced", {});
  file.add_trace({.time = 1000}, writer.bytes());
  write("perf.data", file.file());
  write("copy/kcore", kernel_core({{text, std::string(0x100, '\x90').replace(1, 2, "\xeb\x02")}}));
  write("copy/kallsyms", hex(text) + " T _text\n" + hex(text + 0x100) + " T _etext\n");
  const auto injected = [&](const std::string& options) {
    return lines_of("perfhost inject --itrace=i1i --strip -o out " + options +
                    "; perfhost script -i out -F ip");
  };
  EXPECT_EQ(injected("--kallsyms copy/kallsyms"), instructions_of(steps));
  EXPECT_THAT(injected(""), IsEmpty());
}

}  // namespace
}  // namespace perfhost::test
