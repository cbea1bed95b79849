#pragma once

#include <functional>
#include <unordered_map>

#include "unwinders/java/memory.hpp"

namespace perfhost::java {

// The address in the process of one of libjvm's symbols, or 0.
using SymbolFinder = std::function<Address(const std::string& name)>;

// The tables in which HotSpot describes its own structs to debuggers.
class VmStructs {
 public:
  VmStructs(const Memory& memory, const SymbolFinder& find_export);

  // The offset of "Type::_field", the address of a static one, or the size of "Type".
  std::uint64_t operator[](const std::string& name) const;

 private:
  void read_fields(const Memory& memory, const SymbolFinder& find_export);
  void read_types(const Memory& memory, const SymbolFinder& find_export);

  std::unordered_map<std::string, std::uint64_t> entries_;
};

}  // namespace perfhost::java
