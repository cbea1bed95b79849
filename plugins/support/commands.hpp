// What a command may ask about the other plugins.
#pragma once

#include <perfhost/command.h>
#include <perfhost/format.h>

#include <algorithm>
#include <perfhost/host.hpp>
#include <string>
#include <vector>

namespace perfhost {

inline bool has_provider(const Host& host, std::string_view interface_id, std::string_view name) {
  return std::ranges::any_of(host.providers(), [&](const perfhost_provider& each) {
    return each.interface_id == interface_id && each.name == name;
  });
}

inline bool has_command(const Host& host, std::string_view name) {
  return has_provider(host, PERFHOST_COMMAND_1, name);
}

// Those of its own, as NamedOption has them.
inline std::vector<std::string> option_names(const Host& host, const std::string& command) {
  const auto table = host.load<perfhost_command>(PERFHOST_COMMAND_1, command).table;
  std::vector<std::string> names;
  if (table.describe == nullptr) return names;
  check(table.describe(&names, [](void* list, const perfhost_option* foreign) {
    const auto option = received(foreign);
    static_cast<decltype(names)*>(list)->push_back(
        option.long_name != nullptr ? option.long_name : std::string(1, option.short_name));
  }));
  return names;
}

// As it is typed: "--input" or "-g".
inline std::string with_dashes(const std::string& name) {
  return (name.size() == 1 ? "-" : "--") + name;
}

// Throws UsageError for an option that only another format's plugin has declared.
inline void refuse_options_of_other_formats(const Host& host, const std::string& format) {
  const auto providers = host.providers();
  const auto formats_beside = [&](const perfhost_provider& option) {
    std::vector<std::string> names;
    for (const auto& each : providers) {
      if (each.interface_id == std::string_view(PERFHOST_FORMAT_1) &&
          each.path == std::string_view(option.path))
        names.emplace_back(each.name);
    }
    return names;
  };
  for (const auto& use : host.options()) {
    std::vector<std::string> formats;
    for (const auto& each : providers) {
      if (each.interface_id != std::string_view(PERFHOST_OPTION_1) || each.name != use.name ||
          !std::string_view(each.selector).starts_with(PERFHOST_FORMAT_1))
        continue;
      std::ranges::move(formats_beside(each), std::back_inserter(formats));
    }
    if (formats.empty() || use.value == "false" ||
        std::ranges::count(formats, host.load<perfhost_format>(PERFHOST_FORMAT_1, format).name) !=
            0)
      continue;
    throw UsageError("--" + std::string(use.name) + " is for " + formats.front() +
                     ", not for the format '" + format + "'");
  }
}

}  // namespace perfhost
