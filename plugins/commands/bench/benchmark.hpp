// What every benchmark is, and how it gives its results.
#pragma once

#include <chrono>
#include <memory>
#include <perfhost/options.hpp>
#include <perfhost/printer.hpp>

namespace perfhost::bench {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Prints perf's text as it comes, or else a table of the figures at the end.
class Report {
 public:
  Report(const Host& host, std::string benchmark, const std::string& format);

  void say(std::string_view in_default_format, std::string_view in_simple_format) const;
  void say(std::string_view text) const { say(text, text); }
  void add_figure(std::string measure, double value, std::string unit);
  void finish();

 private:
  struct Figure {
    std::string measure;
    double value;
    std::string unit;
  };

  std::string benchmark_;
  bool is_simple_;
  std::optional<Printer> printer_;
  std::vector<Figure> figures_;
};

class Benchmark {
 public:
  Benchmark() = default;
  Benchmark(const Benchmark&) = delete;
  Benchmark& operator=(const Benchmark&) = delete;
  virtual ~Benchmark() = default;

  virtual std::string name() const = 0;  // Such as "sched/pipe".
  virtual void declare(Options& options) = 0;

  virtual unsigned usual_rounds() const { return 1; }
  virtual void begin(Report& /*report*/) {}
  virtual void run_round(Report& report) = 0;
  virtual void end(Report& /*report*/) {}
};

constexpr unsigned most_tasks = 1 << 16;

// An option for a number from 1 to `most`.
void declare_count(Options& options, std::string_view names, unsigned& count, std::string help,
                   unsigned most = INT32_MAX);

// Throws if the machine has less. A benchmark should not wake the OOM killer.
void require_memory(double bytes);

std::unique_ptr<Benchmark> make_sched_pipe();
std::unique_ptr<Benchmark> make_sched_messaging();
std::unique_ptr<Benchmark> make_syscall_basic();
std::unique_ptr<Benchmark> make_mem_memcpy();
std::unique_ptr<Benchmark> make_mem_memset();
std::unique_ptr<Benchmark> make_futex_hash();
std::unique_ptr<Benchmark> make_futex_wake();
std::unique_ptr<Benchmark> make_futex_requeue();
std::unique_ptr<Benchmark> make_numa_mem();

}  // namespace perfhost::bench
