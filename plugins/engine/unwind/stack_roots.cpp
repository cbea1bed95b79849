#include "engine/unwind/stack_roots.hpp"

#include <algorithm>

#include "engine/unwind/function_exit.hpp"

namespace perfhost::unwind {
namespace {

// The new thread calls its function and exits. The child of a fork returns, and gives nothing here.
std::vector<std::uint64_t> code_of_new_thread(const MachineCode& code, std::uint64_t start) {
  constexpr std::size_t most_instructions = 48;
  std::vector<std::uint64_t> addresses;
  bool has_called = false;
  FlowSearch search(code, start, most_instructions);
  while (search.next()) {
    const auto flow = search.instruction().flow;
    if (flow == Flow::ret) return {};
    addresses.push_back(search.path().address);
    if (has_called && (flow == Flow::system_call || flow == Flow::call)) {
      search.end_path();
      // A sample inside `exit` has the address after it.
      const std::uint64_t after = search.path().address + search.instruction().length;
      if (const auto next = code.at(after).flow; next == Flow::trap || next == Flow::padding)
        addresses.push_back(after);
    }
    has_called |= flow == Flow::call;
  }
  return has_called && !search.is_cut_short() ? addresses : std::vector<std::uint64_t>();
}

// Both threads run on from the system call, until a test of its result parts them.
CloneSide side_after(const MachineCode& code, std::uint64_t returns_to, std::uint64_t address) {
  constexpr int most_shared = 8;
  std::uint64_t at = returns_to;
  for (int count = 0; count < most_shared; ++count) {
    const auto instruction = code.at(at);
    if (instruction.flow != Flow::next && instruction.flow != Flow::branch) break;
    at += instruction.length;
    if (instruction.condition == Condition::other) continue;
    const auto child = code_of_new_thread(
        code, instruction.condition == Condition::equal ? instruction.target : at);
    if (!child.empty() && address < at) return CloneSide::both;
    return std::ranges::count(child, address) != 0 ? CloneSide::child : CloneSide::parent;
  }
  return CloneSide::parent;
}

// On ARM, glibc leaves the next context in x19, and jumps with it to setcontext or else to exit.
bool passes_on_context(const MachineCode& code, std::uint64_t address) {
  address = code.past_padding(address);
  return code.architecture.machine == EM_AARCH64 &&
         code.image.number_at(address, 4) == 0xaa1303e0 &&
         code.at(address + 4).flow == Flow::branch && code.at(address + 8).flow == Flow::jump;
}

}  // namespace

std::vector<std::uint64_t> entry_code(const MachineCode& code, Callees& callees) {
  constexpr std::size_t most_instructions = 256;
  std::vector<std::uint64_t> addresses;
  if (code.image.entry() == 0) return addresses;
  for (FlowSearch search(code, code.image.entry(), most_instructions); search.next();) {
    const auto& instruction = search.instruction();
    const auto& path = search.path();
    // Some linkers give a library the start of its code as the entry point.
    if (instruction.flow == Flow::ret && path.doubtful_edge == 0) return {};
    addresses.push_back(path.address);
    if (instruction.flow != Flow::call && instruction.flow != Flow::system_call) continue;
    const std::uint64_t after = path.address + instruction.length;
    if (instruction.target == after || code.at(after).flow == Flow::padding) {
      search.end_path();
    } else {
      callees.guide(search);
    }
  }
  std::ranges::sort(addresses);
  return addresses;
}

CloneSide clone_side(const MachineCode& code, std::uint64_t address) {
  constexpr std::size_t reach = 96;
  const auto& set = code.instruction_set;
  const auto before = code.image.code_before(address, reach);
  for (auto at = before.find(set.system_call); at != std::string_view::npos;
       at = before.find(set.system_call, at + 1)) {
    const std::uint64_t call = address - before.size() + at;
    const auto setup = code.image.code_before(call, reach);
    const auto sets = [&](std::string_view bytes) {
      return setup.find(bytes) != std::string_view::npos;
    };
    if (std::ranges::none_of(set.clone_numbers, sets)) continue;
    const auto side = side_after(code, call + set.system_call.size(), address);
    if (side != CloneSide::parent) return side;
  }
  return CloneSide::parent;
}

// It is a few instructions that never return, and that call without a function's prologue.
bool ends_fiber(const MachineCode& code, Callees& callees, std::uint64_t address) {
  if (passes_on_context(code, address)) return true;
  constexpr std::size_t most_instructions = 32;
  const auto& architecture = code.architecture;
  const FunctionExit at_start(architecture);
  bool has_called = false;
  FlowSearch search(code, address, most_instructions);
  while (search.next()) {
    if (search.leaves()) return false;
    if (search.instruction().flow != Flow::call) continue;
    const auto& state = search.path().state;
    const bool has_prologue =
        architecture.link_register != 0
            ? !state.slots().empty()
            : at_start.frame_address.above(state.stack_pointer()).value_or(1) % stack_alignment ==
                  0;
    if (has_prologue) return false;
    has_called = true;
    callees.guide(search);
  }
  return has_called && !search.is_cut_short();
}

// The code that makes a fiber takes the trampoline's address, and the function is in a register.
bool starts_fiber(const MachineCode& code, Callees& callees, References& references,
                  std::uint64_t call) {
  constexpr std::uint64_t longest_trampoline = 32;
  if (!code.at(call).target_register) return false;
  for (const auto& each : references.up_to(call)) {
    if (call - each.target > longest_trampoline) break;
    if (each.kind != Reference::Kind::pointer || each.source == 0 || !references.is_real(each))
      continue;
    std::uint64_t at = each.target;
    while (at < call && code.at(at).flow == Flow::next) at += code.at(at).length;
    return at == call && ends_fiber(code, callees, each.target);
  }
  return false;
}

}  // namespace perfhost::unwind
