#pragma once

#include <map>

#include "engine/model/names.hpp"

namespace perfhost::model {

// The text of the source files that locations are in, for plugins.
class SourceTexts {
 public:
  SourceTexts(const Catalog& catalog, Names& names) : catalog_(catalog), names_(names) {}

  perfhost_source_text line(LocationId location, std::uint32_t number);

 private:
  struct Text {
    std::string bytes;
    std::vector<std::uint32_t> line_starts;  // And the end.
    std::string_view problem;
  };

  Text read(LocationId location, const std::string& path) const;

  const Catalog& catalog_;
  Names& names_;
  // Two programs may have been built from two states of a file.
  std::map<std::pair<FileId, std::string_view>, Text> texts_;
};

}  // namespace perfhost::model
