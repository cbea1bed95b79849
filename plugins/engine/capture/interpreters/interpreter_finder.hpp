#pragma once

#include "engine/capture/sample/process_maps.hpp"
#include "support/list_entries.h"

namespace perfhost::capture {

// Tells which mappings are those of an interpreter that keeps a list of its frames. It has plugins
// and files of its own, since it must answer long before the first sample is unwound.
class InterpreterFinder {
 public:
  InterpreterFinder(const Host& host, const kernel::Machine& machine);

  struct Found {
    std::string runtime;  // The name of its unwinder.
    list_key program;
    list_plan plan;
  };

  std::optional<Found> find(const kernel::MappingRecord& mapping);

 private:
  std::optional<list_key> key_of(int pid) const;

  const kernel::Machine& machine_;
  perfdata::Metadata metadata_;
  symbols::Origin origin_;
  model::Catalog catalog_;
  sources::FileTable files_{catalog_, metadata_, origin_};
  unwind::Unwinders unwinders_;
};

}  // namespace perfhost::capture
