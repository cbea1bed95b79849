#pragma once

#include "engine/rewrite/build_ids.hpp"
#include "engine/sources/records/wall_clock.hpp"

namespace perfhost::rewrite {

// Finds the build id of what was mapped, in a file that is still the same one.
class BuildIdFinder {
 public:
  BuildIdFinder(const Context& context, const BuildIdRequest& request)
      : context_(context), request_(request), dates_(context.metadata(), context.origin) {}

  // Takes an MMAP or MMAP2 record. Empty if there is none to be had.
  std::string find(kernel::Record record) const;

 private:
  const Context& context_;
  const BuildIdRequest& request_;
  sources::WallClock dates_;
};

}  // namespace perfhost::rewrite
