#pragma once

#include <map>
#include <memory>

#include "profile/catalog.hpp"
#include "symbols/elf_file.hpp"

namespace perfhost::script {

// Finds the bytes of the x86 instruction at a location.
class InstructionReader {
 public:
  // Throws if the architecture is another.
  InstructionReader(const profile::Catalog& catalog, std::string_view architecture);
  ~InstructionReader();

  // Empty if the code is not in a file on this machine.
  std::string_view bytes_at(profile::LocationId id);

 private:
  class Decoder;

  const profile::Catalog& catalog_;
  std::unique_ptr<Decoder> decoder_;
  std::map<profile::FileId, std::optional<symbols::ElfFile>> files_;
};

}  // namespace perfhost::script
