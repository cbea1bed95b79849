#pragma once

#include <functional>
#include <span>
#include <string>

#include "abi/bytes.hpp"
#include "support/list_entries.h"

namespace perfhost::capture {

// Walks an interpreter's frames in this process, as BPF does in the kernel. Each gives entries.
struct ListReader {
  const list_plan& plan;
  std::function<bool(std::uint64_t address, std::span<char> buffer)> read;
  std::function<bool(std::uint64_t id)> is_new_code;

  std::string frames(std::uint64_t thread_pointer) const;
  std::string code(std::uint64_t address) const;
};

// Visits the kind and the body of each entry.
void for_each_entry(std::span<const std::string_view> runs, auto visit) {
  for (auto rest : runs) {
    while (rest.size() >= 8) {
      const auto head = kernel::load<std::uint64_t>(rest.data(), kernel::ByteOrder::native);
      const auto body = rest.substr(8, head & UINT32_MAX);
      visit(head >> 32, body);
      rest.remove_prefix(std::min(rest.size(), 8 + (body.size() + 7) / 8 * 8));
    }
  }
}

template <typename Body>
Body body_of_entry(std::string_view bytes) {
  Body body{};
  bytes.copy(reinterpret_cast<char*>(&body), sizeof(body));
  return body;
}

}  // namespace perfhost::capture
