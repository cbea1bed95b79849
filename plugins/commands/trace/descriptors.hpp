#pragma once

#include <unordered_map>

#include "call.hpp"

namespace perfhost::trace {

// The names of each process's descriptors, as its calls tell them. In doubt, there is no name.
class Descriptors {
 public:
  // Whether the names would go wrong, or be missing, if this call were not seen.
  static bool depends_on(const CallType& type);

  void set(std::int32_t pid, int descriptor, Argument name) {
    tables_[pid][descriptor] = std::move(name);
  }
  std::size_t size() const;  // Over all processes.
  void inherit(std::int32_t child, std::int32_t parent);
  void forget(std::int32_t pid) { tables_.erase(pid); }

  void enter(Call& call);  // Names its arguments.
  void leave(const Call& call);

 private:
  using Table = std::map<std::uint32_t, Argument>;

  std::unordered_map<std::int32_t, Table> tables_;
};

}  // namespace perfhost::trace
