#pragma once

#include <map>
#include <tuple>

#include "code_object.hpp"
#include "scopes.hpp"

namespace perfhost::python {

// The source of the programs that are running, as their processes see it.
class SourceFiles {
 public:
  // The plain name, if its file is not there.
  std::string qualified_name(const CodeObject& code, std::int32_t pid);

 private:
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::int64_t>, Scopes> files_;  // By identity.
};

}  // namespace perfhost::python
