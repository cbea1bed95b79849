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

Pause read_paused(TargetThread thread, const kernel::ThreadRegisters& registers,
                  const Interpreter& program, ListedCodes& codes) {
  Pause pause{.tid = thread.tid,
              .instruction = registers.instruction,
              .stack_pointer = registers.stack_pointer};
  static const std::uint64_t mask = own_architecture().registers_to_sample;
  for (std::size_t number = 0; number < registers.values.size(); ++number) {
    if ((mask >> number & 1U) != 0) pause.registers.push_back(registers.values.at(number));
  }
  // The only thread of a forked child may be on any thread's stack.
  const bool is_on_first = program.key.start_stack - pause.stack_pointer < STACK_COPIER_MOST_BYTES;
  copy_paused_stack(is_on_first ? program.key.start_stack + 8 : registers.thread_pointer, pause);

  PageCache memory(thread.tid);
  pause.list = ListReader{
      program.plan, std::bind_front(&PageCache::read, &memory), [&](std::uint64_t id) {
        return codes.find(id) == nullptr;
      }}.frames(registers.thread_pointer);
  codes.take_from(std::array<std::string_view, 1>{pause.list});
  return pause;
}

}  // namespace perfhost::capture
