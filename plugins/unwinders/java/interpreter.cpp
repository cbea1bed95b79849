#include "unwinders/java/interpreter.hpp"

#include <algorithm>
#include <utility>

#include "support/printable.hpp"
#include "unwinders/java/paged_memory.hpp"
#include "unwinders/java/x86_64.hpp"

namespace perfhost::java {
namespace {

bool has_effect(const Instruction& instruction, Effect::Kind kind, Register target,
                Register source) {
  return std::ranges::any_of(instruction.effects, [&](const Effect& effect) {
    return effect.kind == kind && effect.target == target && effect.source == source;
  });
}

// The kind in "method entry point (kind = zerolocals)". Empty for any other codelet.
std::string_view kind_of_entry(std::string_view description) {
  constexpr std::string_view start = "method entry point (kind = ";
  if (!description.starts_with(start) || !description.ends_with(')')) return {};
  return description.substr(start.size(), description.size() - start.size() - 1);
}

}  // namespace

Interpreter::Interpreter(const Memory& memory, const Layout& layout, Range code) {
  const PagedMemory paged(memory);
  const Address queue = paged.pointer(layout.statics.interpreter);
  const Address first = paged.pointer(queue + layout.stub_queue.buffer);
  const Address end = first + paged.value<std::uint32_t>(queue + layout.stub_queue.end);
  constexpr std::uint64_t largest = 4 << 20;
  require(code.holds(first) && end <= code.end && end - first < largest);
  for (Address codelet = first; codelet < end;) {
    const auto size = paged.value<std::uint32_t>(codelet + layout.codelet.size);
    require(size > layout.codelet.header && size <= end - codelet);
    const Address description = paged.pointer(codelet + layout.codelet.description);
    // The padding before its code decodes as instructions that do no harm.
    const Range range{codelet + layout.codelet.header, codelet + size};
    add_codelet(description != 0 ? paged.text(description) : "",
                paged.bytes(range.begin, range.size()), range);
    codelet += size;
  }
}

void Interpreter::add_codelet(std::string_view description, std::string_view code, Range range) {
  using enum Frameless::Kind;
  const auto kind = kind_of_entry(description);
  bool is_entering = kind.starts_with("zerolocals") || kind.starts_with("native");
  if (!is_entering && !kind.empty()) {
    require(is_printable_text(kind));
    frameless_.push_back({intrinsic, range, range, std::string(kind)});
    return;
  }
  if (is_entering) entries_.push_back(range);
  Address left_at = 0;
  for (Address address = range.begin; address < range.end;) {
    const auto instruction = cpu::decode(code.substr(address - range.begin), address);
    address = instruction.end;
    if (is_entering && has_effect(instruction, Effect::Kind::copy, cpu::fp, cpu::sp)) {
      frameless_.push_back({entry, {range.begin, address}, range});
      is_entering = false;
    } else if (has_effect(instruction, Effect::Kind::load, cpu::fp, cpu::fp)) {
      left_at = address;
    } else if (instruction.flow == Flow::ret) {
      left_at = 0;  // A helper has left a frame of its own.
    } else if (left_at != 0 && instruction.flow == Flow::indirect_jump) {
      frameless_.push_back({exit, {std::exchange(left_at, 0), address}, range});
    }
  }
}

bool Interpreter::starts_method(Address address) const {
  return std::ranges::any_of(entries_, [&](Range entry) { return entry.holds(address); });
}

const Interpreter::Frameless* Interpreter::frameless_at(Address address) const {
  const auto found = std::ranges::upper_bound(frameless_, address, {},
                                              [](const Frameless& each) { return each.range.end; });
  return found != frameless_.end() && found->range.holds(address) ? &*found : nullptr;
}

}  // namespace perfhost::java
