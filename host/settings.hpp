#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

namespace perfhost::host {

constexpr auto cache_folder_setting = "buildid.dir";

struct SettingValue {
  std::string value;
  std::string origin;
};

// The last value that each name was given.
class Settings {
 public:
  // Reads the perfconfig files and the environment. Returns what was wrong with them.
  std::vector<std::string> load();

  void set(const std::string& name, SettingValue setting);
  const std::map<std::string, const SettingValue*>& all() const { return by_name_; }

 private:
  std::deque<SettingValue> values_;  // Plugins may still point into those that were replaced.
  std::map<std::string, const SettingValue*> by_name_;
};

}  // namespace perfhost::host
