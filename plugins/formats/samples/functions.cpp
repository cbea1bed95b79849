#include "samples/functions.hpp"

namespace perfhost::samples {

std::uint32_t Functions::at(std::uint32_t location) {
  return by_location_.get(location, [&] {
    const std::uint32_t symbol = profile_.location(location).symbol;
    return by_symbol_.get(symbol, [&] { return add(profile_.symbol(symbol), location); });
  });
}

std::uint32_t Functions::add(const Symbol& symbol, std::uint32_t location) {
  const bool in_kernel =
      symbol.mode == PERFHOST_MODE_KERNEL || symbol.mode == PERFHOST_MODE_GUEST_KERNEL;
  const std::uint32_t traits = (in_kernel ? 2 : 0) | (symbol.inlined ? 1 : 0);
  const auto [entry, is_new] = by_name_.try_emplace({pack(symbol.file, traits), symbol.name},
                                                    static_cast<std::uint32_t>(all_.size()));
  if (!is_new) return entry->second;
  const auto file = profile_.file(symbol.file);
  std::string name(symbol.unknown ? file.name : symbol.name);
  if (symbol.unknown && !name.starts_with('[')) name = '[' + name + ']';
  all_.push_back(
      {std::move(name), file, in_kernel, symbol.inlined, symbol.unknown, symbol.id, location});
  return entry->second;
}

}  // namespace perfhost::samples
