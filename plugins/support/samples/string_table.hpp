#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <vector>

namespace perfhost::samples {

// Numbers distinct strings from 0, in the order in which they come.
class StringTable {
 public:
  std::uint32_t id(std::string_view text) {
    const auto [entry, is_new] =
        ids_.try_emplace(std::string(text), static_cast<std::uint32_t>(all_.size()));
    if (is_new) all_.emplace_back(text);
    return entry->second;
  }

  const std::string& operator[](std::uint32_t id) const { return all_[id]; }
  const std::vector<std::string>& all() const { return all_; }

 private:
  boost::unordered_flat_map<std::string, std::uint32_t, std::hash<std::string>> ids_;
  std::vector<std::string> all_;
};

}  // namespace perfhost::samples
