#pragma once

#include <map>

#include "engine/query/grouping/chain_style.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::grouping {

using FrameName = std::uint32_t;

// Numbers what call chains show as one frame: a function, a line of one, or an address.
class FrameNames {
 public:
  FrameNames(query::Recording& recording, ChainStyle::Frames kind, bool with_full_paths);

  FrameName name_of(LocationId location);

  SymbolId symbol_of(FrameName name) const;
  std::string describe(FrameName name) const;

 private:
  std::string describe_function(SymbolId id) const;

  query::Recording& recording_;
  ChainStyle::Frames kind_;
  bool with_full_paths_;
  // Unless names are functions, whose ids serve.
  std::map<std::tuple<SymbolId, std::string_view, std::uint64_t>, FrameName> names_;
  std::vector<LocationId> examples_;
};

}  // namespace perfhost::grouping
