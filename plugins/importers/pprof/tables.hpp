#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <string_view>
#include <vector>

namespace perfhost::pprof {

// Messages by their ids, which are any numbers but 0.
class MessageTable {
 public:
  explicit MessageTable(std::string_view kind) : kind_(kind) {}

  void add(std::string_view message);
  std::string_view at(std::uint64_t id) const;

 private:
  std::string_view kind_;
  boost::unordered_flat_map<std::uint64_t, std::string_view> messages_;
};

// What samples refer to. A profile's fields come in any order, so these are found first. They point
// into the file.
struct Tables {
  explicit Tables(std::string_view profile);

  std::string_view string(std::uint64_t index) const;

  std::vector<std::string_view> strings;
  std::vector<std::string_view> sample_types;
  std::uint64_t default_sample_type = 0;
  MessageTable mappings{"mapping"};
  MessageTable locations{"location"};
  MessageTable functions{"function"};
};

}  // namespace perfhost::pprof
