#include "perf_workloads.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <perfhost/options.hpp>
#include <thread>

#include "os/file_descriptor.hpp"

namespace {

volatile std::sig_atomic_t is_time_up = 0;

// A loop that asked for the time would spend its samples on that.
void allow_seconds(unsigned seconds) {
  for (const int number : {SIGALRM, SIGINT}) std::signal(number, [](int) { is_time_up = 1; });
  is_time_up = seconds == 0 ? 1 : 0;
  alarm(seconds);
}

}  // namespace

extern "C" {

void noploop(unsigned seconds) {
  allow_seconds(seconds);
  while (is_time_up == 0) asm volatile("");
}

void test_loop() {
  while (is_time_up == 0) asm volatile("");
}

void thloop(unsigned seconds) {
  allow_seconds(seconds);
  const std::jthread second(test_loop);
  test_loop();
}

void leaf() {
  while (is_time_up == 0) asm volatile("");
}

void parent() { leaf(); }

void leafloop(unsigned seconds) {
  allow_seconds(seconds);
  parent();
}

// In a child, so that a recording must follow a fork.
void sqrtloop(unsigned seconds) {
  const int child = fork();
  if (child < 0) perfhost::kernel::throw_errno("cannot start a process");
  if (child != 0) {
    waitpid(child, nullptr, 0);
    return;
  }
  allow_seconds(seconds);
  for (volatile double number = 2; is_time_up == 0;) number = std::sqrt(number) + 1;
  _exit(0);
}

void brstack_bar() {}
void brstack_foo() { brstack_bar(); }

// Has a conditional branch, direct calls and an indirect one.
void brstack_bench(unsigned round) {
  void (*const volatile indirect)() = brstack_foo;
  if (round % 2 == 0) brstack_foo();
  brstack_bar();
  indirect();
}

void brstack(unsigned rounds) {
  for (unsigned round = 0; round < rounds; ++round) brstack_bench(round);
}

struct alignas(64) CacheLine {
  volatile char first;
  std::array<char, 0x37> unused;
  volatile char at_0x38;
};

CacheLine buf1 = {1, {}, 1};  // Not zero, so that it is in the file.

void datasym(unsigned seconds) {
  allow_seconds(seconds);
  while (is_time_up == 0) {
    buf1.first = static_cast<char>(buf1.at_0x38 + 1);
    buf1.at_0x38 = buf1.first;
  }
}

// Calls whose argument is an enum of the kernel's. They fail, and so change nothing.
void landlock(unsigned /*amount*/) {
  constexpr long add_rule = 445;  // On every architecture.
  constexpr long no_ruleset = 11;
  constexpr long wrong_flags = 45;
  const std::array<std::uint64_t, 2> rule{};
  for (const long type : {1, 2}) syscall(add_rule, no_ruleset, type, rule.data(), wrong_flags);
}
}

namespace perfhost::self_test {

void PerfWorkload::run_with(const std::vector<std::string>& arguments) const {
  const std::size_t most = usual_amount ? 1 : 0;
  if (arguments.size() > most)
    throw UsageError("'" + arguments[most] + "' is an argument too many for " + std::string(name));
  run(arguments.empty() ? usual_amount.value_or(0) : parse_number<unsigned>(arguments.front()));
}

std::span<const PerfWorkload> perf_workloads() {
  static constexpr auto all = std::to_array<PerfWorkload>({
      {"noploop", noploop, 1},
      {"thloop", thloop, 1},
      {"leafloop", leafloop, 1},
      {"sqrtloop", sqrtloop, 1},
      {"brstack", brstack, 1'000'000},
      {"datasym", datasym, 1},
      {"landlock", landlock, std::nullopt},
  });
  return all;
}

}  // namespace perfhost::self_test
