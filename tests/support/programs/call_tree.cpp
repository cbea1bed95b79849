// A program whose profile is known exactly. Each unit of work is one page fault, so sampling every
// fault gives these counts:
//
//   main -> tree::left  -> tree::touch                    300
//   main -> tree::right -> tree::relay (inlined) -> touch 100
//   main -> tree::right -> tree::poke (inlined)            50
//
// Other modes, chosen by the first argument, are described where they are defined.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>
#include <thread>

#define KEEP_FRAME() asm volatile("")  // After a call, this stops it from becoming a jump.

namespace tree {

constexpr std::size_t page = 64 << 10;  // At least one page on any machine.
volatile char* next_page;

[[gnu::always_inline]] inline void poke(int pages) {
  for (int done = 0; done < pages; ++done, next_page += page) *next_page = 1;  // LINE: poke
}

[[gnu::noinline]] void touch(int pages) {
  volatile int frame_user = pages;  // A leaf with no locals gets no frame pointer.
  for (; frame_user > 0; frame_user = frame_user - 1, next_page += page) *next_page = 1;
}

[[gnu::always_inline]] inline void relay(int pages) {
  touch(pages);  // LINE: relay
  KEEP_FRAME();
}

[[gnu::noinline]] void left() {
  touch(300);
  KEEP_FRAME();
}

[[gnu::noinline]] void right() {
  relay(100);  // LINE: right
  poke(50);
}

[[gnu::noinline]] void on_signal(int /*number*/) {
  touch(20);
  KEEP_FRAME();
}

[[gnu::noinline]] void in_thread() {
  touch(40);
  KEEP_FRAME();
}

[[gnu::noinline]] void in_child() {
  touch(60);
  KEEP_FRAME();
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

[[gnu::noinline]] void spin(double seconds) {
  for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;) {
    for (volatile int turn = 0; turn < 200'000;) turn = turn + 1;
  }
}

[[gnu::noinline]] void three_quarters() {
  spin(0.45);
  KEEP_FRAME();
}

[[gnu::noinline]] void one_quarter() {
  spin(0.15);
  KEEP_FRAME();
}

// Spends its time in the vdso.
[[gnu::noinline]] void read_clock() {
  timespec now{};
  for (const double end = cpu_seconds() + 0.4; cpu_seconds() < end;) {
    for (int turn = 0; turn < 20'000; ++turn) clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  }
}

// Two busy threads for others to attach to. It prints the second one's id when both are running.
void serve() {
  std::thread second([] {
    std::printf("%d\n", gettid());
    std::fflush(stdout);
    spin(20);
  });
  spin(20);
  second.join();
}

}  // namespace tree

int main(int argc, char** argv) {
  void* pages = mmap(nullptr, 1000 * tree::page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, 1000 * tree::page, MADV_NOHUGEPAGE);
  tree::next_page = static_cast<char*>(pages);
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode == "time") {
    tree::three_quarters();
    tree::one_quarter();
  } else if (mode == "signal") {
    std::signal(SIGUSR1, tree::on_signal);
    std::raise(SIGUSR1);
  } else if (mode == "family") {
    std::thread(tree::in_thread).join();
    if (fork() == 0) tree::in_child();
    wait(nullptr);
  } else if (mode == "clock") {
    tree::read_clock();
  } else if (mode == "serve") {
    tree::serve();
  } else {
    tree::left();
    tree::right();
  }
  KEEP_FRAME();
}
