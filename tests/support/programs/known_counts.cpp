// Causes an exact number of events: `known-counts faults|writes|calls N [faults|... N]...`.
// `thread` makes the later ones happen in a new thread, and `wait` reads a line first.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>
#include <thread>

volatile long watched;

namespace {

void fault(long count) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t size = page * static_cast<std::size_t>(count + 1);
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, size, MADV_NOHUGEPAGE);
  for (std::size_t offset = page; offset < size; offset += page)
    static_cast<volatile char*>(memory)[offset] = 1;
}

void perform(char** words) {
  for (; *words != nullptr; ++words) {
    const std::string_view word = *words;
    if (word == "thread") return std::thread(perform, words + 1).join();
    if (word == "wait") {
      if (write(STDOUT_FILENO, "\n", 1) != 1) return;
      for (char letter = 0; letter != '\n' && read(STDIN_FILENO, &letter, 1) == 1;) {
      }
      continue;
    }
    const long count = std::strtol(*++words, nullptr, 10);
    if (word == "faults") fault(count);
    for (long index = 0; word == "writes" && index < count; ++index) watched = index;
    for (long index = 0; word == "calls" && index < count; ++index) syscall(SYS_getpgid, index % 2);
  }
}

}  // namespace

int main(int /*argc*/, char** argv) { perform(argv + 1); }
