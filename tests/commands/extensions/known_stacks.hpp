#pragma once

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {

// The start of a command line that has the plugins in this folder and the SDK's examples.
inline const std::string extended =
    "perfhost --plugin-dir $BUILD/tests/extensions/plugins --plugin-dir $BUILD/sdk/examples ";

// perf.data holds these 20 samples, at the times 1 to 20:
//
//   main > parse > copy  5      main > walk > walk > walk > copy  6
//   main > parse         3      idle                              4
//   main > draw > copy   2
class KnownStacks : public Sandbox {
 protected:
  KnownStacks() { write("perf.data", recording(5)); }

  static std::string recording(int copies_in_parse) {
    enum : std::uint64_t {
      main = 0x1000,
      parse = 0x2000,
      copy = 0x3000,
      draw = 0x4000,
      walk = 0x5000,
      idle = 0x6000
    };
    SyntheticRecording result;
    result.with_stacks = true;
    result.name(0, 1, "app");
    for (std::uint64_t start = 0;
         const auto* name : {"main", "parse", "copy", "draw", "walk", "idle"})
      result.function(start += 0x1000, name);
    std::uint64_t time = 0;
    const auto add = [&](int count, std::uint64_t ip, std::vector<std::uint64_t> callers) {
      for (auto& caller : callers) caller += 4;
      for (; count != 0; --count)
        result.sample({.time = ++time, .ip = ip, .in_kernel = true, .callers = callers});
    };
    add(copies_in_parse, copy, {parse, main});
    add(3, parse, {main});
    add(2, copy, {draw, main});
    add(6, copy, {walk, walk + 8, walk + 8, main});
    add(4, idle, {});
    return result.file();
  }

  // In the order of the alphabet, without the thread's name.
  Lines folded(const std::string& options) const {
    return lines_of(extended + "export -q --format folded " + options +
                    " | sed 's/^app;//; s/_\\[k\\]//g' | LC_ALL=C sort");
  }
};

}  // namespace perfhost::test
