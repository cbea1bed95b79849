#include "engine/unwind/callees.hpp"

#include <algorithm>

#include "engine/unwind/function_exit.hpp"

namespace perfhost::unwind {
namespace {

// Of the C and C++ libraries, whose code is in other files.
bool never_returns(std::string_view name) {
  static constexpr auto names = std::to_array<std::string_view>({"abort",
                                                                 "exit",
                                                                 "_exit",
                                                                 "_Exit",
                                                                 "quick_exit",
                                                                 "pthread_exit",
                                                                 "thrd_exit",
                                                                 "err",
                                                                 "errx",
                                                                 "verr",
                                                                 "verrx",
                                                                 "longjmp",
                                                                 "_longjmp",
                                                                 "siglongjmp",
                                                                 "__longjmp_chk",
                                                                 "__assert",
                                                                 "__assert_fail",
                                                                 "__assert_perror_fail",
                                                                 "__chk_fail",
                                                                 "__fortify_fail",
                                                                 "__libc_fatal",
                                                                 "__libc_start_main",
                                                                 "__stack_chk_fail",
                                                                 "__pthread_unwind_next",
                                                                 "_Unwind_Resume",
                                                                 "__cxa_bad_cast",
                                                                 "__cxa_bad_typeid",
                                                                 "__cxa_call_terminate",
                                                                 "__cxa_call_unexpected",
                                                                 "__cxa_rethrow",
                                                                 "_ZSt9terminatev"});
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  return std::ranges::count(names, name) != 0 || name.starts_with("__cxa_throw") ||
         (name.starts_with("_Z") &&
          (has("__throw_") || has("__glibcxx_assert_fail") || has("rethrow_exception")));
}

}  // namespace

void Callees::guide(FlowSearch& search) {
  if (search.instruction().flow != Flow::call) return;
  if (const auto popped = return_of(search.destination())) {
    search.set_popped_by_callee(*popped);
  } else {
    search.end_path();
  }
}

const CodeImage::Slot* Callees::slot_of(const SymbolicValue& destination) {
  if (destination.kind != SymbolicValue::Kind::loaded || destination.base != zero_register)
    return nullptr;
  if (!slots_)
    std::ranges::sort(slots_.emplace(code_.image.slots()), {}, &CodeImage::Slot::address);
  const auto address = static_cast<std::uint64_t>(destination.inner);
  const auto found = std::ranges::lower_bound(*slots_, address, {}, &CodeImage::Slot::address);
  return found != slots_->end() && found->address == address ? &*found : nullptr;
}

Callees::Return Callees::return_of(const SymbolicValue& destination) {
  const auto* slot = slot_of(destination);
  if (slot != nullptr && never_returns(slot->name)) return std::nullopt;
  const bool is_direct = destination.kind == SymbolicValue::Kind::number;
  const std::uint64_t start = slot != nullptr ? slot->function : is_direct ? destination.offset : 0;
  if (code_.image.code_at(start).empty()) return 0;
  const auto [known, is_new] = by_start_.try_emplace(start);
  if (is_new) known->second = read_function(start);
  return known->second;
}

// Its own calls are taken to return. If one does not, the path runs on into other code, and no
// return there finds the stack as this function did.
Callees::Return Callees::read_function(std::uint64_t start) {
  constexpr std::size_t most_instructions = 2000;
  const FunctionExit at_start(code_.architecture);
  bool may_return = false;
  bool has_run_on = false;
  FlowSearch search(code_, start, most_instructions);
  while (search.next()) {
    if (!search.leaves()) continue;
    const auto& instruction = search.instruction();
    const FunctionExit exit(code_.architecture, search.path().state, instruction);
    const auto error = exit.frame_address.above(at_start.frame_address);
    // A 32-bit callee that returns a structure pops its address.
    const bool is_level = code_.architecture.word_size == 4
                              ? error == 0 || error == -4 || error == -8
                              : error.value_or(0) == 0;
    if (instruction.flow == Flow::ret) {
      if (is_level && (error == 0 || !search.path().has_passed_padding)) return instruction.popped;
      has_run_on = true;
    } else if (const auto* slot = slot_of(search.destination()); slot == nullptr) {
      may_return |=
          error == 0 || (instruction.flow == Flow::jump && !search.path().has_passed_padding &&
                         !search.path().is_misaligned);
    } else if (is_level && !never_returns(slot->name)) {
      if (slot->function == 0) return 0;
      search.go_on_at(slot->function);
    }
  }
  return may_return || (search.is_cut_short() && !has_run_on) ? Return(0) : std::nullopt;
}

}  // namespace perfhost::unwind
