#include "unwinders/node/owners.hpp"

#include "unwinders/node/script.hpp"

namespace perfhost::node {
namespace {

constexpr int most_elements = 1 << 18;

// A WeakArrayList has its capacity first, and so its length is like a first element.
int length_of_list(Heap& heap, Tagged list) {
  return std::min(heap.integer(heap.as(heap.layout().type.weak_list, list), 16), most_elements);
}

Tagged script_in_list(Heap& heap, Tagged list, int index) {
  return heap.as(heap.layout().type.script, heap.field(list, 24 + std::int64_t{8} * index));
}

Tagged word_at(Heap& heap, Address address) { return heap.field(address + 1, 0); }

}  // namespace

Tagged script_of(Heap& heap, Tagged shared) {
  const auto& layout = heap.layout();
  Tagged script = heap.field(heap.as(layout.type.shared, shared), layout.shared.script);
  constexpr int script_in_debug_info = 24;
  if (heap.type_of(script) == layout.type.debug_info)
    script = heap.field(script, script_in_debug_info);
  return heap.as(layout.type.script, script);
}

Tagged bytecode_of(Heap& heap, Tagged shared) {
  const auto& layout = heap.layout();
  return bytecode_in(heap, heap.field(heap.as(layout.type.shared, shared), layout.shared.data));
}

Tagged bytecode_in(Heap& heap, Tagged data) {
  const auto& layout = heap.layout();
  if (heap.type_of(data) == layout.type.code) data = heap.field(data, layout.code.data);
  if (heap.type_of(data) == layout.type.interpreter_data) data = heap.field(data, 8);
  return heap.as(layout.type.bytecode, data);
}

Tagged Owners::hint_for(Heap& heap, Tagged bytecode) const {
  const auto hint = hints_.find(bytecode);
  return hint != hints_.end() && bytecode_of(heap, hint->second) == bytecode ? hint->second : 0;
}

void Owners::list(Heap& heap, Moment moment, Tagged script) {
  if (script == 0 || moment.sampled <= listed_[script]) return;
  listed_[script] = moment.now;
  const Tagged functions = Script::functions_of(heap, script);
  const int count = std::min(heap.length_of(functions), most_elements);
  for (int index = 0; index < count; ++index) {
    const Tagged shared = heap.element(functions, index);
    if (shared == 0) break;
    if (const Tagged bytecode = bytecode_of(heap, shared)) hints_[bytecode] = shared & ~Tagged{2};
  }
}

// No symbol says which root it is, but only one is such a list.
Tagged Owners::scripts_of_thread(Heap& heap, Address roots) {
  constexpr Address extent = 16 << 10;
  const auto [known, is_new] = script_lists_.try_emplace(roots);
  for (Address at = roots; is_new && known->second == 0 && at - roots < extent; at += 8) {
    const Tagged list = word_at(heap, at);
    const int length = length_of_list(heap, list);
    for (int index = 0; index < std::min(length, 16); ++index) {
      if (script_in_list(heap, list, index) != 0) known->second = at;
    }
  }
  return word_at(heap, known->second);
}

Tagged Owners::search(Heap& heap, Moment moment, const FrameSlots& slots) {
  // The functions that it declares are among its constants, and are in the same script.
  const Tagged constants = heap.field(slots.bytecode, heap.layout().bytecode.constants);
  for (int index = 0; index < std::min(heap.length_of(constants), 64); ++index) {
    if (const Tagged script = script_of(heap, heap.element(constants, index))) {
      list(heap, moment, script);
      return hint_for(heap, slots.bytecode);
    }
  }
  const Tagged scripts = scripts_of_thread(heap, slots.roots);
  for (int index = length_of_list(heap, scripts) - 1; index >= 0; --index) {
    list(heap, moment, script_in_list(heap, scripts, index));
    if (const Tagged shared = hint_for(heap, slots.bytecode)) return shared;
  }
  return 0;
}

Tagged Owners::find(Heap& heap, Moment moment, const FrameSlots& slots) {
  const auto& layout = heap.layout();
  if (heap.as(layout.type.bytecode, slots.bytecode) == 0) return 0;
  // A closure that has been moved leaves its fields behind for a while.
  Tagged shared = heap.field(slots.closure, layout.function_shared);
  for (const Tagged word : slots.feedback) {
    constexpr int shared_in_feedback = 24;
    if (bytecode_of(heap, shared) != slots.bytecode)
      shared = heap.field(heap.as(layout.type.feedback, word), shared_in_feedback);
  }
  if (bytecode_of(heap, shared) == slots.bytecode) return shared & ~Tagged{2};
  shared = hint_for(heap, slots.bytecode);

  constexpr std::uint64_t price_of_read = 25'000;  // Some ten times what it takes.
  constexpr std::uint64_t credit = 500'000'000;
  if (shared != 0 || paid_until_ > moment.now + credit) return shared;
  const std::size_t before = heap.reads();
  shared = search(heap, moment, slots);
  paid_until_ = std::max(paid_until_, moment.now) + (heap.reads() - before) * price_of_read;
  return shared;
}

}  // namespace perfhost::node
