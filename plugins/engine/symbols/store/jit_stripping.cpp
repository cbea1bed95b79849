#include "engine/symbols/store/jit_stripping.hpp"

#include <algorithm>

#include "abi/bytes.hpp"

namespace perfhost::embedded {

StrippedDump strip_jit_dump(std::string_view dump) {
  using kernel::ByteOrder;
  constexpr std::uint32_t dump_magic = 0x4a695444;
  constexpr std::uint32_t code_load = 0;
  constexpr std::uint32_t debug_info = 2;
  constexpr std::size_t name_offset = 56;
  if (dump.size() < 12) return {};
  const auto order = kernel::load<std::uint32_t>(dump.data(), ByteOrder::native) == dump_magic
                         ? ByteOrder::native
                         : ByteOrder::swapped;
  const auto word_at = [&](std::size_t offset) {
    return kernel::load<std::uint32_t>(dump.data() + offset, order);
  };
  if (word_at(0) != dump_magic || word_at(8) > dump.size()) return {};
  std::string stripped(dump.substr(0, word_at(8)));
  const char* const start = dump.data();
  StrippedDump result{.header_size = stripped.size(), .consumed = stripped.size()};
  std::size_t whole_size = stripped.size();
  for (dump.remove_prefix(stripped.size());
       dump.size() >= 8 && word_at(4) >= 8 && word_at(4) <= dump.size();
       dump.remove_prefix(word_at(4))) {
    if (word_at(0) > debug_info) continue;
    auto record = dump.substr(0, word_at(4));
    if (word_at(0) == code_load)
      record = record.substr(0, std::min(record.find('\0', name_offset), record.size()) + 1);
    auto size = static_cast<std::uint32_t>(record.size());
    size = kernel::load<std::uint32_t>(reinterpret_cast<const char*>(&size), order);
    stripped +=
        kernel::ByteWriter().append(record.substr(0, 4)).u32(size).append(record.substr(8)).bytes();
    if (word_at(0) == debug_info) continue;  // It precedes its code.
    whole_size = stripped.size();
    result.consumed = static_cast<std::size_t>(dump.data() - start) + word_at(4);
  }
  stripped.resize(whole_size);
  result.bytes = std::move(stripped);
  return result;
}

}  // namespace perfhost::embedded
