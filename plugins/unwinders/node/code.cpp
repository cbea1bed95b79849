#include "unwinders/node/code.hpp"

#include <cstring>

#include "support/go_image.hpp"

namespace perfhost::node {
namespace {

constexpr Address code_alignment = 32;

Code::Kind kind_of(const Layout& layout, int number) {
  const auto& kinds = layout.code_kind;
  if (number == kinds.baseline) return Code::Kind::baseline;
  if (number > kinds.baseline) return Code::Kind::optimized;
  if (number == kinds.regexp) return Code::Kind::regexp;
  // The only built-in that is ever copied there, under --interpreted-frames-native-stack.
  return number == kinds.regexp - 1 ? Code::Kind::interpreter : Code::Kind::stub;
}

Tagged object_before(const Layout& layout, Address start) {
  return start - static_cast<Address>(layout.code.header) + 1;
}

std::optional<Code::Header> read_header(Heap& heap, Address start) {
  const auto& layout = heap.layout();
  const Tagged object = heap.as(layout.type.instructions, object_before(layout, start));
  const Tagged code =
      layout.code.holds_instructions ? object : heap.as(layout.type.code, heap.field(object, 8));
  constexpr int stream_in_code = 32;
  if (code == 0 || (code != object && heap.field(code, stream_in_code) != object))
    return std::nullopt;
  Code::Header header{.start = start,
                      .size = heap.field<int>(code, layout.code.size),
                      .kind = kind_of(layout, heap.field<int>(code, layout.code.flags) & 15),
                      .data = heap.field(code, layout.code.data),
                      .table = heap.field(code, layout.code.table)};
  if (header.size <= 0) return std::nullopt;
  if (header.kind == Code::Kind::baseline) header.data = bytecode_in(heap, header.data);
  if (header.kind == Code::Kind::optimized) {
    const Tagged id = heap.element(header.data, layout.deoptimization.optimization_id);
    header.optimization_id = heap.length_of(header.data) != 0 ? small_integer(id).value_or(-1) : -1;
  }
  return header;
}

// A header lies just before its instructions, and starts with a map of a type of its own.
std::optional<Address> nearest_start(Heap& heap, Address address) {
  constexpr Address largest_code = 2 << 20;
  for (Address start = address - address % code_alignment; address - start < largest_code;
       start -= code_alignment) {
    Tagged map = 0;
    const Address object = object_before(heap.layout(), start) - 1;
    if (!heap.read(object, {reinterpret_cast<char*>(&map), sizeof(map)})) break;
    if (heap.type_in(map) == heap.layout().type.instructions) return start;
  }
  return std::nullopt;
}

// A call to a fixed address is E8. Any other is FF with 2 in the next byte's middle.
bool ends_in_call(std::string_view code) {
  if (code.size() >= 5 && code[code.size() - 5] == '\xe8') return true;
  for (std::size_t at = 0; at + 1 < code.size(); ++at) {
    if (code[at] == '\xff' && (code[at + 1] & 0x38) == 0x10) return true;
  }
  return false;
}

bool is_same(const Code::Header& known, const Code::Header& found) {
  if (known.size != found.size || known.kind != found.kind) return false;
  if (known.kind == Code::Kind::baseline) return known.data == found.data;
  // Code that has been deoptimised may have lost its data.
  return known.optimization_id == found.optimization_id ||
         (found.optimization_id < 0 && known.table == found.table);
}

}  // namespace

FrameShape Code::shape_at(Address address) {
  const Address offset = address - header.start;
  if (header.kind == Code::Kind::baseline) {
    // It sets two registers, and R10 if it must, and then calls a built-in that makes its frame.
    std::size_t first_call = instructions.starts_with("\x33\xdb") ? 12 : 15;
    if (clipped(instructions, first_call).starts_with("\x49\xba")) first_call += 10;
    return offset <= first_call ? FrameShape{FrameShape::Kind::on_stack} : FrameShape{};
  }
  const auto [entry, is_new] = shapes.try_emplace(address);
  if (is_new) {
    const auto style = header.kind == Code::Kind::interpreter || header.kind == Code::Kind::stub
                           ? CodeStyle::wasm
                           : CodeStyle::javascript;
    entry->second =
        node::shape_at(offset, [&](Address at) { return clipped(instructions, at); }, style);
  }
  return entry->second;
}

bool Code::may_stop_at(Address address, bool is_call) {
  const std::size_t offset = address - header.start;
  const auto before = [&](std::size_t end, std::size_t count) {
    return clipped(instructions, end - std::min(end, count), std::min(end, count));
  };

  if (is_call) return ends_in_call(before(offset + 1, 8));
  // A function is without a frame only at its start, and just after `mov rsp, rbp; pop rbp`.
  constexpr std::size_t longest_prologue = 160, longest_epilogue = 48;
  return header.kind != Kind::optimized || offset < longest_prologue ||
         shape_at(address) == FrameShape() ||
         before(offset, longest_epilogue).find("\x48\x8b\xe5\x5d") != std::string_view::npos;
}

Code* CodeCache::known_at(Address address) {
  auto after = by_start_.upper_bound(address);
  if (after == by_start_.begin()) return nullptr;
  auto& code = (--after)->second;
  return address - code.header.start < static_cast<Address>(code.header.size) ? &code : nullptr;
}

void CodeCache::read_optimized(Heap& heap, Moment moment, Code& code) {
  const auto& layout = heap.layout();
  const auto& index = layout.deoptimization;
  const Tagged data = code.header.data;
  const Tagged shared = heap.element(data, index.shared);
  code.function =
      functions_.of_shared(heap, moment, index.wraps_shared ? heap.field(shared, 8) : shared);
  code.table =
      OffsetTable::of_positions(heap.bytes_of(code.header.table), layout.marks_breakable_positions);

  struct Entry {
    std::uint64_t position;
    std::int32_t literal;  // Negative for the function itself.
  };
  const Tagged literals = heap.element(data, index.literals);
  const auto entries = heap.bytes_of(heap.element(data, index.inlinings));
  constexpr std::size_t most_inlinings = 0xffff;
  for (std::size_t at = 0; at < std::min(entries.size() / sizeof(Entry), most_inlinings); ++at) {
    Entry entry{};
    std::memcpy(&entry, &entries[at * sizeof(Entry)], sizeof(Entry));
    const auto* function =
        entry.literal < 0
            ? code.function
            : functions_.of_shared(heap, moment, heap.element(literals, entry.literal));
    code.inlinings.push_back({function, Position::of(entry.position)});
  }
}

Code* CodeCache::add(Heap& heap, Moment moment, const Code::Header& header) {
  const auto& layout = heap.layout();
  Code code{header, Sighting(moment), heap.bytes_at(header.start, header.size).value_or("")};
  if (header.kind == Code::Kind::optimized) read_optimized(heap, moment, code);
  if (header.kind == Code::Kind::baseline) {
    const auto bytecode = heap.bytes_at(
        header.data - 1 + static_cast<Address>(layout.bytecode.start), heap.length_of(header.data));
    code.table = OffsetTable::of_baseline(heap.bytes_of(header.table), bytecode.value_or(""),
                                          layout.bytecode_sizes);
  }
  if (code.instructions.empty()) return nullptr;

  const auto* below = known_at(header.start);
  auto old = by_start_.lower_bound(below != nullptr ? below->header.start : header.start);
  while (old != by_start_.end() && old->first < header.start + code.instructions.size()) {
    if (old->second.function != nullptr && code.function != nullptr)
      functions_.note_reuse(moment, *old->second.function, *code.function);
    if (!is_same(old->second.header, header)) code.sighting.succeed(old->second.sighting, moment);
    old = by_start_.erase(old);
  }
  return &by_start_.emplace(header.start, std::move(code)).first->second;
}

void CodeCache::check(Heap& heap, Moment moment, Code& known) {
  const auto found = read_header(heap, known.header.start);
  const bool is_unnamed = known.header.kind == Code::Kind::optimized && known.function == nullptr;
  if (found && is_same(known.header, *found) && !is_unnamed) {
    known.sighting.confirm(moment);
  } else if (!found && !heap.is_alive() && !functions_.is_churning(moment)) {
    known.sighting.outlive();
  } else {
    known.sighting.miss(moment);
  }
}

Code* CodeCache::discover(Heap& heap, Moment moment, Address address) {
  const Address page = address / page_size;
  const auto foreign = foreign_pages_.find(page);
  if (foreign != foreign_pages_.end() && moment.sampled <= foreign->second) return nullptr;
  const auto start = nearest_start(heap, address);
  if (!start) foreign_pages_[page] = moment.now;
  const auto header = start ? read_header(heap, *start) : std::nullopt;
  const bool holds_it = header && address - header->start < static_cast<Address>(header->size);
  return holds_it ? add(heap, moment, *header) : nullptr;
}

Code* CodeCache::find(Heap& heap, Moment moment, Address address) {
  auto* code = known_at(address);
  if (code != nullptr && code->sighting.needs_check(moment)) check(heap, moment, *code);
  if (code == nullptr || code->sighting.is_missing(moment)) code = discover(heap, moment, address);
  return code != nullptr && code->sighting.holds(moment) ? code : nullptr;
}

}  // namespace perfhost::node
