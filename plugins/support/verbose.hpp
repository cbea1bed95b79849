// What -v shows. The host counts the option's uses in a setting, so any plugin can follow it.
#pragma once

#include <cstdio>
#include <perfhost/host.hpp>
#include <perfhost/options.hpp>

#include "support/printable.hpp"

namespace perfhost {

constexpr auto verbosity_setting = "debug.verbose";

inline int verbosity(const Host& host) {
  const auto setting = host.setting(verbosity_setting);
  return setting ? setting->parse(parse_number<int>) : 0;
}

inline void tell(std::string_view line) {
  std::fputs(("perfhost: " + printable(line) + '\n').c_str(), stderr);
}

}  // namespace perfhost
