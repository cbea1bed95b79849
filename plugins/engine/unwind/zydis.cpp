#include "engine/unwind/zydis.hpp"

#include <dlfcn.h>

#include <perfhost/host.hpp>

namespace perfhost::unwind {
namespace {

template <typename Function>
Function zydis_function(void* library, const char* name) {
  void* found = dlsym(library, name);
  if (found == nullptr) throw Error(std::string(ZYDIS_LIBRARY " lacks ") + name);
  return reinterpret_cast<Function>(found);
}

}  // namespace

const Zydis& Zydis::get() {
  static const Zydis loaded;
  return loaded;
}

Zydis::Zydis() {
  void* library = dlopen(ZYDIS_LIBRARY, RTLD_NOW | RTLD_LOCAL);  // Never unloaded.
  if (library == nullptr) throw Error(std::string("cannot decode instructions: ") + dlerror());
  decode_ = zydis_function<decltype(decode_)>(library, "ZydisDecoderDecodeFull");
  format_ = zydis_function<decltype(format_)>(library, "ZydisFormatterFormatInstruction");
  const auto start = zydis_function<decltype(&ZydisDecoderInit)>(library, "ZydisDecoderInit");
  start(&wide_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  start(&narrow_, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
  zydis_function<decltype(&ZydisFormatterInit)>(library, "ZydisFormatterInit")(
      &formatter_, ZYDIS_FORMATTER_STYLE_ATT);
  formatter_.hex_uppercase = ZYAN_FALSE;
  formatter_.addr_padding_absolute = formatter_.disp_padding = formatter_.imm_padding =
      ZYDIS_PADDING_DISABLED;
}

bool Zydis::decode(std::string_view code, bool is_64_bit, ZydisInstruction& decoded) const {
  return ZYAN_SUCCESS(decode_(is_64_bit ? &wide_ : &narrow_, code.data(), code.size(),
                              &decoded.info, decoded.operands.data()));
}

std::string Zydis::text_of(const ZydisInstruction& decoded, std::uint64_t address) const {
  std::array<char, 256> text{};
  format_(&formatter_, &decoded.info, decoded.operands.data(), decoded.info.operand_count_visible,
          text.data(), text.size(), address, nullptr);
  return text.data();
}

}  // namespace perfhost::unwind
