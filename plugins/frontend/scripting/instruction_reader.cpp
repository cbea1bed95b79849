#include "frontend/scripting/instruction_reader.hpp"

#include <perfhost/host.hpp>

#include "engine/unwind/zydis.hpp"

namespace perfhost::script {

using unwind::Zydis;

InstructionReader::InstructionReader(const model::Catalog& catalog, std::string_view architecture)
    : catalog_(catalog) {
  if (architecture.find("86") == std::string_view::npos) {
    throw Error(
        "the fields 'insn', 'insnlen', 'disasm' and 'brstackinsn' are supported only for x86");
  }
  Zydis::get();  // If it is missing, say so before any output.
}

InstructionReader::Known& InstructionReader::known_at(LocationId id) {
  const auto [entry, is_new] = known_.try_emplace(id);
  auto& known = entry->second;
  if (!is_new) return known;
  const auto& location = catalog_.locations[id];
  const hardware_trace::MappedCode from_here{.start = location.address,
                                             .end = UINT64_MAX,
                                             .binary = catalog_.files[location.file].binary.get()};
  const auto code = code_.find(from_here, location.address);
  known.is_64_bit = code.address_bits == 64;
  const std::string_view bytes(reinterpret_cast<const char*>(code.bytes), code.length);
  unwind::ZydisInstruction decoded{};
  if (!Zydis::get().decode(bytes, known.is_64_bit, decoded)) return known;
  known.bytes = bytes.substr(0, decoded.info.length);
  const auto category = decoded.info.meta.category;
  known.always_branches = category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_CALL ||
                          category == ZYDIS_CATEGORY_RET || category == ZYDIS_CATEGORY_SYSCALL ||
                          category == ZYDIS_CATEGORY_SYSRET;
  return known;
}

std::string_view InstructionReader::bytes_at(LocationId id) { return known_at(id).bytes; }

const std::string& InstructionReader::text_at(LocationId id, std::uint64_t address) {
  auto& known = known_at(id);
  if (std::exchange(known.address, address) != address) {
    unwind::ZydisInstruction decoded{};
    if (Zydis::get().decode(known.bytes, known.is_64_bit, decoded))
      known.text = Zydis::get().text_of(decoded, address);
  }
  return known.text;
}

}  // namespace perfhost::script
