// For a command that passes its options on to another.
#pragma once

#include <algorithm>
#include <perfhost/command.hpp>

namespace perfhost::forwarding {

inline bool has_command(const Host& host, std::string_view name) {
  return std::ranges::any_of(host.providers(), [&](const perfhost_provider& each) {
    return each.interface_id == std::string_view(PERFHOST_COMMAND_1) && each.name == name;
  });
}

// Each as it is typed, such as "--input" or "-g", in the order by which uses count them.
inline std::vector<std::string> option_names(const perfhost_command& command) {
  std::vector<std::string> names;
  if (command.describe == nullptr) return names;
  check(command.describe(&names, [](void* list, const perfhost_option* foreign) {
    const auto option = received(foreign);
    static_cast<decltype(names)*>(list)->push_back(option.long_name != nullptr
                                                       ? std::string("--") + option.long_name
                                                       : std::string{'-', option.short_name});
  }));
  return names;
}

inline std::vector<std::string> option_names(const Host& host, const std::string& command) {
  return option_names(host.load<perfhost_command>(PERFHOST_COMMAND_1, command).table);
}

inline std::string as_argument(const std::string& name, const perfhost_option_use& use) {
  if (use.negated != 0) return "--no-" + name.substr(2);
  if (use.value == nullptr) return name;
  return name + (name.starts_with("--") ? "=" : "") + use.value;
}

}  // namespace perfhost::forwarding
