#pragma once

#include <perfhost/importer.hpp>

#include "budget.hpp"
#include "tables.hpp"

namespace perfhost::pprof {

// Hands a location to the host when a sample first uses it, with its functions and its file.
class Locations {
 public:
  struct Added {
    std::uint32_t id;           // The host's.
    std::uint32_t frame_count;  // With the inlined ones.
  };

  Locations(const Import& import, const Tables& tables, Budget& budget)
      : import_(import), tables_(tables), budget_(budget) {}

  Added at(std::uint64_t id);

 private:
  struct MappedFile {
    std::uint32_t id = 0;
    bool has_offsets = false;  // Otherwise its locations are known by their addresses.
    std::uint64_t start = 0;
    std::uint64_t file_offset = 0;
  };

  Added add(std::string_view location);
  void add_function(std::string_view line);
  MappedFile file_at(std::uint64_t mapping_id, std::uint64_t address);

  const Import& import_;
  const Tables& tables_;
  Budget& budget_;
  boost::unordered_flat_map<std::uint64_t, Added> added_;
  boost::unordered_flat_map<std::uint64_t, MappedFile> files_;  // By mapping.
  std::vector<ImportedFunction> functions_;                     // Of the location being added.
};

}  // namespace perfhost::pprof
