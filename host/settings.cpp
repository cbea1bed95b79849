#include "settings.hpp"

#include "perfconfig/files.hpp"

namespace perfhost::host {

std::vector<std::string> Settings::load() {
  set(cache_folder_setting, {"", "default"});
  auto contents = perfconfig::load(perfconfig::files_in_effect());
  for (auto& entry : contents.entries) {
    set(entry.name, {std::move(entry.value), std::move(entry.origin)});
  }
  if (auto folder = perfconfig::environment("PERF_BUILDID_DIR"); !folder.empty()) {
    set(cache_folder_setting, {std::move(folder), "PERF_BUILDID_DIR"});
  }
  return std::move(contents.problems);
}

void Settings::set(const std::string& name, SettingValue setting) {
  if (name == cache_folder_setting) {
    // Expanded here so that every plugin finds the same folder.
    auto& folder = setting.value;
    const auto home = perfconfig::environment("HOME");
    if (folder.empty()) folder = "~/.debug";
    if (folder == "~" || folder.starts_with("~/")) {
      folder = home.empty() ? "" : home + folder.substr(1);
    }
    if (folder.empty()) {
      by_name_.erase(name);
      return;
    }
  }
  by_name_[name] = &values_.emplace_back(std::move(setting));
}

}  // namespace perfhost::host
