#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace perfhost::python {

// The classes and functions of a source file. Until 3.10, a code object has no qualified name.
class Scopes {
 public:
  explicit Scopes(std::string_view source);

  // It gives the name as it is unless the source has such a thing on that line.
  std::string qualify(std::string_view name, std::uint32_t first_line) const;

 private:
  // A logical line.
  struct Statement {
    std::uint32_t line;
    std::uint32_t prefix;  // Of the names of what it defines.
    std::string defines;   // "@" for a decorator.
    bool has_lambda;
    bool has_for;
  };

  std::vector<Statement> statements_;
  std::vector<std::string> prefixes_ = {""};
};

}  // namespace perfhost::python
