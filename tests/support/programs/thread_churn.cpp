// `thread-churn N` starts N threads and then more, without end, some of which stay. After a line on
// standard input, each that stayed writes `watched` once, and their number is printed. The main
// thread exits at once.
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

volatile long watched;

namespace {

std::atomic<bool> is_released;

void stay() {
  is_released.wait(false);
  watched = 1;
}

void run(long idle_count) {
  std::vector<std::thread> threads;
  threads.reserve(static_cast<std::size_t>(idle_count));
  for (long index = 0; index < idle_count; ++index) threads.emplace_back(stay);
  std::atomic<bool> has_line = false;
  std::thread churn([&] {
    while (!has_line) {
      std::thread([] {}).join();
      if (threads.size() < 3000) threads.emplace_back(stay);
      usleep(5000);
    }
  });
  std::puts("");
  std::fflush(stdout);
  std::getchar();
  has_line = true;
  churn.join();
  is_released = true;
  is_released.notify_all();
  for (auto& thread : threads) thread.join();
  std::printf("%zu\n", threads.size());
  std::exit(0);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  std::thread(run, std::strtol(argv[1], nullptr, 10)).detach();
  pthread_exit(nullptr);
}
