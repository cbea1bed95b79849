#include "budget.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <ctime>
#include <memory>
#include <utility>

namespace perfhost::demanglers {
namespace {

constexpr std::size_t longest_output = 16 << 10;
constexpr std::size_t most_memory = 4 << 20;
constexpr long most_nanoseconds = 50'000'000;  // Of CPU time. A sound name takes microseconds.

// What the work allocates comes from here, so a jump leaks nothing and leaves no lock held.
class Budget {
 public:
  Budget();
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget() {
    if (has_timer_) timer_delete(timer_);
  }

  std::optional<std::string> run(const std::function<bool()>& work);
  [[noreturn]] void give_up() { siglongjmp(exit_, 1); }

  void write(const char* text, std::size_t size) {
    if (size > output_.size() - written_) give_up();
    std::memcpy(output_.data() + written_, text, size);
    written_ += size;
  }

  // Each block follows its size.
  void* reallocate(void* old, std::size_t size) {
    constexpr std::size_t unit = sizeof(std::size_t);
    if (size > most_memory || size / unit + 2 > memory_.size() - used_) give_up();
    std::size_t* block = memory_.data() + used_ + 1;
    block[-1] = size;
    used_ += size / unit + 2;
    if (old != nullptr) std::memcpy(block, old, std::min(size, static_cast<std::size_t*>(old)[-1]));
    return block;
  }

 private:
  void stop();
  void set_timer(long nanoseconds) const {
    const itimerspec once{.it_value = {.tv_nsec = nanoseconds}};
    if (has_timer_) timer_settime(timer_, 0, &once, nullptr);
  }

  sigjmp_buf exit_;
  timer_t timer_{};
  bool has_timer_ = false;
  std::size_t written_ = 0;
  std::size_t used_ = 0;
  std::array<char, longest_output> output_;
  std::array<std::size_t, most_memory / sizeof(std::size_t)> memory_;
};

thread_local Budget* volatile running = nullptr;

Budget::Budget() {  // NOLINT(*-member-init): pages that are never touched cost nothing.
  struct sigaction action{};
  action.sa_handler = [](int) {
    if (running != nullptr) running->give_up();
  };
  action.sa_flags = SA_NODEFER | SA_RESTART;
  sigevent event{.sigev_signo = SIGRTMAX - 1, .sigev_notify = SIGEV_THREAD_ID};
  event._sigev_un._tid = gettid();
  // The engine's threads start with it blocked.
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, event.sigev_signo);
  pthread_sigmask(SIG_UNBLOCK, &own, nullptr);

  has_timer_ = sigaction(event.sigev_signo, &action, nullptr) == 0 &&
               timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
}

void Budget::stop() {
  running = nullptr;
  set_timer(0);
}

std::optional<std::string> Budget::run(const std::function<bool()>& work) {
  written_ = used_ = 0;
  if (sigsetjmp(exit_, 0) != 0) {
    stop();
    return std::nullopt;
  }
  running = this;
  set_timer(most_nanoseconds);
  const bool is_known = work();
  stop();
  return std::string(output_.data(), is_known ? written_ : 0);
}

}  // namespace

void write_output(const char* text, std::size_t size, void* /*unused*/) {
  running->write(text, size);
}

std::optional<std::string> within_budget(const std::function<bool()>& work) {
  thread_local const auto budget = std::make_unique<Budget>();
  return budget->run(work);
}

// The linker sends libiberty's calls here.
// NOLINTBEGIN(*-reserved-identifier, *-identifier-naming)
extern "C" {
void* __real_realloc(void* old, std::size_t size);
void __real_free(void* block);

void* __wrap_realloc(void* old, std::size_t size) {
  return running != nullptr ? running->reallocate(old, size) : __real_realloc(old, size);
}
void* __wrap_malloc(std::size_t size) { return __wrap_realloc(nullptr, size); }
void __wrap_free(void* block) {
  if (running == nullptr) __real_free(block);
}
}
// NOLINTEND(*-reserved-identifier, *-identifier-naming)

}  // namespace perfhost::demanglers
