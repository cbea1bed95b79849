#pragma once

#include <Zydis/Decoder.h>
#include <Zydis/Formatter.h>

#include <array>
#include <string>
#include <string_view>

namespace perfhost::unwind {

struct ZydisInstruction {
  ZydisDecodedInstruction info;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;
};

// The x86 decoder. It is loaded when first needed, so that other runs do not pay for it.
class Zydis {
 public:
  // Throws if the library cannot be loaded.
  static const Zydis& get();

  bool decode(std::string_view code, bool is_64_bit, ZydisInstruction& decoded) const;
  // In AT&T syntax.
  std::string text_of(const ZydisInstruction& decoded, std::uint64_t address) const;

 private:
  Zydis();

  decltype(&ZydisDecoderDecodeFull) decode_ = nullptr;
  decltype(&ZydisFormatterFormatInstruction) format_ = nullptr;
  ZydisFormatter formatter_{};
  ZydisDecoder wide_{};
  ZydisDecoder narrow_{};
};

}  // namespace perfhost::unwind
