// The info records of PT and BTS start alike: the PMU's type, and the clock in four words.
#pragma once

#include <perfhost/decoder.hpp>

namespace perfhost::x86 {

class InfoWords {
 public:
  // Throws if there are fewer than `least`.
  InfoWords(const TraceSource& source, std::size_t least);

  std::size_t size() const { return words_.size(); }
  // An old record lacks the later words, which are then 0.
  std::uint64_t operator[](std::size_t index) const {
    return index < words_.size() ? words_[index] : 0;
  }
  std::uint32_t pmu_type() const { return static_cast<std::uint32_t>(words_.front()); }
  perfhost_trace_clock clock() const;

  // The lines of `report -D` for the first five words.
  std::string start_text(int label_width) const;
  static std::vector<std::uint64_t> start(const TraceSetup& setup, std::uint32_t pmu_type);

 private:
  std::vector<std::uint64_t> words_;
};

// The time stamp counter, or 0 on a machine that is no x86.
std::uint64_t read_ticks();

// The start of a line of `report -D`: an offset, and bytes padded to `width` of them.
std::string hex_columns(std::size_t offset, TraceBytes bytes, std::size_t width);

}  // namespace perfhost::x86
