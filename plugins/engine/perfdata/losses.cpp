#include "engine/perfdata/losses.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perfhost::perfdata {

std::vector<std::string> describe_losses(const Losses& losses, const std::vector<Event>& events) {
  const bool has_frequency = std::ranges::any_of(events, [](const Event& event) {
    return event.attributes.freq != 0 && event.attributes.sample_freq > 1;
  });
  std::vector<std::string> warnings;
  if (losses.samples != 0) {
    warnings.push_back(fmt::format("{}{} samples were lost while recording: use a larger -m{}",
                                   losses.are_mixed ? "up to " : "", losses.samples,
                                   has_frequency ? " or a lower -F" : ""));
  }
  if (losses.others != 0) {
    warnings.push_back(fmt::format(
        "{} records of mappings, thread names or switches were lost while recording, so some code "
        "may have no name: use a larger -m",
        losses.others));
  }
  return warnings;
}

}  // namespace perfhost::perfdata
