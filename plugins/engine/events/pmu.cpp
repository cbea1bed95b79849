#include "engine/events/pmu.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <bit>

#include "engine/events/syntax.hpp"
#include "support/text_scanner.hpp"
#include "system/sysfs.hpp"

namespace perfhost::events {
namespace {

constexpr auto word_names =
    std::to_array<std::string_view>({"config", "config1", "config2", "config3"});

// Tables write "hisi_sccl,ddrc" for hisi_sccl1_ddrc0: each part has a number after it.
bool is_numbered_form(std::string_view name, std::string_view pattern) {
  for (TextScanner parts(pattern); !parts.done();) {
    const auto part = parts.until(',');
    if (!name.starts_with(part)) return false;
    name.remove_prefix(part.size());
    // After an underscore the number may be an address, and so in hexadecimal.
    const auto* digits = name.starts_with('_') ? "_0123456789abcdef" : "_0123456789";
    const auto number =
        name.substr(0, name.find_first_not_of(parts.done() ? digits : "_0123456789"));
    if (!number.empty() && number.find_first_of("0123456789") == number.npos) return false;
    name.remove_prefix(number.size());
  }
  return name.empty();
}

}  // namespace

std::optional<BitField> BitField::parse(std::string_view format) {
  TextScanner ranges(format);
  const auto* word = std::ranges::find(word_names, ranges.until(':'));
  if (word == word_names.end() || ranges.done()) return std::nullopt;
  BitField field;
  field.word_ = static_cast<int>(word - word_names.begin());
  while (!ranges.done()) {
    TextScanner range(ranges.until(','));
    const auto first = to_number(range.until('-'));
    const auto last = range.done() ? first : to_number(range.word());
    if (!first || !last || *first > *last || *last > 63) return std::nullopt;
    for (std::uint64_t bit = *first; bit <= *last; ++bit) field.mask_ |= std::uint64_t{1} << bit;
  }
  return field;
}

std::uint64_t BitField::largest() const { return UINT64_MAX >> (64 - std::popcount(mask_)); }

void BitField::store(std::uint64_t value, EventRequest& event) const {
  const auto store_in = [&](auto& word) {
    word &= ~mask_;
    for (std::uint64_t left = mask_; left != 0; left &= left - 1, value >>= 1) {
      word |= (value & 1U) << std::countr_zero(left);
    }
  };
  auto& attributes = event.attributes;
  const std::array words = {&attributes.config, &attributes.config1, &attributes.config2};
  word_ < std::ssize(words) ? store_in(*words.at(static_cast<std::size_t>(word_)))
                            : store_in(event.config3);
}

Pmu::Pmu(kernel::Pmu device, Formats formats, const std::map<std::string, std::string>& aliases)
    : device_(std::move(device)), assumed_aliases_(aliases), formats_(std::move(formats)) {
  auto& names = alias_names_.emplace();
  for (const auto& [alias, terms] : aliases) names.push_back(alias);
}

bool Pmu::answers_to(const std::string& pattern) const {
  const auto& whole = name();
  return std::ranges::any_of(
      std::array{whole, whole.starts_with("uncore_") ? whole.substr(7) : whole},
      [&](const std::string& form) {
        return kernel::is_glob(pattern) ? kernel::matches_glob(pattern, form)
                                        : is_numbered_form(form, pattern);
      });
}

const Pmu::Formats& Pmu::formats() const {
  if (!formats_) formats_ = device_.read_formats();
  return *formats_;
}

const std::vector<std::string>& Pmu::alias_names() const {
  if (!alias_names_) alias_names_ = device_.read_alias_names();
  return *alias_names_;
}

std::optional<kernel::PmuAlias> Pmu::find_alias(std::string_view alias) const {
  const std::string wanted(alias);
  for (const auto& each : alias_names()) {
    if (strcasecmp(each.c_str(), wanted.c_str()) != 0) continue;
    return is_assumed() ? kernel::PmuAlias{each, assumed_aliases_.at(each)}
                        : device_.read_alias(each);
  }
  return std::nullopt;
}

}  // namespace perfhost::events
