#pragma once

#include <perfhost/options.hpp>

namespace perfhost::profile {

// While this setting is true, a sample's weight takes the place of its period.
constexpr auto weighing_setting = "mem.weigh";

inline bool weighs_samples(const Host& host) {
  const auto setting = host.setting(weighing_setting);
  return setting && setting->parse(parse_truth);
}

}  // namespace perfhost::profile
