#include "instruction_reader.hpp"

#include <Zydis/Decoder.h>
#include <dlfcn.h>

#include <perfhost/host.hpp>

#include "symbols/elf_binary.hpp"

namespace perfhost::script {

class InstructionReader::Decoder {
 public:
  Decoder() : library_(dlopen(ZYDIS_LIBRARY, RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) throw Error(std::string("cannot decode instructions: ") + dlerror());
    find(decode_, "ZydisDecoderDecodeInstruction");
    decltype(&ZydisDecoderInit) start = nullptr;
    find(start, "ZydisDecoderInit");
    start(&wide_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    start(&narrow_, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
  }

  std::string_view first_instruction(std::string_view code, bool is_64_bit) const {
    ZydisDecodedInstruction instruction{};
    const auto status =
        decode_(is_64_bit ? &wide_ : &narrow_, nullptr, code.data(), code.size(), &instruction);
    return code.substr(0, ZYAN_SUCCESS(status) ? instruction.length : 0);
  }

 private:
  template <typename Function>
  void find(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(dlsym(library_, name));
    if (function == nullptr) throw Error(std::string(ZYDIS_LIBRARY " lacks ") + name);
  }

  void* library_;  // Never unloaded, as plugins are not.
  decltype(&ZydisDecoderDecodeInstruction) decode_ = nullptr;
  ZydisDecoder wide_{};
  ZydisDecoder narrow_{};
};

InstructionReader::InstructionReader(const profile::Catalog& catalog, std::string_view architecture)
    : catalog_(catalog) {
  if (architecture.find("86") == std::string_view::npos) {
    throw Error("the fields 'insn' and 'insnlen' are supported only for x86");
  }
  decoder_ = std::make_unique<Decoder>();
}

InstructionReader::~InstructionReader() = default;

std::string_view InstructionReader::bytes_at(profile::LocationId id) {
  const auto& location = catalog_.locations[id];
  const auto [entry, is_new] = files_.try_emplace(location.file);
  auto& file = entry->second;
  if (is_new) {
    const auto* binary = catalog_.files[location.file].binary.get();
    if (const auto* elf = dynamic_cast<const symbols::ElfBinary*>(binary)) {
      file = elf->files().open_runtime();
    }
  }
  std::size_t size = 0;
  const char* image = file ? elf_rawfile(file->get(), &size) : nullptr;
  if (!file || location.address >= size) return {};
  return decoder_->first_instruction(std::string_view(image, size).substr(location.address),
                                     file->header().e_machine == EM_X86_64);
}

}  // namespace perfhost::script
