#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace perfhost::test {

// Writes a jitdump file from the format's description.
class Dump {
 public:
  explicit Dump(bool is_swapped, std::uint32_t machine = 62, bool counts_cycles = false)
      : is_swapped_(is_swapped) {
    bytes = number(0x4a695444, 4) + number(1, 4) + number(40, 4) + number(machine, 4) +
            number(0, 4) + number(1, 4) + number(0) + number(counts_cycles ? 1 : 0);
  }

  void load(std::uint64_t time, std::uint64_t start, std::uint64_t size, const std::string& name,
            const std::string& code = "code") {
    add(0, time,
        number(0) + number(start) + number(start) + number(size) + number(count_++) + name + '\0' +
            code);
  }
  void move(std::uint64_t time, std::uint64_t index, std::uint64_t start, std::uint64_t size) {
    add(1, time,
        number(0) + number(start) + number(0) + number(start) + number(size) + number(index));
  }
  // One line for each 16 bytes.
  void lines(std::uint64_t start, const std::string& path,
             const std::vector<std::uint64_t>& numbers, std::uint64_t bias = 0) {
    auto body = number(start) + number(numbers.size());
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      body += number(start + bias + 16 * index) + number(numbers[index], 4) + number(0, 4) +
              (index == 0 ? path : "\xff") + '\0';
    }
    add(2, 0, body);
  }
  // For the next load.
  void unwinding(const std::string& frames, const std::string& index) {
    const auto size = number(frames.size() + index.size());
    add(4, 0, size + number(index.size()) + size + frames + index);
  }

  std::string bytes;

 private:
  std::string number(std::uint64_t value, std::size_t width = 8) const {
    std::string text;
    for (; text.size() < width; value >>= 8) text += static_cast<char>(value);
    if (is_swapped_) std::ranges::reverse(text);
    return text;
  }
  void add(std::uint64_t type, std::uint64_t time, const std::string& body) {
    bytes += number(type, 4) + number(16 + body.size(), 4) + number(time) + body;
  }

  bool is_swapped_;
  std::uint64_t count_ = 0;
};

}  // namespace perfhost::test
