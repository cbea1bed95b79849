#include "unwinders/java/code_cache.hpp"

#include <algorithm>

#include "support/printable.hpp"

namespace perfhost::java {
namespace {

Blob::Kind kind_of(std::string_view name) {
  using enum Blob::Kind;
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  if (name == "nmethod") return compiled;
  if (name == "native nmethod") return native_wrapper;
  if (name == "Interpreter") return interpreter;
  if (name.ends_with(" adapters")) return adapter;
  if (name == "DeoptimizationBlob" || name == "UncommonTrapBlob") return deoptimiser;
  return has("continuation") ? continuations : stub;
}

// A byte for each segment says how many to go back by, and is 0 for the first of a block.
std::uint64_t first_segment(const Memory& memory, Address map, std::uint64_t segment) {
  constexpr std::uint8_t unused = 0xff;
  constexpr std::uint64_t window = 1024;
  constexpr int most_windows = 256;
  for (int count = 0; count < most_windows; ++count) {
    const std::uint64_t first = segment - std::min(segment, window);
    const auto hops = memory.bytes(map + first, segment - first + 1);
    while (segment >= first) {
      const auto hop = field<std::uint8_t>(hops, segment - first);
      if (hop == 0) return segment;
      require(hop != unused && hop <= segment);
      segment -= hop;
    }
  }
  throw BadMemory("a block of its code cache has no start");
}

}  // namespace

CodeCache::CodeCache(const Memory& memory, const Layout& layout) : layout_(layout) {
  const Address array = memory.pointer(layout.statics.heaps);
  const auto count = memory.value<std::uint32_t>(array + layout.array.length);
  require(count >= 1 && count <= 8);
  const Address heaps = memory.pointer(array + layout.array.data);
  for (std::uint64_t index = 0; index < count; ++index) {
    const auto& at = layout.heap;
    const auto heap = memory.bytes(memory.pointer(heaps + 8 * index), at.size);
    heaps_.push_back({{field<Address>(heap, at.low), field<Address>(heap, at.high)},
                      field<Address>(heap, at.segment_map),
                      field<unsigned>(heap, at.log2_segment_size)});
    require(heaps_.back().log2_segment_size <= 16);
  }
}

const CodeCache::Heap* CodeCache::heap_of(Address address) const {
  const auto heap =
      std::ranges::find_if(heaps_, [&](const Heap& each) { return each.range.holds(address); });
  return heap != heaps_.end() ? &*heap : nullptr;
}

Blob CodeCache::blob_at(const Memory& memory, Address address) const {
  if (const Heap* heap = heap_of(address)) {
    const std::uint64_t first = first_segment(
        memory, heap->segment_map, (address - heap->range.begin) >> heap->log2_segment_size);
    const Address block = heap->range.begin + (first << heap->log2_segment_size);
    auto blob = read_blob(memory, block + layout_.block.size, nullptr);
    if (blob && blob->code.holds(address)) return std::move(*blob);
  }
  throw BadMemory("it has no code there");
}

bool CodeCache::still_has(const Memory& memory, const Blob& blob) const {
  return read_blob(memory, blob.address, &blob) == blob;
}

std::optional<Blob> CodeCache::read_blob(const Memory& memory, Address address,
                                         const Blob* known) const {
  const auto block =
      memory.bytes(address - layout_.block.size, layout_.block.size + layout_.nmethod.size);
  require(block.size() > layout_.block.size);
  if (field<std::uint8_t>(block, layout_.block.used) == 0) return std::nullopt;
  const auto header = std::string_view(block).substr(layout_.block.size);
  const auto& at = layout_.blob;

  Blob blob;
  blob.address = address;
  blob.name_address = field<Address>(header, at.name);
  blob.name = known != nullptr ? known->name : memory.text(blob.name_address);
  blob.kind = kind_of(blob.name);
  const auto words = std::max(field<std::int32_t>(header, at.frame_size), 0);
  require(is_printable_text(blob.name) && words < 1 << 20);
  blob.frame_size = 8 * words;
  if (layout_.has_compact_blobs()) {
    blob.code = {address + field<std::uint32_t>(header, at.code_begin),
                 address + field<std::uint32_t>(header, at.code_end)};
    blob.frame_complete_offset = field<std::int16_t>(header, at.frame_complete);
  } else {
    blob.code = {field<Address>(header, at.code_begin), field<Address>(header, at.code_end)};
    blob.frame_complete_offset = field<std::int32_t>(header, at.frame_complete);
  }
  require(address < blob.code.begin && blob.code.begin <= blob.code.end &&
          blob.code.end - address <= field<std::uint32_t>(header, at.size));
  if (blob.is_nmethod()) blob.nmethod = nmethod_of(header, address);
  return blob;
}

Nmethod CodeCache::nmethod_of(std::string_view header, Address address) const {
  const auto& at = layout_.nmethod;
  const auto pointer = [&](Layout::Offset offset) { return field<Address>(header, offset); };
  const auto from = [&](Address base, Layout::Offset offset) {
    return displaced(base, field<std::int32_t>(header, offset));
  };
  Nmethod nmethod;
  nmethod.method = pointer(at.method);
  nmethod.compile_id = field<std::uint32_t>(header, at.compile_id);
  nmethod.stubs = from(address, at.stubs);
  nmethod.exception_handler = std::max(from(address, at.exception_handler), nmethod.stubs);
  nmethod.original_pc_offset = field<std::int32_t>(header, at.original_pc);
  nmethod.oop_maps = pointer(layout_.blob.oop_maps);
  if (layout_.has_compact_blobs()) {
    const Address fixed = pointer(at.immutable_data);
    const Address changing = pointer(at.mutable_data);
    nmethod.deopt_handler = from(address, at.deopt_handler);
    nmethod.deopt_mh_handler = from(address, at.deopt_mh_handler);
    nmethod.pc_descs = {from(fixed, at.scopes_pcs), from(fixed, at.scopes_data)};
    nmethod.scopes = {nmethod.pc_descs.end, from(fixed, at.immutable_size)};
    nmethod.metadata = {from(changing, at.relocation_size), from(changing, at.mutable_size)};
  } else {
    nmethod.deopt_handler = pointer(at.deopt_handler);
    nmethod.deopt_mh_handler = pointer(at.deopt_mh_handler);
    nmethod.pc_descs = {from(address, at.scopes_pcs), from(address, at.dependencies)};
    nmethod.scopes = {pointer(at.scopes_data), nmethod.pc_descs.begin};
    nmethod.metadata = {from(address, at.metadata), nmethod.scopes.begin};
  }
  return nmethod;
}

}  // namespace perfhost::java
