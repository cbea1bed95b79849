#include "fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <perfhost/options.hpp>
#include <perfhost/suggest.hpp>

namespace perfhost::script {
namespace {

struct Description {
  std::string_view name;
  std::uint64_t needs = 0;
  std::string_view needed_name;
};

constexpr std::array<Description, field_count> descriptions = {{
    {"comm"},
    {"pid", PERF_SAMPLE_TID, "TID"},
    {"tid", PERF_SAMPLE_TID, "TID"},
    {"cpu", PERF_SAMPLE_CPU, "CPU"},
    {"time", PERF_SAMPLE_TIME, "TIME"},
    {"period"},
    {"event"},
    {"ip", PERF_SAMPLE_IP, "IP"},
    {"sym", PERF_SAMPLE_IP, "IP"},
    {"symoff", PERF_SAMPLE_IP, "IP"},
    {"dso", PERF_SAMPLE_IP, "IP"},
    {"srcline", PERF_SAMPLE_IP, "IP"},
}};

std::size_t find_field(std::string_view name) {
  std::vector<std::string> known;
  for (const auto& description : descriptions) {
    if (description.name == name) return known.size();
    known.emplace_back(description.name);
  }
  throw Error(unknown_name_message("field", name, known));
}

}  // namespace

FieldChoice::FieldChoice() { chosen_.set().reset(pid).reset(srcline); }

void FieldChoice::apply(std::string_view list) {
  if (list.find(':') != std::string_view::npos) {
    throw Error("field lists for one type of event are not supported");
  }
  const auto words = split_list(list);
  const auto is_change = [](const std::string& word) { return word[0] == '+' || word[0] == '-'; };
  if (words.empty()) throw Error("expected a list of fields");
  if (std::ranges::none_of(words, is_change)) {
    chosen_ = named_ = {};
  } else if (!std::ranges::all_of(words, is_change)) {
    throw Error("either every field has a + or -, or none has");
  }
  for (const auto& word : words) {
    const std::size_t field = find_field(word.substr(is_change(word) ? 1 : 0));
    chosen_[field] = named_[field] = word[0] != '-';
  }
}

Fields FieldChoice::for_event(const perfdata::Event& recorded) const {
  const auto& attributes = recorded.attributes;
  auto fields = chosen_;
  for (std::size_t field = 0; field < field_count; ++field) {
    const auto& [name, needs, needed_name] = descriptions[field];
    if ((attributes.sample_type & needs) == needs) continue;
    // Tools such as BOLT match this sentence.
    if (named_[field]) {
      throw Error(fmt::format(
          "Samples for '{}' event do not have {} attribute set. Cannot print '{}' field.",
          recorded.name, needed_name, name));
    }
    fields.reset(field);
  }
  if (attributes.type == PERF_TYPE_TRACEPOINT && !named_[period]) fields.reset(period);
  if (fields[symoff] && named_[symoff]) fields.set(sym);
  return fields;
}

}  // namespace perfhost::script
