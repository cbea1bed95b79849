#include "os/interruptions.hpp"

#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace perfhost::kernel {
namespace {

// A handler can reach nothing but globals, and can take no lock.
std::array<std::atomic<const FolderEntry*>, 1024> temporaries;
std::atomic<bool> is_ending;
std::mutex changing_temporaries;
int temporary_count = 0;

void remove_temporaries_and_end(int number) {
  is_ending = true;
  for (const auto& slot : temporaries) {
    if (const auto* entry = slot.load()) unlinkat(entry->folder().get(), entry->name(), 0);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

// A signal that is ignored or handled does not end the process, so destructors will run.
void exchange_handlers(void (*from)(int), void (*to)(int)) {
  for (const int number : interruptions) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == from)
      std::signal(number, to);
  }
}

void exchange_temporary(const FolderEntry* from, const FolderEntry* to) {
  const auto slot =
      std::ranges::find_if(temporaries, [&](const auto& each) { return each.load() == from; });
  if (slot != temporaries.end()) *slot = to;
}

std::string random_name() {
  std::uint64_t number = 0;
  if (getrandom(&number, sizeof(number), 0) < 0) throw_errno("getrandom");
  return ".perfhost-" + std::to_string(number);
}

}  // namespace

HeldInterruptions::HeldInterruptions() {
  sigset_t held;
  sigemptyset(&held);
  for (const int number : interruptions) sigaddset(&held, number);
  pthread_sigmask(SIG_BLOCK, &held, &previous_mask_);
}

void HeldInterruptions::release() const { pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr); }

TemporaryName::TemporaryName(const FolderEntry& neighbour)
    : entry_(neighbour.beside(random_name())) {
  const std::scoped_lock lock(changing_temporaries);
  if (temporary_count++ == 0) exchange_handlers(SIG_DFL, remove_temporaries_and_end);
  exchange_temporary(nullptr, &entry_);
}

TemporaryName::~TemporaryName() {
  const int cause = errno;
  unlinkat(entry_.folder().get(), entry_.name(), 0);
  const std::scoped_lock lock(changing_temporaries);
  exchange_temporary(&entry_, nullptr);
  while (is_ending) pause();  // The handler, on another thread, may be reading the entry.
  if (--temporary_count == 0) exchange_handlers(remove_temporaries_and_end, SIG_DFL);
  errno = cause;
}

}  // namespace perfhost::kernel
