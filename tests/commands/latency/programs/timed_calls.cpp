// timed-calls SCENE. For each call that returns, it prints the duration as seen from inside and
// from outside. The true one lies between them, however busy the machine is.
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <cinttypes>
#include <csetjmp>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "timed.hpp"

namespace {

volatile long sink;

[[gnu::always_inline]] inline void timed(auto call, long argument) {
  const std::uint64_t start = now();
  const std::uint64_t inside = call(argument);
  std::printf("%" PRIu64 " %" PRIu64 "\n", inside, now() - start);
}

[[gnu::always_inline]] inline void spin(std::uint64_t microseconds) {
  const std::uint64_t end = now(CLOCK_THREAD_CPUTIME_ID) + 1000 * microseconds;
  while (now(CLOCK_THREAD_CPUTIME_ID) < end) {
    for (int turn = 0; turn < 50'000; ++turn) sink = turn;
  }
}

}  // namespace

namespace shop {

[[gnu::noinline]] std::uint64_t serve(long microseconds) { return nap(microseconds); }

}  // namespace shop

extern "C" {

[[gnu::noinline]] std::uint64_t descend(long depth) {  // NOLINT(misc-no-recursion)
  const std::uint64_t start = now();
  if (depth > 1) timed(descend, depth - 1);
  nap(10);
  return now() - start;
}

[[gnu::noinline]] std::uint64_t may_throw(long turn) {
  if (turn % 2 != 0) throw std::runtime_error("odd");
  return nap(300);
}

std::jmp_buf landing;
[[gnu::noinline]] std::uint64_t may_jump(long turn) {
  if (turn % 2 != 0) std::longjmp(landing, 1);  // NOLINT(cert-err52-cpp)
  return nap(300);
}

[[gnu::noinline]] std::uint64_t hands_on(long turn) { return may_throw(turn + 2); }
[[gnu::noinline]] std::uint64_t hands_to_library(long length) { return in_library(length + 1); }
std::uint64_t (*volatile chosen)(long) = may_throw;
[[gnu::used, gnu::retain]] std::uint64_t hands_to_pointer(long turn) { return chosen(turn); }

// Its loop starts at its first instruction.
[[gnu::naked, gnu::noinline]] std::uint64_t loops_to_entry(long /*turns*/) {
  asm("1: dec %rdi; jnz 1b; xor %eax, %eax; ret");
}

ucontext_t scheduler, fibers[2];  // NOLINT(modernize-avoid-c-arrays)
[[gnu::noinline]] std::uint64_t yields(long fiber) {
  const std::uint64_t start = now();
  nap(500);
  swapcontext(&fibers[fiber], &scheduler);
  return now() - start;
}

[[gnu::noinline]] void slow_work() { spin(20'000); }
[[gnu::noinline]] void slow_wait() { sink = static_cast<long>(nap(400'000)); }
[[gnu::noinline]] void between_requests() { spin(5000); }
[[gnu::noinline]] std::uint64_t request(long is_slow) {
  const std::uint64_t start = now();
  if (is_slow != 0) {
    slow_work();
    slow_wait();
  }
  return now() - start;
}

[[gnu::noinline]] long tiny(long value) {
  sink = value;
  return value;
}
[[gnu::noinline]] void serial_phase() { spin(100'000); }
[[gnu::noinline]] void parallel_phase() { spin(100'001); }

}  // extern "C"

namespace {

void in_threads(int count, auto work) {
  std::vector<std::jthread> threads(static_cast<std::size_t>(count));
  for (auto& thread : threads) thread = std::jthread(work);
}

void serve_many() {
  for (long turn = 0; turn < 100; ++turn)
    timed(shop::serve, turn % 20 == 0 ? 20'000 : 1000 + 20 * turn);
}

// From one place, so that all calls have one stack pointer and one return address.
void catch_each(std::uint64_t (*even)(long), std::uint64_t (*odd)(long)) {
  for (volatile long turns = 0; turns < 20;) {
    const long turn = turns;
    turns = turn + 1;
    try {
      timed(turn % 2 == 0 ? even : odd, turn);
    } catch (const std::runtime_error&) {
      nap(2000);
    }
  }
}

void jump_often() {
  static long turn;
  for (; turn < 20; ++turn) {
    setjmp(landing) == 0 ? timed(may_jump, turn) : void(nap(2000));  // NOLINT(cert-err52-cpp)
  }
}

void switch_fibers() {
  std::vector<char> stacks(2 << 16);
  for (long fiber = 0; fiber < 2; ++fiber) {
    getcontext(&fibers[fiber]);
    fibers[fiber].uc_stack = {stacks.data() + (fiber << 16), 0, 1 << 16};
    fibers[fiber].uc_link = &scheduler;
    makecontext(
        &fibers[fiber], fiber == 0 ? +[] { timed(yields, 0); } : +[] { timed(yields, 1); }, 0);
  }
  for (const int fiber : {0, 1, 0, 1}) swapcontext(&scheduler, &fibers[fiber]);
}

void serve_in_two_processes() {
  const bool is_parent = fork() != 0;
  timed(shop::serve, 1000);
  if (is_parent) wait(nullptr);
}

void make_requests() {
  for (long turn = 0; turn < 12; ++turn) {
    timed(request, turn % 4 == 0 ? 1 : 0);
    between_requests();
  }
}

void flood() {
  for (long turn = 0; turn < 30'000; ++turn) {
    timed([](long value) { return static_cast<std::uint64_t>(tiny(value) - value); }, turn);
  }
}

void serve_until_told() {
  while (access("stop", F_OK) != 0) shop::serve(1000);
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)()> scenes = {
      {"threads", [] { in_threads(4, serve_many); }},
      {"processes", serve_in_two_processes},
      {"recursion", [] { timed(descend, 300); }},
      {"exceptions", [] { catch_each(may_throw, may_throw); }},
      {"longjmp", jump_often},
      {"tail", [] { catch_each(hands_on, hands_on); }},
      {"tail-and-direct", [] { catch_each(may_throw, hands_on); }},
      {"tail-to-library", [] { timed(hands_to_library, 1000); }},
      {"library", [] { timed(in_library, 1000); }},
      {"loop", [] { timed(loops_to_entry, 50); }},
      {"fibers", switch_fibers},
      {"requests", make_requests},
      {"flood", flood},
      {"server", serve_until_told},
      {"phases", [] {
         serial_phase();
         in_threads(4, parallel_phase);
       }}};
  scenes.at(count > 1 ? arguments[1] : "")();
}
