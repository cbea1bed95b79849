#pragma once

#include <perfhost/host.hpp>

#include "engine/perfdata/reader.hpp"
#include "engine/rewrite/output.hpp"
#include "engine/symbols/origin.hpp"

namespace perfhost::rewrite {

// What a stage may use besides its records. It outlives the stages.
struct Context {
  Host host;
  const perfdata::Reader& reader;
  symbols::Origin origin;
  Output& output;
  bool is_verbose = false;
  bool is_attended = false;  // A person reads the warnings.

  const perfdata::Metadata& metadata() const { return reader.metadata(); }
};

}  // namespace perfhost::rewrite
