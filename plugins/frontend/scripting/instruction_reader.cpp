#include "frontend/scripting/instruction_reader.hpp"

#include <Zydis/Decoder.h>
#include <Zydis/Formatter.h>
#include <dlfcn.h>

#include <array>
#include <perfhost/host.hpp>

namespace perfhost::script {

class InstructionReader::Decoder {
 public:
  Decoder() : library_(dlopen(ZYDIS_LIBRARY, RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) throw Error(std::string("cannot decode instructions: ") + dlerror());
    find(decode_, "ZydisDecoderDecodeFull");
    find(format_, "ZydisFormatterFormatInstruction");
    decltype(&ZydisDecoderInit) start = nullptr;
    find(start, "ZydisDecoderInit");
    start(&wide_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    start(&narrow_, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
    decltype(&ZydisFormatterInit) start_formatter = nullptr;
    find(start_formatter, "ZydisFormatterInit");
    start_formatter(&formatter_, ZYDIS_FORMATTER_STYLE_ATT);
    formatter_.hex_uppercase = ZYAN_FALSE;
    formatter_.addr_padding_absolute = formatter_.disp_padding = formatter_.imm_padding =
        ZYDIS_PADDING_DISABLED;
  }

  std::string_view first_instruction(std::string_view code, bool is_64_bit) {
    const auto status = decode_(is_64_bit ? &wide_ : &narrow_, code.data(), code.size(),
                                &instruction_, operands_.data());
    return code.substr(0, ZYAN_SUCCESS(status) ? instruction_.length : 0);
  }

  std::string disassemble(std::string_view code, bool is_64_bit, std::uint64_t address) {
    if (first_instruction(code, is_64_bit).empty()) return {};
    std::array<char, 256> text{};
    format_(&formatter_, &instruction_, operands_.data(), instruction_.operand_count_visible,
            text.data(), text.size(), address, nullptr);
    return text.data();
  }

 private:
  template <typename Function>
  void find(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(dlsym(library_, name));
    if (function == nullptr) throw Error(std::string(ZYDIS_LIBRARY " lacks ") + name);
  }

  void* library_;  // Never unloaded, as plugins are not.
  decltype(&ZydisDecoderDecodeFull) decode_ = nullptr;
  decltype(&ZydisFormatterFormatInstruction) format_ = nullptr;
  ZydisFormatter formatter_{};
  ZydisDecoder wide_{};
  ZydisDecoder narrow_{};
  ZydisDecodedInstruction instruction_{};
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands_{};
};

InstructionReader::InstructionReader(const model::Catalog& catalog, std::string_view architecture)
    : catalog_(catalog) {
  if (architecture.find("86") == std::string_view::npos) {
    throw Error("the fields 'insn', 'insnlen' and 'disasm' are supported only for x86");
  }
  decoder_ = std::make_unique<Decoder>();
}

InstructionReader::~InstructionReader() = default;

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
  known.bytes = decoder_->first_instruction(
      {reinterpret_cast<const char*>(code.bytes), code.length}, known.is_64_bit);
  return known;
}

std::string_view InstructionReader::bytes_at(LocationId id) { return known_at(id).bytes; }

const std::string& InstructionReader::text_at(LocationId id, std::uint64_t address) {
  auto& known = known_at(id);
  if (std::exchange(known.address, address) != address) {
    known.text = decoder_->disassemble(known.bytes, known.is_64_bit, address);
  }
  return known.text;
}

}  // namespace perfhost::script
