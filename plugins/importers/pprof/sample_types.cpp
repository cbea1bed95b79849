#include "sample_types.hpp"

#include <algorithm>
#include <perfhost/plugin.hpp>

#include "fields.hpp"

namespace perfhost::pprof {
namespace {

constexpr std::size_t longest_name = 1024;

EventType read_type(const Tables& tables, std::size_t position) {
  const Numbers<ValueType> type(tables.sample_types[position]);
  return {tables.string(type[ValueType::type]).substr(0, longest_name),
          tables.string(type[ValueType::unit]).substr(0, longest_name), position};
}

// `export` puts NAME_samples before each NAME.
bool counts_samples_of(const EventType& counter, const EventType& event) {
  return counter.unit == "count" && !counter.count_position &&
         counter.name.starts_with(event.name) &&
         counter.name.substr(event.name.size()) == "_samples";
}

// "samples" counts the samples of the other types. If it stands alone, it is its own count.
void share_count(std::vector<EventType>& events) {
  const auto counter = std::ranges::find_if(events, [](const EventType& each) {
    return each.name == "samples" && each.unit == "count" && !each.count_position;
  });
  if (counter == events.end()) return;
  const std::size_t position = counter->value_position;
  if (events.size() > 1) events.erase(counter);
  for (auto& event : events) {
    if (event.count_position) continue;
    event.count_position = position;
    event.has_own_count = events.size() == 1;
  }
}

}  // namespace

std::vector<EventType> event_types(const Tables& tables) {
  if (tables.sample_types.empty()) throw Error("it has no sample types");
  std::vector<EventType> events;
  for (std::size_t position = 0; position < tables.sample_types.size(); ++position) {
    auto event = read_type(tables, position);
    if (!events.empty() && counts_samples_of(events.back(), event)) {
      event.count_position = position - 1;
      event.has_own_count = true;
      events.pop_back();
    }
    events.push_back(event);
  }
  share_count(events);

  const auto default_name = tables.string(tables.default_sample_type).substr(0, longest_name);
  auto shown = std::ranges::find(events, default_name, &EventType::name);
  if (shown == events.end()) --shown;
  std::rotate(events.begin(), shown, shown + 1);
  return events;
}

}  // namespace perfhost::pprof
