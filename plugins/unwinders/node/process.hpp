#pragma once

#include "unwinders/node/code.hpp"

namespace perfhost::node {

// A machine's frame, as the sample has it. The words are those below the frame pointer, and are 0
// where the stack or its copy does not reach.
struct MachineFrame {
  Moment moment;
  Address address = 0;  // A byte of its instruction.
  bool is_call = false;
  Tagged marker = 0;  // The type of the frame, or a JavaScript function's context.
  FrameSlots slots = {};
  Tagged saved_offset = 0;           // In its bytecode, at its latest call.
  std::uint64_t running_offset = 0;  // The same from a register, if it was interrupted.
};

struct SourceFrame {
  std::string_view name;
  std::string_view path = {};
  std::uint32_t line = 0;
};

// Names the frames of one process.
class Process {
 public:
  // Innermost first.
  using AddFrame = std::function<void(const SourceFrame&)>;

  explicit Process(const Layout& layout) : layout_(layout) {}

  // For a frame of the interpreter, or of baseline code that has jumped to a built-in.
  void add_unoptimized(const Memory& memory, const MachineFrame& frame, const AddFrame& add);
  // For code in no file. It has no answer, and adds nothing, if the code is not V8's.
  std::optional<FrameShape> add_generated(const Memory& memory, const MachineFrame& frame,
                                          const AddFrame& add);

  bool has_named_any() const { return has_named_any_; }
  std::size_t size() const { return functions_.size() + code_.size(); }

 private:
  void add_function(const Function* function, Position position, const AddFrame& add);
  void add_interpreted(Heap& heap, const MachineFrame& frame, const AddFrame& add);
  void add_baseline(Heap& heap, const MachineFrame& frame, const Code& code, const AddFrame& add);
  void add_optimized(Heap& heap, const MachineFrame& frame, const Code& code, const AddFrame& add);
  bool is_doubtful(Heap& heap, const MachineFrame& frame, const Code& code);
  std::optional<FrameShape> add_without_code(Heap& heap, const MachineFrame& frame,
                                             const AddFrame& add);

  const Layout& layout_;
  KnownMaps maps_;
  Functions functions_;
  CodeCache code_{functions_};
  bool has_named_any_ = false;
};

}  // namespace perfhost::node
