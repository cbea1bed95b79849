// Reads folded stacks, as async-profiler, py-spy, bcc and FlameGraph's scripts write them.
#include <fmt/format.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <charconv>
#include <perfhost/importer.hpp>

#include "recognition.hpp"
#include "syntax.hpp"

namespace perfhost::folded {
namespace {

constexpr std::size_t most_depth = 1 << 16;
constexpr std::size_t most_names = 1 << 24;
constexpr double tolerated_rounding = 0.001;  // Of the sum of all counts.

// As an editor counts them, however they end.
std::size_t line_number(std::string_view text, std::string_view line) {
  std::size_t number = 1;
  for (const char* at = text.data(); at != line.data(); ++at) {
    if (*at == '\n' || (*at == '\r' && at[1] != '\n')) ++number;
  }
  return number;
}

class StackReader {
 public:
  explicit StackReader(const Import& import) : import_(import), event_(import.event("samples")) {}

  void read(std::string_view line) try {
    const auto parts = split_line(line);
    if (!parts) throw Error("it does not end in a count, as \"outer;inner 12\" does");
    const std::uint64_t count = count_of(*parts);
    ++line_count_;
    const auto before = split_line(parts->stack);
    lines_with_two_counts_ += before && !before->stack.empty() ? 1 : 0;
    if (count == 0) return;

    stack_.clear();
    for_each_frame(parts->stack, [&](std::string_view frame) {
      if (stack_.size() == most_depth)
        throw Error(fmt::format("it has over {} frames", most_depth));
      stack_.push_back(location_of(frame));
    });
    std::ranges::reverse(stack_);
    import_.sample({stack_, count, count, event_});
  } catch (const Error& error) {
    refuse(line, error.what());
  }

  void finish() const {
    if (rounded_away_ > tolerated_rounding * sum_) {
      refuse(first_fraction_,
             "its count has a fraction, and rounding would change the profile by over 0.1%. "
             "Give the counts in a smaller unit");
    }
    // A name may end in a number, but hardly every name.
    if (line_count_ > 1 && lines_with_two_counts_ == line_count_) {
      import_.host().warn(
          "every stack seems to have two counts, as from difffolded.pl, and only the second is "
          "read as one: give the two profiles to `perfhost diff`");
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view line, std::string_view problem) const {
    throw Error(fmt::format("line {}: {}", line_number(import_.content(), line), problem));
  }

  std::uint64_t count_of(const StackLine& line) {
    std::int64_t whole = 0;
    if (std::from_chars(line.whole.data(), line.whole.data() + line.whole.size(), whole).ec !=
        std::errc()) {
      throw Error("its count is too large");
    }
    double fraction = 0;
    double scale = 1;
    for (const char digit : line.fraction.substr(0, 16)) {
      if (digit != '.') fraction += (digit - '0') / (scale *= 10);
    }
    if (fraction != 0 && first_fraction_.empty()) first_fraction_ = line.fraction;
    rounded_away_ += std::min(fraction, 1 - fraction);
    sum_ += static_cast<double>(whole) + fraction;
    return static_cast<std::uint64_t>(whole) + (fraction >= 0.5 ? 1 : 0);
  }

  // Only the kernel gets a file, so that the rows of two profiles match by name.
  std::uint32_t location_of(std::string_view text) {
    if (const auto known = locations_.find(text); known != locations_.end()) return known->second;
    if (locations_.size() == most_names) {
      throw Error(fmt::format("there are over {} different frames", most_names));
    }
    const auto [function, in_kernel] = parse_frame(text);
    const std::uint32_t file =
        in_kernel ? import_.file("[kernel.kallsyms]", {}, PERFHOST_FILE_KERNEL) : 0;
    return locations_[text] = import_.location(function, file);
  }

  const Import& import_;
  std::uint32_t event_;
  boost::unordered_flat_map<std::string_view, std::uint32_t> locations_;
  std::vector<std::uint32_t> stack_;
  double sum_ = 0;
  double rounded_away_ = 0;
  std::string_view first_fraction_;
  std::size_t line_count_ = 0;
  std::size_t lines_with_two_counts_ = 0;
};

void read(const Import& import) {
  if (is_utf16(import.content())) {
    throw Error("it is in UTF-16: save it as UTF-8, or convert it with `iconv -f utf-16 -t utf-8`");
  }
  StackReader reader(import);
  for_each_line(import.content(), [&](std::string_view line) { reader.read(line); });
  reader.finish();
}

}  // namespace
}  // namespace perfhost::folded

PERFHOST_PLUGIN(perfhost::importer<perfhost::folded::recognise, perfhost::folded::read>(
    "folded", "Folded stacks, as from async-profiler, py-spy and flame graph scripts"))
