#include "unwinders/node/process.hpp"

namespace perfhost::node {
namespace {

constexpr SourceFrame unknown_function{"[unknown JavaScript]"};
constexpr SourceFrame unknown_inlined{"[inlined calls unknown]"};
constexpr SourceFrame regular_expression{"[regular expression]"};
constexpr SourceFrame web_assembly{"[WebAssembly]"};

bool is_marked_as(const MachineFrame& frame, int type) {
  return type > 0 && frame.marker == 2 * static_cast<Tagged>(type);
}

bool is_javascript(const MachineFrame& frame) {
  return is_object(frame.marker) && is_object(frame.slots.closure);
}

// WebAssembly's code is outside the heap, where nothing says how long it is.
FrameShape shape_outside_heap(Heap& heap, const MachineFrame& frame) {
  if (frame.is_call) return {};
  std::array<char, 15> longest{};
  const auto bytes_at = [&](Address address) {
    return std::string_view(longest.data(), heap.read(address, longest) ? longest.size() : 0);
  };
  return shape_at(frame.address, bytes_at, CodeStyle::wasm);
}

}  // namespace

void Process::add_function(const Function* function, Position position, const AddFrame& add) {
  if (function == nullptr) return add(unknown_function);
  has_named_any_ = true;
  const auto& script = *function->script;
  add({function->name, script.path(),
       script.line_at(position.offset >= 0 ? position.offset : function->start)});
}

void Process::add_unoptimized(const Memory& memory, const MachineFrame& frame,
                              const AddFrame& add) {
  Heap heap(layout_, std::cref(memory), maps_);
  add_interpreted(heap, frame, add);
}

void Process::add_interpreted(Heap& heap, const MachineFrame& frame, const AddFrame& add) {
  if (frame.slots.bytecode == 0) return;  // Its frame is not made yet.
  const auto* bytecode = functions_.of_frame(heap, frame.moment, frame.slots);
  if (bytecode == nullptr) return add(unknown_function);
  // Offsets count from the tagged pointer.
  const auto start = static_cast<std::uint64_t>(layout_.bytecode.start) - 1;
  std::uint64_t offset = frame.running_offset - start;
  if (offset >= static_cast<std::uint64_t>(bytecode->size))
    offset = static_cast<std::uint64_t>(small_integer(frame.saved_offset).value_or(0)) - start;
  add_function(bytecode->function,
               bytecode->positions.position_at(static_cast<std::int64_t>(offset)), add);
}

void Process::add_baseline(Heap& heap, const MachineFrame& frame, const Code& code,
                           const AddFrame& add) {
  auto slots = frame.slots;
  if (slots.bytecode == 0) slots.bytecode = code.header.data;  // Its frame is not made yet.
  const auto* bytecode =
      slots.bytecode == code.header.data ? functions_.of_frame(heap, frame.moment, slots) : nullptr;
  if (bytecode == nullptr) return add(unknown_function);
  const auto offset = code.table.at(static_cast<std::int64_t>(frame.address - code.header.start));
  add_function(
      bytecode->function,
      offset ? bytecode->positions.position_at(static_cast<std::int64_t>(*offset)) : Position(),
      add);
}

// Code that was first read after the sample may have taken the place of what ran.
bool Process::is_doubtful(Heap& heap, const MachineFrame& frame, const Code& code) {
  if (!code.sighting.is_new(frame.moment)) return false;
  if (functions_.may_be_successor(frame.moment, *code.function)) return true;
  if (frame.slots.closure == 0) return true;  // Without a frame, nothing confirms it.
  // A closure that has been moved leaves its fields behind for a while.
  const auto* function = functions_.of_shared(
      heap, frame.moment, heap.field(frame.slots.closure, layout_.function_shared));
  return function == nullptr || function->identity != code.function->identity;
}

void Process::add_optimized(Heap& heap, const MachineFrame& frame, const Code& code,
                            const AddFrame& add) {
  if (code.function == nullptr || is_doubtful(heap, frame, code)) return add(unknown_function);
  // Before Node 26, Maglev's code says what was inlined into it, but not where.
  if (frame.is_call && code.table.is_empty() && !code.inlinings.empty()) add(unknown_inlined);
  auto position =
      code.table.position_at(static_cast<std::int64_t>(frame.address - code.header.start));
  // A call comes earlier in the list than the calls that it makes.
  for (auto limit = std::ssize(code.inlinings); position.inlining >= 0;) {
    if (position.inlining >= limit) return add_function(code.function, {}, add);
    limit = position.inlining;
    const auto& inlining = code.inlinings[static_cast<std::size_t>(position.inlining)];
    add_function(inlining.function, position, add);
    position = inlining.call;
  }
  add_function(code.function, position, add);
}

std::optional<FrameShape> Process::add_without_code(Heap& heap, const MachineFrame& frame,
                                                    const AddFrame& add) {
  constexpr Tagged most_markers = 80;
  const bool is_marked = frame.marker != 0 && frame.marker < most_markers && frame.marker % 2 == 0;
  if (!is_marked && !is_javascript(frame)) return std::nullopt;
  const auto shape =
      code_.is_foreign(frame.address) ? shape_outside_heap(heap, frame) : FrameShape();
  if (shape != FrameShape()) {
    add(web_assembly);  // Optimised JavaScript calls it directly.
  } else if (!is_marked) {
    add(unknown_function);
  }
  return shape;
}

std::optional<FrameShape> Process::add_generated(const Memory& memory, const MachineFrame& frame,
                                                 const AddFrame& add) {
  Heap heap(layout_, std::cref(memory), maps_);
  if (is_marked_as(frame, layout_.frame_type.wasm) ||
      (is_marked_as(frame, layout_.frame_type.js_to_wasm) && !frame.is_call)) {
    add(web_assembly);
    return shape_outside_heap(heap, frame);
  }
  auto* code = code_.find(heap, frame.moment, frame.address);
  if (code == nullptr ||
      (code->sighting.is_new(frame.moment) && !code->may_stop_at(frame.address, frame.is_call)))
    return add_without_code(heap, frame, add);

  const auto shape = frame.is_call ? FrameShape() : code->shape_at(frame.address);
  const MachineFrame frameless{
      .moment = frame.moment, .address = frame.address, .slots = {.roots = frame.slots.roots}};
  const auto& own = shape == FrameShape() ? frame : frameless;
  switch (code->header.kind) {
    case Code::Kind::interpreter:
      add_interpreted(heap, own, add);
      break;
    case Code::Kind::baseline:
      add_baseline(heap, own, *code, add);
      break;
    case Code::Kind::optimized:
      add_optimized(heap, own, *code, add);
      break;
    case Code::Kind::regexp:
      add(regular_expression);
      break;
    case Code::Kind::stub:
      break;
  }
  return shape;
}

}  // namespace perfhost::node
