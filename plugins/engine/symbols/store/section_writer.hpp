#pragma once

#include <unordered_map>

#include "engine/symbols/store/embedded_symbols.hpp"

namespace perfhost::embedded {

class SectionWriter {
 public:
  SectionWriter() { text(""); }

  // The places are in the order of their addresses.
  void add_file(std::string_view identity, std::span<const Place> places,
                std::string_view jit_dump);
  // Throws std::runtime_error if it is larger than a reader accepts.
  std::string finish() const;

 private:
  std::uint32_t text(std::string_view value);
  std::string encode(const Place& place);

  std::string message_;
  std::unordered_map<std::string, std::uint32_t> texts_;
};

}  // namespace perfhost::embedded
