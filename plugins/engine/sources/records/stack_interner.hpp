#pragma once

#include <span>
#include <vector>

#include "engine/model/catalog_draft.hpp"

namespace perfhost::sources {

// Finds the ids of many stacks at once. Each step down the tree waits for memory, so all take their
// steps together.
class StackInterner {
 public:
  // The innermost frame comes first.
  void add(std::span<const LocationId> frames);
  // Gives their ids in that order, and forgets them. What is new goes into the draft.
  std::span<const StackId> finish(model::CatalogDraft& draft);

 private:
  struct Walk {
    std::uint32_t first;  // Among frames_.
    std::uint32_t end;    // Of those that are still to be found.
  };

  void step(const model::StackTree& tree);

  std::vector<LocationId> frames_;
  std::vector<Walk> walks_;
  std::vector<StackId> stacks_;  // How far each has got.
  std::vector<std::uint32_t> active_;
};

}  // namespace perfhost::sources
