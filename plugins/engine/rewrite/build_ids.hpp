#pragma once

#include <memory>

#include "engine/rewrite/context.hpp"

namespace perfhost::rewrite {

struct BuildIdRequest {
  bool of_sampled = false;
  bool of_all = false;
  std::map<std::string, std::string> known;  // By path.

  bool is_empty() const { return !of_sampled && !of_all && known.empty(); }
  // From a list such as "12ab /bin/x,34cd /lib/y", or "file://PATH" for a file of such lines.
  void add_known(std::string_view list);
};

// Adds the build ids that the recording lacks, from files that are still those that were mapped.
std::unique_ptr<Stage> make_build_id_adder(const Context& context, BuildIdRequest request);

}  // namespace perfhost::rewrite
