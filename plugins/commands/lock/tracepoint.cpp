#include "tracepoint.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <perfhost/options.hpp>

namespace perfhost::lock {

Tracepoint::Tracepoint(const Profile& profile, std::string_view name, std::string_view fields)
    : profile_(profile) {
  for (std::uint32_t id = 0; id < profile.event_count() && !event_; ++id) {
    const auto typed = profile.event(id).name;  // It may end in terms or modifiers.
    if (typed.substr(0, typed.find_first_of(":/", name.size())) == name) event_ = id;
  }
  if (!event_) return;
  constexpr std::uint64_t needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW;
  if ((profile.event(*event_).sample_type & needed) != needed)
    throw Error(fmt::format("the samples of {} lack their thread, time or payload", name));
  const auto described = profile.fields(*event_);
  for (const auto& wanted : split_list(fields)) {
    const auto found = std::ranges::find(described, wanted, &EventField::name);
    if (found == described.end())
      throw Error(fmt::format("the recording describes no field '{}' of {}", wanted, name));
    fields_.push_back(found->index);
  }
}

}  // namespace perfhost::lock
