#include "engine/sources/hardware-trace/code_store.hpp"

#include <algorithm>

#include "engine/sources/hardware-trace/decoder.hpp"
#include "engine/symbols/elf/elf_binary.hpp"

namespace perfhost::hardware_trace {

perfhost_code CodeStore::find(const MappedCode& mapping, std::uint64_t address) {
  auto code = sized<perfhost_code>();
  if (mapping.binary == nullptr) return code;
  const auto [bytes, start, address_bits] = extent_at(*mapping.binary, address + mapping.bias);
  const std::uint64_t offset = address + mapping.bias - start;
  if (offset >= bytes.size()) return code;
  const std::uint64_t before = std::min(offset, address - mapping.start);
  code.address_bits = address_bits;
  code.start = address - before;
  code.length = before + std::min(bytes.size() - offset, mapping.end - address);
  code.bytes = as_bytes(bytes) + (offset - before);
  return code;
}

std::vector<std::string> CodeStore::why_missing() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> causes;
  for (const auto& [binary, file] : files_) {
    if (!file) causes.push_back(binary->why_no_code());
  }
  std::ranges::sort(causes);
  return causes;
}

CodeStore::Extent CodeStore::extent_at(symbols::Binary& binary, std::uint64_t address) {
  const std::scoped_lock lock(mutex_);
  const auto* elf = dynamic_cast<const symbols::ElfBinary*>(&binary);
  if (elf == nullptr) return function_at(binary, address);
  const auto [entry, is_new] = files_.try_emplace(elf);
  auto& file = entry->second;
  if (is_new) file = elf->files().open_runtime();
  if (!file) return {};
  std::size_t size = 0;
  const char* image = elf_rawfile(file->get(), &size);
  return {{image, size}, 0, file->header().e_ident[EI_CLASS] == ELFCLASS32 ? 32U : 64U};
}

// The kernel's code is read a function at a time.
CodeStore::Extent CodeStore::function_at(symbols::Binary& binary, std::uint64_t address) {
  const auto function = binary.function_at(address);
  if (!function) return {};
  const auto [entry, is_new] = functions_.try_emplace({&binary, function->start});
  try {
    if (is_new) entry->second = binary.code_of(*function).bytes;
  } catch (const symbols::MissingCode&) {
    return {};
  }
  return {entry->second, function->start};
}

}  // namespace perfhost::hardware_trace
