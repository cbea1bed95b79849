#pragma once

#include <array>

#include "support/synthetic_recording.hpp"

namespace perfhost::test {

// Frames as unwinders add them, each under the kernel function `main`.
//
//   checksum   [python]   app.py:2     40
//   handle     [java]     App.java:2   25
//   render     [node]     app.js:2     20
//   each       [lisp]     no line      10
//   builtin    [python]   no line       5
inline std::string languages_recording() {
  struct Added {
    std::array<std::string, 4> fields;  // The name, the unwinder, the path and the line.
    int samples;
  };
  const auto frames = std::to_array<Added>({{{"checksum", "python", "app.py", "2"}, 40},
                                            {{"handle", "java", "App.java", "2"}, 25},
                                            {{"render", "node", "app.js", "2"}, 20},
                                            {{"each", "lisp", "", "0"}, 10},
                                            {{"builtin", "python", "", "0"}, 5}});
  constexpr std::uint64_t main = 0x1000;
  SyntheticRecording recording;
  recording.with_stacks = true;
  recording.name(0, 1, "app");
  recording.function(main, "main");
  std::uint64_t address = 0xffffffffffe81000;
  std::uint64_t time = 5'000'000'000;
  for (const auto& [fields, samples] : frames) {
    std::string name;
    for (const auto& field : fields) name += field + '\0';
    recording.function(address, name);
    for (int count = 0; count < samples; ++count) {
      recording.sample({.time = time += 1'000'000,
                        .ip = address,
                        .period = 1'000'000,
                        .in_kernel = true,
                        .callers = {main + 4}});
    }
    address += 0x100;
  }
  return recording.file();
}

}  // namespace perfhost::test
