#include "unwinders/node/builtins.hpp"

#include <algorithm>
#include <stdexcept>

namespace perfhost::node {
namespace {

using Role = Builtin::Role;

Role role_of(std::string_view name) {
  const auto starts_with_any = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
  };
  if (starts_with_any({"InterpreterEntryTrampoline", "BaselineLeaveFrame"}))
    return Role::unoptimized;
  if (starts_with_any(
          {"RecordWrite", "EphemeronKeyBarrier", "IndirectPointerBarrier", "DoubleToI"}))
    return Role::barrier;
  if (starts_with_any({"DeoptimizationEntry", "InterpreterEnterAt", "BaselineOrInterpreterEnterAt",
                       "InterpreterOnStackReplacement_ToBaseline"}))
    return Role::changes_tier;
  return name.ends_with("Handler") ? Role::handler : Role::ordinary;
}

std::uint64_t displaced(std::uint64_t address, std::uint32_t displacement) {
  return address + static_cast<std::uint64_t>(static_cast<std::int32_t>(displacement));
}

// The address that a small function starts from: `lea rax, [rip + x]`, and perhaps `mov rax,
// [rax]`.
std::uint64_t address_in(const GoImage& image, const Symbol& getter) {
  const auto code = clipped(image.bytes_at(getter.address), 0, getter.size);
  const std::size_t at = code.find("\x48\x8d\x05");
  if (at == std::string_view::npos) return 0;
  const std::uint64_t address = displaced(getter.address + at + 7, image.u32(code, at + 3));
  const bool loads = clipped(code, at + 7).starts_with(std::string_view("\x48\x8b\x00", 3));
  return loads ? image.pointer(image.bytes_at(address), 0) : address;
}

// A distribution strips their symbols, but V8 has tables of its own for their names and places.
std::vector<Symbol> listed_builtins(const GoImage& image, const Symbols& symbols,
                                    std::size_t entry_size) {
  const auto table = [&](std::string_view getter) {
    return address_in(image, symbols.find(getter));
  };
  const std::uint64_t code = table("_ZN2v88internal23DefaultEmbeddedBlobCodeEv");
  const std::uint64_t data = table("_ZN2v88internal23DefaultEmbeddedBlobDataEv");
  const std::uint64_t names = table("_ZN2v88internal8Builtins4nameENS0_7BuiltinE");
  if (code == 0 || data == 0 || names == 0) return {};
  constexpr std::size_t hashes_size = 24, name_entry_size = 24, alignment = 32;
  const auto places = image.bytes_at(data + hashes_size);
  const auto pointers = image.bytes_at(names);
  std::vector<Symbol> found;
  for (std::size_t index = 0;; ++index) {
    const std::uint32_t offset = image.u32(places, index * entry_size);
    const std::uint32_t size = image.u32(places, index * entry_size + 4);
    const std::uint64_t name_address = image.pointer(pointers, index * name_entry_size);
    const auto name = c_string_at(clipped(image.bytes_at(name_address), 0, 256), 0);
    if (offset % alignment != 0 || size == 0 || name_address == 0 || name.empty() ||
        size > image.bytes_at(code + offset).size())
      return found;
    found.push_back({name, code + offset, size});
  }
}

std::vector<Symbol> find_builtins(const GoImage& image, const Symbols& symbols) {
  constexpr std::size_t fewest = 1000;
  if (auto named = symbols.starting_with("Builtins_"); named.size() >= fewest) return named;
  for (std::size_t entry_size = 12; entry_size <= 32; entry_size += 4) {
    if (auto listed = listed_builtins(image, symbols, entry_size); listed.size() >= fewest)
      return listed;
  }
  throw std::runtime_error("it has been stripped of the symbols of V8's built-ins");
}

// A call with too few arguments moves them down the stack, and the return address with them.
std::optional<FrameShape> shape_while_padding(const GoImage& image, std::uint64_t address) {
  constexpr std::string_view start = "\x49\x89\xe0\x4c\x8d\x14\xdd";  // mov r8, rsp; lea r10, ...
  constexpr std::size_t room_made = 14, loop_start = 21, last_of_loop = 35;
  const auto code = clipped(image.bytes_at(address - last_of_loop), 0, last_of_loop + start.size());
  const std::size_t found = code.find(start);
  if (found == std::string_view::npos) return std::nullopt;
  const std::size_t offset = last_of_loop - found;
  if (offset < room_made) return FrameShape{FrameShape::Kind::on_stack};
  return FrameShape{FrameShape::Kind::moving, offset >= loop_start ? 1 : 0};
}

}  // namespace

Builtins::Builtins(const GoImage& image, const Symbols& symbols) : image_(image) {
  for (const auto& [name, address, size] : find_builtins(image, symbols))
    by_address_.push_back({address, size, role_of(name), names_.find(name)});
  // Such as 21Builtin_JsonStringifyEiPmPNS0_7IsolateE.
  constexpr std::string_view prefix = "Builtin_", suffix = "EiPmPNS0_7IsolateE";
  for (auto [name, address, size] : symbols.starting_with("_ZN2v88internal")) {
    if (!clipped(name, 2).starts_with(prefix) || !name.ends_with(suffix)) continue;
    name.remove_suffix(suffix.size());
    if (const auto known = names_.find(clipped(name, 2 + prefix.size())); !known.empty())
      by_address_.push_back({address, size, Role::compiled, known});
  }
  std::ranges::sort(by_address_, {}, &Builtin::address);
}

const Builtin* Builtins::find(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(by_address_, address, {}, &Builtin::address);
  if (after == by_address_.begin()) return nullptr;
  const auto& builtin = *std::prev(after);
  return address - builtin.address < builtin.size ? &builtin : nullptr;
}

FrameShape Builtins::shape_at(std::uint64_t address) const {
  if (const auto shape = shape_while_padding(image_, address)) return *shape;
  return node::shape_at(
      address, [this](std::uint64_t at) { return image_.bytes_at(at); }, CodeStyle::builtin);
}

FrameShape Builtins::shape_after_call(std::uint64_t return_address) const {
  const auto call = image_.bytes_at(return_address - 5);
  const auto* callee =
      call.starts_with('\xe8') ? find(displaced(return_address, image_.u32(call, 1))) : nullptr;
  return callee != nullptr && callee->role == Role::barrier ? shape_at(return_address)
                                                            : FrameShape();
}

}  // namespace perfhost::node
