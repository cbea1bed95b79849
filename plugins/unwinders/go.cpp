// Steps through Go code by the frame sizes in its table of functions, and from one of a thread's
// stacks to another as the runtime does.
#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <perfhost/unwinder.hpp>

#include "support/go_runtime.h"
#include "support/go_table.hpp"

namespace perfhost {
namespace {

enum class Role : std::uint8_t {
  ordinary,
  start,        // Of a goroutine or a thread. `mcall` leaves its goroutine for good.
  injected,     // A signal's handler has made it look as if called.
  more_stack,   // It works on the thread's stack for a function that has yet to make its frame.
  c_call,       // It calls C on the thread's stack.
  leaves_stack  // Any other that may run on a stack other than its frame's.
};

Role role_of(const GoFunction& function) {
  auto name = function.name;
  if (!name.starts_with("runtime."))
    return function.writes_sp ? Role::leaves_stack : Role::ordinary;
  name.remove_prefix(8);
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) != 0;
  };
  if (is_any({"goexit", "mstart", "rt0_go", "mcall"})) return Role::start;
  if (is_any({"asyncPreempt", "sigpanic"})) return Role::injected;
  if (name == "morestack") return Role::more_stack;
  if (name == "asmcgocall") return Role::c_call;
  return function.writes_sp || is_any({"systemstack", "cgocallback", "nanotime1", "walltime1"})
             ? Role::leaves_stack
             : Role::ordinary;
}

class Go {
 public:
  static constexpr bool is_concurrent = true;

  explicit Go(const CodeFile& file) : table_(GoTable::find(file.image())) {
    if (table_) std::memcpy(&machine_, &file.image()[offsetof(Elf64_Ehdr, e_machine)], 2);
  }

  bool knows_file() const {
    return machine_ == EM_X86_64 || machine_ == EM_386 || machine_ == EM_AARCH64;
  }

  UnwindRule find_rule(const CodePlace& place) const {
    const auto code = code_at(place);
    // The host knows a signal's trampoline by its instructions.
    if (!code || code->function.name.starts_with("runtime.sigreturn")) return {};
    const Role role = role_of(code->function);
    if (role == Role::start) return {.is_outermost = true};
    return {.layout = layout_of(*code), .steps = role != Role::ordinary};
  }

  Step step(const UnwindFrame& frame) const {
    const auto code = code_at(frame.place());
    if (!code) return Step::lost;
    const Role role = role_of(code->function);
    if (role == Role::injected) return resume_interrupted(frame, *code);
    if (role == Role::more_stack) return resume_growing(frame);
    return return_to_goroutine(frame, *code, role);
  }

 private:
  struct Code {
    GoFunction function;
    std::uint64_t address;
    std::int32_t frame_size;
    bool is_call;
  };

  std::optional<Code> code_at(const CodePlace& place) const {
    const auto address =
        table_ && place.is_in_file ? table_->address_of(place.offset) : std::nullopt;
    const auto function = table_ && address ? table_->function_at(*address) : std::nullopt;
    if (!table_ || !address || !function) return std::nullopt;
    const auto size = table_->sp_delta(*function, *address);
    if (!size || *size < 0) return std::nullopt;
    return Code{*function, *address, *size, place.is_call};
  }

  std::optional<Code> caller_at(const UnwindFrame& frame, std::uint64_t return_address) const {
    return code_at({true, true, return_address - 1 - frame.file_start()});
  }

  bool is_arm() const { return machine_ == EM_AARCH64; }

  // Whether the frame is being made or taken down, so that its frame pointer is not yet, or no
  // longer, its own.
  bool is_in_transit(const Code& code) const {
    const auto has_full_size = [&](std::uint64_t address) {
      return table_ &&
             table_->sp_delta(code.function, address).value_or(code.frame_size) == code.frame_size;
    };
    constexpr std::uint64_t longest_setup = 9;
    return code.address - code.function.entry < longest_setup ||
           !has_full_size(code.address - (is_arm() ? 5 : 6)) || !has_full_size(code.address + 4);
  }

  UnwindRule::Layout layout_of(const Code& code) const {
    const std::int32_t size = code.frame_size;
    if (machine_ == EM_386) return {.base_offset = size + 4, .return_offset = -4};
    UnwindRule::Layout layout{.base_offset = is_arm() ? size : size + 8,
                              .return_offset = is_arm() ? -size : -8};
    if (size != 0) {
      layout.frame_pointer_offset = layout.return_offset - 8;
      layout.keeps_frame_pointer = code.is_call || !is_in_transit(code);
    }
    return layout;
  }

  // Steps out of a frame whose stack pointer is that.
  Step leave(const UnwindFrame& frame, const Code& code, std::uint64_t sp) const {
    const auto layout = layout_of(code);
    const auto at = [](std::uint64_t base, std::int64_t offset) {
      return base + static_cast<std::uint64_t>(offset);
    };
    const std::uint64_t above = at(sp, layout.base_offset);
    const auto address = layout.return_offset != 0 ? frame.word_at(at(above, layout.return_offset))
                                                   : frame.get(PERFHOST_REGISTER_LR);
    if (!address) return Step::other_stack;
    if (const auto saved = frame.word_at(at(above, layout.frame_pointer_offset));
        saved && code.frame_size != 0)
      frame.set(PERFHOST_REGISTER_FP, *saved);
    frame.set(PERFHOST_REGISTER_SP, above);
    frame.set(PERFHOST_REGISTER_PC, *address);
    return Step::caller;
  }

  Step resume_interrupted(const UnwindFrame& frame, const Code& code) const {
    if (leave(frame, code, frame.get(PERFHOST_REGISTER_SP).value_or(0)) != Step::caller)
      return Step::as_usual;
    if (is_arm()) {
      // The handler has pushed the link register.
      const std::uint64_t sp = frame.get(PERFHOST_REGISTER_SP).value_or(0);
      frame.set(PERFHOST_REGISTER_LR, frame.word_at(sp).value_or(0));
      frame.set(PERFHOST_REGISTER_SP, sp + 16);
    }
    return Step::interrupted;
  }

  // The `g` that the thread works for, or 0 if it has none. Nothing if the sample lacks the
  // structs, as it does without BPF, and while the thread is on that goroutine's stack.
  std::optional<std::uint64_t> goroutine_of(const UnwindFrame& frame) const {
    const auto g = frame.get(is_arm() ? 28 : 14);
    const auto m = g && machine_ != EM_386 ? frame.word_at(*g + GO_G_M) : std::nullopt;
    const auto g0 = m ? frame.word_at(*m + GO_M_G0) : std::nullopt;
    if (!m || !g0) return std::nullopt;
    for (std::uint64_t offset = GO_M_FIRST_CURG; offset <= GO_M_LAST_CURG; offset += 8) {
      const auto other = frame.word_at(*m + offset);
      if (other && other != g0 && frame.word_at(*other + GO_G_M) == m) return other;
    }
    return 0;
  }

  Step resume_growing(const UnwindFrame& frame) const {
    const auto g = goroutine_of(frame);
    if (!g)
      return !frame.place().is_call && has_go_caller(frame) ? Step::as_usual : Step::other_stack;
    const auto field = [&](std::uint64_t offset) { return frame.word_at(*g + offset).value_or(0); };
    // The goroutine may have been preempted instead, and the thread has gone on to another.
    const auto caller = caller_at(frame, field(GO_G_SAVED_PC));
    if (!caller || caller->frame_size != 0 || role_of(caller->function) != Role::ordinary)
      return Step::outermost;
    frame.set(PERFHOST_REGISTER_SP, field(GO_G_SAVED_SP));
    frame.set(PERFHOST_REGISTER_PC, field(GO_G_SAVED_PC));
    const std::uint64_t link = field(GO_G_SAVED_LR);
    frame.set(PERFHOST_REGISTER_LR, link != 0 ? link : field(GO_G_SAVED_LR + 8));
    return Step::caller;
  }

  // Of a function without a frame.
  bool has_go_caller(const UnwindFrame& frame) const {
    const auto address = is_arm() ? frame.get(PERFHOST_REGISTER_LR)
                                  : frame.word_at(frame.get(PERFHOST_REGISTER_SP).value_or(0));
    const auto caller = caller_at(frame, address.value_or(0));
    if (!caller || role_of(caller->function) == Role::start) return false;
    // The thread's own stack has old return addresses, but none that goes with the frame pointer.
    const std::uint64_t sp = frame.get(PERFHOST_REGISTER_SP).value_or(0);
    return machine_ != EM_X86_64 || caller->frame_size == 0 ||
           frame.get(PERFHOST_REGISTER_FP) == sp + static_cast<std::uint64_t>(caller->frame_size);
  }

  Step return_to_goroutine(const UnwindFrame& frame, const Code& code, Role role) const {
    const std::uint64_t pointer = frame.get(PERFHOST_REGISTER_FP).value_or(0);
    const auto size = static_cast<std::uint64_t>(code.frame_size);
    if (!code.is_call && (size != 0 ? is_in_transit(code) : has_go_caller(frame)))
      return Step::as_usual;
    if (machine_ == EM_386) return Step::other_stack;
    // On arm64, some releases give the frame pointer of the thread's stack to what runs there.
    const std::uint64_t own_sp = is_arm() ? pointer + 8 : pointer + 8 - size;
    const bool has_saved_itself =
        role == Role::c_call || code.function.name.ends_with("systemstack");
    if (size != 0 && !(is_arm() && has_saved_itself))
      return leave(frame, code, own_sp) == Step::caller ? Step::caller : Step::frame_pointer;

    if (const auto sp = saved_stack_pointer(frame, role); has_saved_itself && sp)
      return leave(frame, code, *sp);
    if (pointer == 0 || !has_saved_itself) return Step::other_stack;
    // Before Go 1.21 these keep no frame, so the frame pointer is their caller's.
    if (size == 0) frame.add_frame("[caller not sampled]");
    return Step::frame_pointer;
  }

  std::optional<std::uint64_t> saved_stack_pointer(const UnwindFrame& frame, Role role) const {
    if (role == Role::c_call && !is_arm()) {
      // C may have called back, and then the goroutine has left off elsewhere since. So the call
      // notes the goroutine and its depth, or else that it was made on the thread's stack.
      const std::uint64_t sp = frame.get(PERFHOST_REGISTER_SP).value_or(0);
      const auto g = frame.word_at(sp + 48);
      const auto depth = frame.word_at(sp + 40);
      if (g == 0 && frame.place().is_call) return depth;
      const auto end = g ? frame.word_at(*g + GO_G_HIGH) : std::nullopt;
      if (end && depth) return *end - *depth;
    }
    const auto g = goroutine_of(frame);
    return g && *g != 0 ? frame.word_at(*g + GO_G_SAVED_SP) : std::nullopt;
  }

  std::optional<GoTable> table_;
  std::uint16_t machine_ = EM_NONE;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::unwinder<perfhost::Go>(
    "go", "Go's own frame sizes, and the ways in which it changes stacks"))
