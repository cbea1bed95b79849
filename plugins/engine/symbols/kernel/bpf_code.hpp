// The compiled BPF programs that perf keeps in a recording's header.
#pragma once

#include <map>

#include "abi/bytes.hpp"
#include "engine/symbols/binary.hpp"

namespace perfhost::symbols {

class BpfPrograms {
 public:
  struct Compiled {
    std::string_view bytes;
    std::map<std::uint64_t, SourceLine> lines;  // By offset.
  };

  // Takes the features with the programs and with their types, and reads as far as they are sound.
  BpfPrograms(std::string programs, std::string types, kernel::ByteOrder order);
  BpfPrograms(const BpfPrograms&) = delete;
  BpfPrograms& operator=(const BpfPrograms&) = delete;
  ~BpfPrograms() = default;

  // The function that had exactly these addresses, or null.
  const Compiled* find(std::uint64_t start, std::uint32_t length) const;
  bool empty() const { return functions_.empty(); }

 private:
  void read_types();
  void read_program(kernel::ByteReader& reader);

  std::string programs_;
  std::string types_;
  kernel::ByteOrder order_;
  std::map<std::uint32_t, std::string_view> strings_;  // By the id of their types.
  // By start and length.
  std::map<std::pair<std::uint64_t, std::uint32_t>, Compiled> functions_;
};

}  // namespace perfhost::symbols
