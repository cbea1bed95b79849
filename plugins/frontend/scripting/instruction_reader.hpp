#pragma once

#include "engine/model/catalog.hpp"
#include "engine/sources/hardware-trace/code_store.hpp"

namespace perfhost::script {

// Finds the bytes of the x86 instruction at a location.
class InstructionReader {
 public:
  // Throws if the architecture is another.
  InstructionReader(const model::Catalog& catalog, std::string_view architecture);

  // Empty if the code is not in a file on this machine.
  std::string_view bytes_at(LocationId id);
  // Whether it is a call, a return or a jump with no condition.
  bool always_branches(LocationId id) { return known_at(id).always_branches; }
  // In AT&T syntax, for the instruction when it is mapped at that address.
  const std::string& text_at(LocationId id, std::uint64_t address);

 private:
  struct Known {
    std::string_view bytes;
    bool is_64_bit = true;
    bool always_branches = false;
    std::uint64_t address = 0;  // That of the text, once it has been made.
    std::string text;
  };

  Known& known_at(LocationId id);

  const model::Catalog& catalog_;
  hardware_trace::CodeStore code_;
  boost::unordered_flat_map<LocationId, Known> known_;
};

}  // namespace perfhost::script
