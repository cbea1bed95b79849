#pragma once

#include <string>
#include <unordered_map>

namespace perfhost::node {

// Says which function of JavaScript's library one of V8's built-ins is.
class BuiltinNames {
 public:
  BuiltinNames();

  // Such as "Array.prototype.map" for "ArrayMap". Empty for one of the engine's own workings.
  std::string_view find(std::string_view builtin) const;

 private:
  std::unordered_map<std::string, std::string> by_key_;
};

}  // namespace perfhost::node
