#pragma once

#include <deque>
#include <map>
#include <string>

namespace perfhost::host {

struct SettingValue {
  std::string value;
  std::string origin;
};

// The last value that each name was given.
class Settings {
 public:
  void set(const std::string& name, SettingValue value) {
    by_name_[name] = &values_.emplace_back(std::move(value));
  }
  const std::map<std::string, const SettingValue*>& all() const { return by_name_; }

 private:
  std::deque<SettingValue> values_;  // Plugins may still point into those that were replaced.
  std::map<std::string, const SettingValue*> by_name_;
};

}  // namespace perfhost::host
