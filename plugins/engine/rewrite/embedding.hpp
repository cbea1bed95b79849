#pragma once

#include <set>

#include "engine/symbols/store/section_writer.hpp"
#include "engine/query/recording.hpp"
#include "engine/symbols/elf/locator.hpp"

namespace perfhost::rewrite {

struct Embedded {
  std::size_t files = 0;
  std::size_t addresses = 0;
  std::size_t bytes = 0;
};

enum class Extent : bool { all_files, files_without_build_ids };

// Stores in a recording what its samples need from the binaries of this machine. What it already
// holds is kept where they have less to give. `settings` says where to look.
Embedded embed_symbols(const Host& host, const std::string& path, bool force,
                       model::ReadSettings settings, Extent extent = Extent::all_files);

// Makes the same section for places that are known without reading a recording.
class PlaceCollector {
 public:
  PlaceCollector(const Host& host, symbols::Origin origin)
      : origin_(std::move(origin)), demangler_(host) {}

  void add(const symbols::RecordedFile& recorded, const std::set<std::uint64_t>& offsets);
  std::string finish() const { return writer_.finish(); }

 private:
  symbols::Origin origin_;
  symbols::Demangler demangler_;
  embedded::SectionWriter writer_;
};

}  // namespace perfhost::rewrite
