#include "info_words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace perfhost::x86 {
namespace {

enum Word { type, shift, multiplier, zero, has_zero };

}  // namespace

InfoWords::InfoWords(const TraceSource& source, std::size_t least)
    : words_(source.words().begin(), source.words().end()) {
  if (words_.size() < least) {
    throw Error(fmt::format("its info record has {} words, not {} or more", size(), least));
  }
}

perfhost_trace_clock InfoWords::clock() const {
  if (words_[has_zero] == 0 || words_[multiplier] > UINT32_MAX || words_[shift] > 63) return {};
  return {words_[zero], static_cast<std::uint32_t>(words_[multiplier]),
          static_cast<std::uint32_t>(words_[shift])};
}

std::string InfoWords::start_text(int label_width) const {
  std::string text;
  // Spelt as perf does.
  const std::array labels = {"PMU Type", "Time Shift", "Time Muliplier", "Time Zero",
                             "Cap Time Zero"};
  for (std::size_t word = 0; word < labels.size(); ++word) {
    text += fmt::format("  {:{}}{}\n", labels[word], label_width, words_[word]);
  }
  return text;
}

std::vector<std::uint64_t> InfoWords::start(const TraceSetup& setup, std::uint32_t pmu_type) {
  const auto& clock = setup.clock;
  return {pmu_type, clock.shift, clock.multiplier, clock.zero, clock.multiplier != 0 ? 1U : 0U};
}

std::uint64_t read_ticks() {
#if defined(__x86_64__) || defined(__i386__)
  return __builtin_ia32_rdtsc();
#else
  return 0;
#endif
}

std::string hex_columns(std::size_t offset, TraceBytes bytes, std::size_t width) {
  return fmt::format(".  {:08x}:  {:02x}{:{}}", offset, fmt::join(bytes, " "), "",
                     3 * (width - std::min(width, bytes.size())));
}

}  // namespace perfhost::x86
