#include "engine/capture/interpreters/pause_reader.hpp"

#include <map>

#include "engine/capture/interpreters/list_reader.hpp"
#include "engine/capture/sample/chain_maker.hpp"
#include "system/process_memory.hpp"

namespace perfhost::capture {
namespace {

// A system call costs about as much for a page as for a word.
class PageCache {
 public:
  explicit PageCache(int tid) : tid_(tid) {}

  bool read(std::uint64_t address, std::span<char> buffer) {
    while (!buffer.empty()) {
      const auto [entry, is_new] = pages_.try_emplace(address / page);
      auto& bytes = entry->second;
      if (is_new) {
        bytes.resize(page);
        if (!kernel::read_process_memory(tid_, address / page * page, bytes)) bytes.clear();
      }
      if (bytes.empty()) return false;
      const std::size_t count = bytes.copy(buffer.data(), buffer.size(), address % page);
      buffer = buffer.subspan(count);
      address += count;
    }
    return true;
  }

 private:
  static constexpr std::uint64_t page = 4096;

  int tid_;
  std::map<std::uint64_t, std::string> pages_;
};

// It ends where the program's arguments start, or the thread library's own data.
void copy_paused_stack(std::uint64_t end, Pause& pause) {
  constexpr std::uint64_t guess = 64 << 10;
  const std::uint64_t size = end - pause.stack_pointer;
  pause.has_whole_stack = size <= STACK_COPIER_MOST_BYTES;
  pause.stack.resize(pause.has_whole_stack ? size : guess);
  pause.stack.resize(kernel::read_some_process_memory(pause.tid, pause.stack_pointer, pause.stack));
}

}  // namespace

Pause read_still(const StillThread& still, const list_plan* plan, ListedCodes& codes) {
  static const auto& cpu = own_architecture();
  const auto& registers = still.registers;
  Pause pause{.tid = still.thread.tid,
              .instruction = registers.instruction,
              .stack_pointer = registers.stack_pointer};
  for (std::size_t number = 0; number < cpu.from_kernel_number.size(); ++number) {
    const int own = cpu.from_kernel_number[number];
    const bool is_instruction = std::cmp_equal(own, cpu.program_counter);
    const bool is_stack = std::cmp_equal(own, cpu.stack_pointer);
    if (own < 0 || !(still.has_all_registers || is_instruction || is_stack)) continue;
    pause.register_mask |= std::uint64_t{1} << number;
    pause.registers.push_back(is_instruction ? registers.instruction
                              : is_stack     ? registers.stack_pointer
                                             : registers.values.at(number));
  }
  // The only thread of a forked child may be on any thread's stack.
  const bool is_on_first = still.start_stack - pause.stack_pointer < STACK_COPIER_MOST_BYTES;
  copy_paused_stack(is_on_first ? still.start_stack + 8 : registers.thread_pointer, pause);
  if (plan == nullptr) return pause;

  PageCache memory(pause.tid);
  const auto is_new = [&](std::uint64_t id) { return codes.find(id) == nullptr; };
  pause.list = ListReader{*plan, std::bind_front(&PageCache::read, &memory), is_new}.frames(
      registers.thread_pointer);
  codes.take_from(std::array<std::string_view, 1>{pause.list});
  return pause;
}

}  // namespace perfhost::capture
