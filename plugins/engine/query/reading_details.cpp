#include "engine/query/reading_details.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "engine/query/recording.hpp"
#include "support/verbose.hpp"

namespace perfhost::query {
namespace {

void tell_of_file(const model::File& file, bool tells_all_places) {
  auto search = file.binary ? file.binary->search() : symbols::Search();
  if (file.embedded != nullptr) search.used.insert(search.used.begin(), "the recording");
  if (!search.used.empty())
    tell(fmt::format("{}: names from {}", file.name, fmt::join(search.used, " and ")));
  if (search.used.empty() && !search.tried.empty()) tell(fmt::format("{}: no names", file.name));
  if (!search.used.empty() && !tells_all_places) return;
  for (const auto& place : search.tried) tell(fmt::format("{}: tried {}", file.name, place));
}

}  // namespace

void tell_of_reading(Recording& recording) {
  const int level = verbosity(recording.host());
  if (level == 0) return;
  std::vector<std::string_view> events;
  for (const auto& event : recording.events()) events.emplace_back(event.name);
  const auto totals = recording.totals();
  tell(fmt::format("{} has {} samples of {}, and lost {}", recording.name(), totals.samples,
                   fmt::join(events, ", "), totals.lost_samples));
  std::set<FileId> files;
  for (const auto& location : recording.catalog().locations) files.insert(location.file);
  for (const FileId file : files) tell_of_file(recording.catalog().files[file], level > 1);
}

}  // namespace perfhost::query
