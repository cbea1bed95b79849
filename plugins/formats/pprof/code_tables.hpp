#pragma once

#include "support/pprof_messages.hpp"
#include "support/samples/functions.hpp"
#include "support/samples/string_table.hpp"

namespace perfhost::pprof {

// The profile's locations, functions, mappings and strings. pprof's ids count from 1.
class CodeTables {
 public:
  explicit CodeTables(const Profile& profile);

  std::uint32_t string_id(std::string_view text) { return strings_.id(text); }
  std::uint32_t location_id(std::uint32_t location);

  void write(Message<Root>& root);

 private:
  void write_location(Message<Root>& root, std::uint32_t id);
  void write_mappings(Message<Root>& root);

  Profile profile_;
  samples::Functions functions_;
  samples::StringTable strings_;
  Memo location_ids_;
  std::vector<std::uint32_t> locations_;
  boost::unordered_flat_map<std::string_view, std::uint32_t> path_ids_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> function_ids_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> functions_and_paths_;  // By id.
  std::vector<std::uint32_t> files_;
};

}  // namespace perfhost::pprof
