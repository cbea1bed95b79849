#include "unwinders/node/runtime.hpp"

#include <elf.h>

#include <stdexcept>

namespace perfhost::node {
namespace {

GoImage image_of(std::string_view bytes) {
  auto image = GoImage::of(bytes);
  if (!image || image->number(bytes, offsetof(Elf64_Ehdr, e_machine), 2) != EM_X86_64)
    throw std::runtime_error("only Node for x86-64 is known");
  image->read_relocations();
  return std::move(*image);
}

Layout layout_of(const GoImage& image, const Symbols& symbols) {
  const auto value_of = [&](const Symbol& symbol) {
    return symbol.address != 0 ? static_cast<int>(image.u32(image.bytes_at(symbol.address), 0)) : 0;
  };
  Constants constants;
  for (const auto& symbol : symbols.starting_with("v8dbg_"))
    constants.emplace(symbol.name, value_of(symbol));
  auto layout = Layout::of(value_of(symbols.find("_ZN2v88internal7Version6major_E")),
                           value_of(symbols.find("_ZN2v88internal7Version6minor_E")), constants);
  const auto sizes = symbols.find("_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE");
  layout.bytecode_sizes = clipped(image.bytes_at(sizes.address), 0, sizes.size);
  return layout;
}

}  // namespace

Runtime::Runtime(std::string_view bytes) : Runtime(image_of(bytes)) {}

Runtime::Runtime(GoImage elf, const Symbols& symbols)
    : image(std::move(elf)), layout(layout_of(image, symbols)), builtins(image, symbols) {}

}  // namespace perfhost::node
