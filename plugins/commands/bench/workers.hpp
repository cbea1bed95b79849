// Threads or processes that start their work at the same moment.
#pragma once

#include <functional>
#include <span>
#include <thread>
#include <vector>

#include "benchmark.hpp"

namespace perfhost::bench {

// Anonymous memory. With MAP_SHARED, processes that are forked later see the same bytes.
class Pages {
 public:
  Pages(std::size_t size, int sharing);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  void* data() const { return data_; }

 private:
  void* data_;
  std::size_t size_;
};

// For work that others wait for, and would for ever: an error is printed, and ends the process.
void do_or_exit(const std::function<void()>& work);

// Its members run under do_or_exit().
class Workers {
 public:
  enum class Kind : bool { processes, threads };
  using Task = std::function<void()>;

  explicit Workers(Kind kind);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();  // Sends home those that have not started, and kills processes that have.

  // The member prepares at once, and works after start().
  void add(const Task& work, const Task& prepare = {});

  void wait_until_prepared();
  Clock::time_point start();
  void join();

 private:
  struct Gate;

  Gate& gate() const;
  void serve(const Task& work, const Task& prepare) const;
  void reap(int options);

  Kind kind_;
  Pages gate_page_;
  std::vector<std::thread> threads_;
  std::vector<int> processes_;
};

// The CPUs that this thread may run on.
std::vector<int> allowed_cpus();
void bind_to_cpus(std::span<const int> cpus);

}  // namespace perfhost::bench
