#include "engine/unwind/plugin_step.hpp"

#include <cerrno>

#include "system/process_memory.hpp"

namespace perfhost::unwind {
namespace {

// What is behind a perfhost_unwind_frame. The plugin works on a copy of the cursor.
struct ShownFrame {
  Claim& claim;
  const Sampled& sampled;
  UserStack& stack;
  Cursor cursor;
  Registers registers = cursor.registers();
  bool was_beyond_copy = false;
  UserStack::Folded place{stack.addresses.size() - 1, cursor.stack_pointer(),
                          cursor.stack_pointer()};

  void fold() const {
    if (stack.folded.empty() || stack.folded.back().index != place.index)
      stack.folded.push_back(place);
  }

  // A thread may end long before its process.
  bool read_process(std::uint64_t address, std::span<char> buffer) const {
    if (sampled.add_frame == nullptr) return false;
    stack.reads_process = true;
    const auto& head = sampled.head;
    return kernel::read_process_memory(head.pid, address, buffer) ||
           (errno == ESRCH && kernel::read_process_memory(head.tid, address, buffer));
  }

  std::uint32_t step_by_table(std::string_view eh_frame, std::uint64_t address) {
    const auto* rule =
        claim.rule_in(eh_frame, address, cursor.instruction(), cursor.architecture());
    if (rule == nullptr) return PERFHOST_STEP_AS_USUAL;
    const auto step = cursor.step(*rule);
    registers = cursor.registers();
    was_beyond_copy = step == Cursor::Step::beyond_copy;
    if (step == Cursor::Step::to_caller)
      return cursor.is_return() ? PERFHOST_STEP_CALLER : PERFHOST_STEP_INTERRUPTED;
    if (was_beyond_copy && rule->keeps_frame_pointer) return PERFHOST_STEP_AS_USUAL;
    return step == Cursor::Step::at_root ? PERFHOST_STEP_OUTERMOST : PERFHOST_STEP_LOST;
  }

  void add_frame(const AddedFrame& frame) const {
    if (sampled.add_frame == nullptr || stack.addresses.size() >= model::Cut::most_frames) return;
    if (const std::uint64_t address = (*sampled.add_frame)(frame))
      stack.addresses.push_back(address);
  }
};

ShownFrame& shown(void* self) { return *static_cast<ShownFrame*>(self); }

int give(std::optional<std::uint64_t> value, std::uint64_t* to) {
  *to = value.value_or(0);
  return value ? 1 : 0;
}

constexpr perfhost_unwind_frame frame_functions = {
    .size = sizeof(perfhost_unwind_frame),
    .get_register =
        [](void* self, std::uint32_t name, std::uint64_t* value) {
          const auto number = register_number(shown(self).cursor.architecture(), name);
          return give(shown(self).registers.get(number.value_or(most_registers)), value);
        },
    .set_register =
        [](void* self, std::uint32_t name, std::uint64_t value) {
          if (const auto number = register_number(shown(self).cursor.architecture(), name))
            shown(self).registers.set(*number, value);
        },
    .read_word =
        [](void* self, std::uint64_t address, std::uint64_t* word) {
          const auto found = shown(self).cursor.stack().word_at(address);
          shown(self).was_beyond_copy = !found;
          return give(found, word);
        },
    .read_process =
        [](void* self, std::uint64_t address, void* buffer, std::size_t length) {
          return shown(self).read_process(address, {static_cast<char*>(buffer), length}) ? 1 : 0;
        },
    .add_frame =
        [](void* self, perfhost_string name, perfhost_string path, std::uint32_t line) {
          guarded([&] {
            shown(self).add_frame({shown(self).claim.name(), view(name), view(path), line});
          });
        },
    .step_by_table =
        [](void* self, perfhost_string eh_frame, std::uint64_t address) {
          std::uint32_t outcome = PERFHOST_STEP_LOST;
          guarded([&] { outcome = shown(self).step_by_table(view(eh_frame), address); });
          return outcome;
        },
    .fold = [](void* self) { guarded([&] { shown(self).fold(); }); }};

}  // namespace

PluginStep PluginSteps::step(Claim& first, Cursor& cursor) {
  const std::size_t before = stack_.addresses.size() + stack_.folded.size();
  for (auto* claim = &first;;) {
    const auto result = show(*claim, cursor);
    if (result.outcome != PERFHOST_STEP_AS_USUAL ||
        stack_.addresses.size() + stack_.folded.size() != before)
      return result;
    claim = code_.stepper_after(*claim, cursor.address(), cursor.is_return());
    if (claim == nullptr) return result;
  }
}

PluginSteps::Scratch& PluginSteps::scratch_of(const Claim& claim) {
  for (auto& [owner, words] : scratches_) {
    if (owner == &claim) return words;
  }
  return scratches_.emplace_back(&claim, Scratch()).second;
}

PluginStep PluginSteps::show(Claim& claim, Cursor& cursor) {
  using Step = Cursor::Step;
  ShownFrame state{claim, sampled_, stack_, cursor};
  const auto place = code_.place_of(cursor.address(), cursor.is_return(), claim);
  auto frame = frame_functions;
  frame.pid = sampled_.head.pid;
  frame.tid = sampled_.head.tid;
  frame.time = sampled_.has_monotonic_time ? sampled_.head.time : 0;
  frame.file_start = (place.flags & PERFHOST_PLACE_IN_FILE) != 0
                         ? cursor.instruction() - place.offset
                         : code_.start_of(claim.file());
  frame.place = &place;
  frame.self = &state;
  frame.process = code_.process_id();
  frame.scratch = scratch_of(claim).data();
  const std::uint32_t outcome =
      code_.has_missed() ? std::uint32_t{PERFHOST_STEP_LOST} : claim.step(frame);
  if (outcome == PERFHOST_STEP_CALLER || outcome == PERFHOST_STEP_INTERRUPTED)
    return {outcome, cursor.move_to(state.registers, outcome == PERFHOST_STEP_CALLER)};
  if (outcome == PERFHOST_STEP_OUTERMOST) return {outcome, Step::at_root};
  if (outcome == PERFHOST_STEP_OTHER_STACK) return {outcome, Step::beyond_copy};
  if (outcome != PERFHOST_STEP_LOST || !state.was_beyond_copy) return {outcome, Step::lost};
  cursor.stack().missed = state.cursor.stack().missed;
  return {outcome, Step::beyond_copy};
}

}  // namespace perfhost::unwind
