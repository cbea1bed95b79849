#pragma once

#include <fmt/format.h>

#include <sstream>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {

// Makes recordings with samples at chosen places of a real file, which so need not run here.
class SampledFile : public Sandbox {
 protected:
  struct Extent {
    std::uint64_t offset = 0;  // In the file.
    std::uint64_t size = 0;
  };
  using Stack = std::vector<std::uint64_t>;  // Offsets, the innermost first.

  // Those that have a size, as nm lists them.
  std::map<std::string, Extent> functions_of(const std::string& file) const {
    const std::uint64_t bias = bias_of(file);
    std::map<std::string, Extent> functions;
    for (const auto& line : lines_of("nm -CS " + file + " | awk '$3 ~ /^[tTW]$/'")) {
      std::istringstream words(line);
      Extent extent;
      std::string name;
      words >> std::hex >> extent.offset >> extent.size >> name >> std::ws;
      std::getline(words, name);
      functions[name] = {extent.offset - bias, extent.size};
    }
    return functions;
  }

  // What the addresses of its code are more than their offsets.
  std::uint64_t bias_of(const std::string& file) const {
    std::istringstream words(
        output_of("readelf -lW " + file + " | awk '$1 == \"LOAD\" && /E 0x/ { print $2, $3 }'"));
    std::uint64_t offset = 0;
    std::uint64_t address = 0;
    words >> std::hex >> offset >> address;
    return address - offset;
  }

  static std::vector<Stack> all_over(Extent extent, std::uint64_t step = 1) {
    std::vector<Stack> stacks;
    for (std::uint64_t at = 0; at < extent.size; at += step) stacks.push_back({extent.offset + at});
    return stacks;
  }

  void sample(const std::string& file, const std::vector<Stack>& stacks) const {
    constexpr std::uint64_t base = 1 << 28;
    SyntheticRecording recording;
    recording.with_stacks = true;
    recording.name(1, 1, "app");
    recording.map(1, 1, base, base, folder / file);
    for (std::uint64_t time = 2; const auto& stack : stacks) {
      SyntheticSample sample{.time = time++, .ip = base + stack.front()};
      for (std::size_t depth = 1; depth < stack.size(); ++depth)
        sample.callers.push_back(base + stack[depth]);
      recording.sample(sample);
      if (time % 1000 == 0) recording.end_round();
    }
    write("perf.data", recording.file());
  }

  // Each sample's frames, joined by ';'. Every line of a frame is a part.
  Lines stacks(const std::string& fields = "sym") const {
    return lines_of("perfhost script -F ip," + fields +
                    R"( | awk -v RS= -F'\n' '{ s = ""; for (i = 1; i <= NF; i++) {)"
                    R"( sub(/^\t *[0-9a-f]+ |^ +/, "", $i); s = s $i ";" } print s }')");
  }

  void remove_section_headers(const std::string& file) const {
    auto bytes = read(file);
    const bool is_wide = bytes.at(4) == 2;
    bytes.replace(is_wide ? 40 : 32, is_wide ? 8 : 4, is_wide ? 8 : 4, '\0');
    bytes.replace(is_wide ? 60 : 48, 4, 4, '\0');
    write(file, bytes);
    output_of("touch perf.data");  // Or the file would have changed since.
  }
};

}  // namespace perfhost::test
