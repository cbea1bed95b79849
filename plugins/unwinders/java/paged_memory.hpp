#pragma once

#include <map>

#include "unwinders/java/memory.hpp"

namespace perfhost::java {

// Reads each page once. It is for one pass over many small things that lie close together.
class PagedMemory final : public Memory {
 public:
  explicit PagedMemory(const Memory& memory) : memory_(memory) {}

  bool read(Address address, std::span<char> buffer) const override {
    while (!buffer.empty()) {
      const auto [page, is_new] = pages_.try_emplace(address / page_size, page_size, '\0');
      if (is_new && !memory_.read(page->first * page_size, page->second)) page->second.clear();
      if (page->second.empty()) return false;
      const auto count = page->second.copy(buffer.data(), buffer.size(), address % page_size);
      address += count;
      buffer = buffer.subspan(count);
    }
    return true;
  }

 private:
  const Memory& memory_;
  mutable std::map<std::uint64_t, std::string> pages_;
};

}  // namespace perfhost::java
