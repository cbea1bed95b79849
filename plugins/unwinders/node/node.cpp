// Steps through the code of V8, Node's engine, and adds the frames of the JavaScript that it runs.
#include <chrono>
#include <mutex>
#include <perfhost/unwinder.hpp>

#include "unwinders/node/process.hpp"
#include "unwinders/node/runtime.hpp"

namespace perfhost::node {
namespace {

using Role = Builtin::Role;
using Shape = FrameShape::Kind;

enum Register : std::uint8_t { r8 = 8, r9, r10, r11, r12, r13 };
// The words of a sample's scratch space.
enum Scratch : std::uint8_t { running_bytecode, running_offset, last_builtin };

Moment moment_of(const UnwindFrame& frame) {
  const auto now = static_cast<std::uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
  constexpr std::uint64_t usual_delay = 10'000'000;
  return {frame.time() != 0 ? std::min(frame.time(), now) : now - usual_delay, now};
}

MachineFrame machine_frame(const UnwindFrame& frame) {
  const std::uint64_t base = frame.get(PERFHOST_REGISTER_FP).value_or(0);
  const std::uint64_t top = frame.get(PERFHOST_REGISTER_SP).value_or(0);
  const auto slot = [&](std::uint64_t index) {
    return base - 8 * index >= top ? frame.word_at(base - 8 * index).value_or(0) : 0;
  };
  const auto scratch = frame.scratch();
  const bool is_running = std::exchange(scratch[running_bytecode], 0) == slot(4);
  return {.moment = moment_of(frame),
          .address = frame.place().offset,
          .is_call = frame.place().is_call,
          .marker = slot(1),
          .slots = {.closure = slot(2),
                    .bytecode = slot(4),
                    .feedback = {slot(5), slot(6)},
                    .roots = frame.get(r13).value_or(0)},
          .saved_offset = slot(5),
          .running_offset = is_running ? scratch[running_offset] : 0};
}

Step leave(const UnwindFrame& frame, FrameShape shape) {
  if (shape.kind == Shape::framed) return Step::frame_pointer;
  if (shape.kind == Shape::unknown) return Step::lost;
  const auto where = static_cast<std::uint32_t>(shape.where);
  if (shape.kind == Shape::in_register) {
    frame.set(PERFHOST_REGISTER_PC, frame.get(where).value_or(0));
    return Step::caller;
  }
  std::uint64_t slot = frame.get(PERFHOST_REGISTER_SP).value_or(0);
  if (shape.kind == Shape::on_stack) {
    slot += where;
  } else if (where == 0 || frame.get(r11) == 0) {
    slot = frame.get(r8).value_or(0);
  }
  frame.set(PERFHOST_REGISTER_PC, frame.word_at(slot).value_or(0));
  frame.set(PERFHOST_REGISTER_SP, slot + 8);
  return Step::caller;
}

// One process, and whether its memory has been of any use.
struct Watched {
  std::mutex mutex;
  std::optional<Process> process;
  std::uint64_t first_sample = 0;
  bool is_readable = false;
  bool is_hopeless = false;
};

class Node {
 public:
  static constexpr bool is_concurrent = true;

  explicit Node(const CodeFile& file) : file_(file) {
    if (file.find_export("v8dbg_SmiTag").length == 0) return;
    try {
      runtime_ = std::make_unique<Runtime>(file.image());
    } catch (const std::runtime_error& error) {
      note(error.what());
    }
  }

  bool knows_file() const { return runtime_ != nullptr; }

  UnwindRule find_rule(const CodePlace& place) {
    if (!place.is_in_file) return {.steps = true};
    const auto* builtin = builtin_at(place);
    if (builtin == nullptr) return {};
    UnwindRule rule{.steps = !builtin->name.empty() || builtin->role == Role::unoptimized ||
                             (builtin->role == Role::handler && !place.is_call),
                    .folds = true};
    if (builtin->role == Role::compiled) return rule;
    const auto shape = shape_at(*builtin, place);
    if (shape.kind == Shape::framed) {
      rule.layout = {PERFHOST_REGISTER_FP, 16, -8, -16, true};
    } else if (shape.kind == Shape::on_stack) {
      rule.layout = {PERFHOST_REGISTER_SP, shape.where + 8, -8};
    } else {
      rule.steps = true;
    }
    return rule;
  }

  Step step(const UnwindFrame& frame) {
    const auto place = frame.place();
    if (!place.is_in_file) return step_generated(frame);
    const auto* builtin = builtin_at(place);
    if (builtin == nullptr) return Step::as_usual;
    const auto shape = builtin->role == Role::compiled ? FrameShape() : shape_at(*builtin, place);
    if (builtin->role == Role::handler) {
      // The interpreter saves its place only before a call.
      frame.scratch()[running_bytecode] = frame.get(r12).value_or(0);
      frame.scratch()[running_offset] = frame.get(r9).value_or(0);
    } else if (builtin->role == Role::unoptimized && shape.kind == Shape::framed) {
      with_process(frame, [&](Process& process, const Memory& memory) {
        process.add_unoptimized(memory, machine_frame(frame), adder(frame));
      });
    } else if (!builtin->name.empty()) {
      with_process(frame, [&](Process&, const Memory&) { add_builtin(frame, *builtin); });
    }
    const bool has_layout = shape.kind == Shape::framed || shape.kind == Shape::on_stack;
    return has_layout ? Step::as_usual : leave(frame, shape);
  }

  void end_process(std::uint64_t process) {
    const std::scoped_lock lock(mutex_);
    processes_.erase(process);
  }

 private:
  void note(std::string_view reason) const {
    file_.note("JavaScript frames are missing for " + std::string(file_.path()) + ": " +
               std::string(reason));
  }

  std::uint64_t address_of(const CodePlace& place) const {
    return runtime_->image.address_of(place.offset).value_or(0);
  }

  const Builtin* builtin_at(const CodePlace& place) const {
    return runtime_->builtins.find(address_of(place));
  }

  FrameShape shape_at(const Builtin& builtin, const CodePlace& place) {
    const std::uint64_t address = address_of(place);
    if (builtin.role == Role::changes_tier) return {Shape::unknown};
    if (place.is_call && builtin.role == Role::unoptimized) return {};
    const std::uint64_t key = 2 * address + (place.is_call ? 1 : 0);
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = shapes_.try_emplace(key);
    if (is_new) {
      entry->second = place.is_call ? runtime_->builtins.shape_after_call(address + 1)
                                    : runtime_->builtins.shape_at(address);
    }
    return entry->second;
  }

  static Process::AddFrame adder(const UnwindFrame& frame) {
    return [&frame](const SourceFrame& added) {
      frame.scratch()[last_builtin] = 0;
      frame.add_frame(added.name, added.path, added.line);
    };
  }

  // One function of the library may be several built-ins that call each other.
  static void add_builtin(const UnwindFrame& frame, const Builtin& builtin) {
    const std::uint64_t hash = std::hash<std::string_view>()(builtin.name);
    if (std::exchange(frame.scratch()[last_builtin], hash) != hash) frame.add_frame(builtin.name);
  }

  Step step_generated(const UnwindFrame& frame) {
    std::optional<FrameShape> shape;
    with_process(frame, [&](Process& process, const Memory& memory) {
      shape = process.add_generated(memory, machine_frame(frame), adder(frame));
    });
    if (!shape) return Step::as_usual;
    frame.fold();
    return leave(frame, *shape);
  }

  std::shared_ptr<Watched> watched(std::uint64_t process) {
    const std::scoped_lock lock(mutex_);
    auto& known = processes_[process];
    if (!known) known = std::make_shared<Watched>();
    return known;
  }

  // Does nothing for a process whose memory tells nothing, so that its native frames stay in view.
  void with_process(const UnwindFrame& frame, const auto& use) {
    const auto state = watched(frame.process());
    const std::scoped_lock lock(state->mutex);
    if (state->is_hopeless) return;
    const Memory memory = [&frame](Address address, std::span<char> buffer) {
      return frame.read_process(address, buffer);
    };
    if (char byte = 0; !state->is_readable)
      state->is_readable = memory(frame.get(PERFHOST_REGISTER_PC).value_or(0), {&byte, 1});
    constexpr std::size_t most_entries = 500'000;
    if (!state->process || state->process->size() > most_entries)
      state->process.emplace(runtime_->layout);
    if (state->is_readable) use(*state->process, memory);
    if (state->process->has_named_any()) return;

    if (state->first_sample == 0) state->first_sample = frame.time();
    constexpr std::uint64_t patience = 1'000'000'000;
    state->is_hopeless = frame.time() > state->first_sample + patience;
    if (state->is_hopeless) {
      note(state->is_readable ? "its memory is not laid out as expected"
                              : "its memory cannot be read, which takes the right to ptrace it");
    }
  }

  CodeFile file_;
  std::unique_ptr<const Runtime> runtime_;
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, FrameShape> shapes_;
  std::unordered_map<std::uint64_t, std::shared_ptr<Watched>> processes_;
};

}  // namespace
}  // namespace perfhost::node

PERFHOST_PLUGIN(perfhost::unwinder<perfhost::node::Node>(
    "node", "The JavaScript functions of Node, with their scripts and lines"))
