#include "settings.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <utility>

namespace perfhost::spe {
namespace {

constexpr std::size_t first_version_words = 2;
enum HeaderWord : std::uint8_t { version, header_size, header_pmu_type, cpu_count, header_words };
enum CpuWord : std::uint8_t { magic, cpu_number, parameter_count, midr, cpu_pmu_type };

// Takes that many words off the front.
std::span<const std::uint64_t> take_words(std::span<const std::uint64_t>& rest,
                                          std::uint64_t count) {
  if (count > rest.size()) throw Error("its info record is cut short");
  return std::exchange(rest, rest.subspan(count)).first(count);
}

}  // namespace

Settings::Settings(const TraceSource& source) : clock_(source.clock()) {
  const auto words = source.words();
  if (words.size() == first_version_words) {
    pmu_type_ = static_cast<std::uint32_t>(words.front());
    common_encoding_ =
        encoding_of(std::strtoull(std::string(source.cpu_id()).c_str(), nullptr, 16));
    text_ = fmt::format("  PMU Type           {}\n", words.front());
  } else {
    read_second_version(words);
  }
  has_times_ = (source.config(pmu_type_) & timestamps_bit) != 0;
}

void Settings::read_second_version(std::span<const std::uint64_t> words) {
  const auto header = take_words(words, header_words);
  take_words(words, header[header_size] - header_words);
  pmu_type_ = static_cast<std::uint32_t>(header[header_pmu_type]);
  text_ = fmt::format(
      "  Header version     :{}\n  Header size        :{}\n  PMU type v2        :{}\n"
      "  CPU number         :{}\n",
      header[version], header[header_size], header[header_pmu_type], header[cpu_count]);
  for (std::uint64_t index = 0; index < header[cpu_count]; ++index) {
    const auto start = take_words(words, midr);
    const auto parameters = take_words(words, start[parameter_count]);
    read_cpu({start.data(), start.size() + parameters.size()});
  }
  if (encodings_.empty()) return;
  const auto first = encodings_.begin()->second;
  if (std::ranges::all_of(encodings_, [&](const auto& each) { return each.second == first; }))
    common_encoding_ = first;
}

void Settings::read_cpu(std::span<const std::uint64_t> words) {
  constexpr std::array labels = {"Magic", "CPU #",    "Num of params",
                                 "MIDR",  "PMU Type", "Min Interval"};
  for (std::size_t word = 0; word < std::min(words.size(), labels.size()); ++word) {
    text_ += fmt::format("    {:17}:{}\n", labels.at(word),
                         word == magic || word == midr
                             ? fmt::format("{:#x}", words[word])
                             : std::to_string(static_cast<std::int64_t>(words[word])));
  }
  // A core without the extension has no part in the trace.
  const bool lacks_pmu = words.size() > cpu_pmu_type && words[cpu_pmu_type] == UINT64_MAX;
  if (words.size() > midr && !lacks_pmu) encodings_[words[cpu_number]] = encoding_of(words[midr]);
}

TraceTraits Settings::traits() const {
  return {.pmu_type = pmu_type_,
          .timing = has_times_ ? PERFHOST_TIMING_STEPS : PERFHOST_TIMING_NONE,
          .clock = clock_};
}

Encoding Settings::encoding_on(std::int32_t cpu) const {
  const auto found = encodings_.find(static_cast<std::uint64_t>(cpu));
  return found != encodings_.end() ? found->second : common_encoding_;
}

}  // namespace perfhost::spe
