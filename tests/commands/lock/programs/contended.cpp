// Waits for locks of each kind, and prints "NAME COUNT TOTAL LONGEST LATE" for each, in
// nanoseconds. LATE is the time in which the waiters could run but had no CPU.
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <fstream>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

struct Account {
  long balance[3];
  std::mutex guard;
};

pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
Account account = {{1}, {}};
std::shared_mutex index_lock;
std::mutex queue_lock;

namespace {

struct Truth {
  long count = 0;
  long total = 0;
  long longest = 0;
  long late = 0;

  void print(const std::string& name) const {
    std::printf("%s %ld %ld %ld %ld\n", name.c_str(), count, total, longest, late);
  }
};

long time_without_cpu() {
  long running = 0;
  long late = 0;
  std::ifstream("/proc/thread-self/schedstat") >> running >> late;
  return late;
}

void measure(Truth& truth, const auto& take, const auto& give) {
  const long late = time_without_cpu();
  const auto start = std::chrono::steady_clock::now();
  take();
  const long waited = (std::chrono::steady_clock::now() - start).count();
  give();
  truth = {truth.count + 1, truth.total + waited, std::max(truth.longest, waited),
           truth.late + time_without_cpu() - late};
}

// The holder's time starts once the waiter is in the kernel, however slow the machine is.
void await_sleep(const std::atomic<pid_t>& tid) {
  for (std::string place; place.find("futex") == std::string::npos;) {
    std::this_thread::sleep_for(200us);
    std::ifstream("/proc/" + std::to_string(tid) + "/wchan") >> place;
  }
}

std::thread start_sleeper(auto wait) {
  std::atomic<pid_t> tid = 0;
  std::thread waiter([&tid, wait] {
    time_without_cpu();  // Its first use may wait for a lock of the C library.
    tid = gettid();
    wait();
  });
  await_sleep(tid);
  return waiter;
}

// Each round makes one wait.
Truth contend(int rounds, std::chrono::milliseconds hold, auto take, auto give, auto wait) {
  Truth truth;
  for (int round = 0; round < rounds; ++round) {
    take();
    auto waiter = start_sleeper([&] { wait(truth); });
    std::this_thread::sleep_for(hold * (round + 1));
    give();
    waiter.join();
  }
  return truth;
}

}  // namespace

extern "C" {

void take_ledger() { pthread_mutex_lock(&ledger_lock); }
void read_ledger(Truth& truth) {
  measure(truth, take_ledger, [] { pthread_mutex_unlock(&ledger_lock); });
}
void close_ledger() { pthread_mutex_unlock(&ledger_lock); }

void take_member(std::mutex& mutex) { mutex.lock(); }
void give_member(std::mutex& mutex) { mutex.unlock(); }
void give_slowly(std::mutex& mutex) {
  std::this_thread::sleep_for(200ms);
  mutex.unlock();
}
}

namespace {

void wait_for(std::mutex& mutex, Truth& truth) {
  measure(truth, [&] { take_member(mutex); }, [&] { give_member(mutex); });
}

Truth contend_for(std::mutex& mutex, int rounds, std::chrono::milliseconds hold) {
  return contend(
      rounds, hold, [&] { mutex.lock(); }, [&] { give_member(mutex); },
      [&](Truth& truth) { wait_for(mutex, truth); });
}

// Beside a pool of threads that have nothing to do, and wait for longer than any other.
void mutexes() {
  std::condition_variable work;
  std::mutex work_lock;
  bool is_over = false;
  std::vector<std::thread> pool(4);
  for (auto& idle : pool) {
    idle = start_sleeper([&] {
      std::unique_lock lock(work_lock);
      work.wait(lock, [&] { return is_over; });
    });
  }
  contend(4, 40ms, take_ledger, close_ledger, read_ledger).print("ledger_lock");
  contend_for(account.guard, 3, 30ms).print("account+0x18");
  const auto on_heap = std::make_unique<std::mutex>();
  std::string address(32, '\0');
  address.resize(std::snprintf(address.data(), address.size(), "%p", (void*)on_heap.get()));
  contend_for(*on_heap, 2, 20ms).print(address);
  work_lock.lock();
  is_over = true;
  work_lock.unlock();
  work.notify_all();
  for (auto& idle : pool) idle.join();
}

// A reader waits for a writer, and a writer for a reader and for a writer.
void rwlock() {
  const auto write = [] { index_lock.lock(); };
  const auto end_write = [] { index_lock.unlock(); };
  const auto read = [] { index_lock.lock_shared(); };
  const auto end_read = [] { index_lock.unlock_shared(); };
  Truth all;
  const auto as_writer = [&](Truth&) { measure(all, write, end_write); };
  contend(1, 50ms, write, end_write, [&](Truth&) { measure(all, read, end_read); });
  contend(1, 50ms, read, end_read, as_writer);
  contend(1, 50ms, write, end_write, as_writer);
  all.print("index_lock");
}

// One slow holder keeps four quick ones waiting, and wakes only the first.
void queue() {
  std::vector<Truth> truths(4);
  std::vector<std::thread> waiters;
  waiters.reserve(truths.size());
  queue_lock.lock();
  for (auto& truth : truths) waiters.push_back(start_sleeper([&] { wait_for(queue_lock, truth); }));
  give_slowly(queue_lock);
  for (auto& waiter : waiters) waiter.join();
}

void between_processes() {
  struct Shared {
    pthread_mutex_t mutex;
    Truth truth;
  };
  auto* shared = static_cast<Shared*>(
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutex_init(&shared->mutex, &attributes);
  const auto take = [&] { pthread_mutex_lock(&shared->mutex); };
  const auto give = [&] { pthread_mutex_unlock(&shared->mutex); };
  take();
  const pid_t child = fork();
  if (child == 0) {
    measure(shared->truth, take, give);
    _exit(0);
  }
  await_sleep(child);
  std::this_thread::sleep_for(100ms);
  give();
  waitpid(child, nullptr, 0);
  shared->truth.print("shared");
}

}  // namespace

// With a second argument, it makes that file and starts once the file is gone.
int main(int count, char** arguments) {
  if (count > 2) {
    std::ofstream(arguments[2]).close();
    while (access(arguments[2], F_OK) == 0) std::this_thread::sleep_for(5ms);
  }
  const std::string scene = count > 1 ? arguments[1] : "mutexes";
  if (scene == "mutexes") mutexes();
  if (scene == "rwlock") rwlock();
  if (scene == "queue") queue();
  if (scene == "shared") between_processes();
}
