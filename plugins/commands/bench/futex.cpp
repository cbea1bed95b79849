// The kernel's side of futexes: finding them, and waking or moving their waiters.
#include <fmt/format.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <numeric>

#include "os/file_descriptor.hpp"
#include "workers.hpp"

namespace perfhost::bench {
namespace {

using Futex = std::uint32_t;

struct Mean {
  explicit Mean(const std::vector<double>& values) {
    const auto count = static_cast<double>(values.size());
    value = std::reduce(values.begin(), values.end()) / count;
    double squares = 0;
    for (const double each : values) squares += (each - value) * (each - value);
    if (count > 1 && value != 0) error = 100 * std::sqrt(squares / (count - 1) / count) / value;
  }

  double value;
  double error = 0;  // The standard error, in percent.
};

class FutexBenchmark : public Benchmark {
 public:
  void declare(Options& options) override {
    declare_count(options, "threads,t", threads, "The number of threads (default: one a CPU)",
                  most_tasks);
    options.flag("shared,S", is_shared_, "Use shared futexes, not private ones");
    options.flag("silent,s", is_silent, "Show only the average");
    options.flag("mlockall,m", locks_memory_, "Lock all memory");
  }

  void begin(Report& report) override {
    if (locks_memory_ && mlockall(MCL_CURRENT | MCL_FUTURE) != 0)
      kernel::throw_errno("cannot lock the memory");
    report.say(fmt::format("Run summary [PID {}]: {}.\n\n", getpid(),
                           summary(is_shared_ ? "shared" : "private")));
  }

 protected:
  virtual std::string summary(std::string_view sharing) const = 0;

  // `count` stands where other operations have a timeout. Any futex is expected to hold 0.
  long call(Futex& futex, int operation, unsigned value, unsigned long count = 0,
            Futex* other = nullptr) const {
    return syscall(SYS_futex, &futex, is_shared_ ? operation : operation | FUTEX_PRIVATE_FLAG,
                   value, count, other, 0);
  }

  // The threads take the CPUs in turn.
  void add_threads(Workers& workers, const std::function<void(unsigned index)>& work) const {
    for (unsigned index = 0; index < threads; ++index) {
      workers.add([work, index] { work(index); },
                  [this, index] { bind_to_cpus({&cpus_[index % cpus_.size()], 1}); });
    }
  }

 private:
  std::vector<int> cpus_ = allowed_cpus();
  bool is_shared_ = false;
  bool locks_memory_ = false;

 protected:
  unsigned threads = static_cast<unsigned>(cpus_.size());
  bool is_silent = false;
};

// A wait for a value that the futex does not hold finds its bucket, and then fails at once.
class Hash : public FutexBenchmark {
 public:
  std::string name() const override { return "futex/hash"; }

  void declare(Options& options) override {
    FutexBenchmark::declare(options);
    declare_count(options, "futexes,f", futexes_, "Futexes for each thread (default: 1024)");
    declare_count(options, "runtime,r", seconds_, "Seconds to run (default: 10)");
  }

  void run_round(Report& report) override {
    require_memory(static_cast<double>(sizeof(Futex)) * futexes_ * threads);
    std::vector tables(threads, std::vector<Futex>(futexes_));
    std::vector<double> rates(threads);
    std::atomic<bool> is_over = false;
    Workers workers(Workers::Kind::threads);
    add_threads(workers, [&](unsigned index) { rates[index] = look_up(tables[index], is_over); });
    const auto start = workers.start();
    std::this_thread::sleep_for(std::chrono::seconds(seconds_));
    is_over = true;
    workers.join();
    const double seconds = seconds_since(start);

    for (unsigned index = 0; index < threads; ++index) {
      rates[index] /= seconds;
      if (is_silent) continue;
      report.say(fmt::format("[thread {:2}] futexes: {} ... {} [ {:.0f} ops/sec ]\n", index,
                             fmt::ptr(&tables[index].front()), fmt::ptr(&tables[index].back()),
                             rates[index]));
    }
    const Mean mean(rates);
    report.say(fmt::format("{}Averaged {:.0f} operations/sec (+- {:.2f}%), total secs = {}\n",
                           is_silent ? "" : "\n", mean.value, mean.error, seconds_));
    report.add_figure("thread_rate", mean.value, "ops/s");
    report.add_figure("error", mean.error, "%");
  }

 private:
  std::string summary(std::string_view sharing) const override {
    return fmt::format("{} threads, each operating on {} [{}] futexes for {} secs", threads,
                       futexes_, sharing, seconds_);
  }

  // Returns how often.
  double look_up(std::vector<Futex>& table, const std::atomic<bool>& is_over) const {
    std::uint64_t count = 0;
    for (; !is_over; count += table.size()) {
      for (auto& futex : table) {
        if (call(futex, FUTEX_WAIT, 1) != 0 && errno != EAGAIN) kernel::throw_errno("FUTEX_WAIT");
      }
    }
    return static_cast<double>(count);
  }

  unsigned futexes_ = 1024;
  unsigned seconds_ = 10;
};

// Times how long it takes to get all the waiters off a futex.
class Release : public FutexBenchmark {
 public:
  explicit Release(std::string_view verb) : verb_(verb) {}

  unsigned usual_rounds() const override { return 10; }

  void run_round(Report& report) override {
    Workers workers(Workers::Kind::threads);
    add_threads(workers, [this](unsigned /*index*/) { wait(); });
    workers.start();
    // No call tells that a thread has blocked. One that is late is released late, and that counts.
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    long released = 0;
    do_or_exit([&] {
      const auto start = Clock::now();
      while (released < threads) {
        const long count = release_some();
        if (count < 0) kernel::throw_errno("futex");
        released += count;
      }
      milliseconds_.push_back(1000 * seconds_since(start));
      finish_waking();
    });
    workers.join();
    if (is_silent) return;
    report.say(fmt::format("[Run {}]: {} {} of {} threads in {:.4f} ms\n", milliseconds_.size(),
                           verb_, released, threads, milliseconds_.back()));
  }

  void end(Report& report) override {
    const Mean mean(milliseconds_);
    report.say(fmt::format("{0} {1} of {1} threads in {2:.4f} ms (+-{3:.2f}%)\n", verb_, threads,
                           mean.value, mean.error));
    report.add_figure("time", mean.value, "ms");
    report.add_figure("error", mean.error, "%");
  }

 protected:
  virtual void wait() { block(FUTEX_WAIT); }
  virtual long release_some() = 0;
  virtual void finish_waking() {}

  void block(int operation, Futex* other = nullptr) {
    while (call(futex, operation, 0, 0, other) != 0) {
      if (errno != EINTR) kernel::throw_errno("cannot wait on a futex");
    }
  }

  Futex futex = 0;
  unsigned batch = 1;

 private:
  std::string_view verb_;
  std::vector<double> milliseconds_;
};

class Wake : public Release {
 public:
  Wake() : Release("Wokeup") {}

  std::string name() const override { return "futex/wake"; }

  void declare(Options& options) override {
    FutexBenchmark::declare(options);
    declare_count(options, "nwakes,w", batch, "Threads to wake in one call (default: 1)");
  }

 private:
  std::string summary(std::string_view sharing) const override {
    return fmt::format("blocking on {} threads (at [{}] futex {}), waking up {} at a time", threads,
                       sharing, fmt::ptr(&futex), batch);
  }

  long release_some() override { return call(futex, FUTEX_WAKE, batch); }
};

class Requeue : public Release {
 public:
  Requeue() : Release("Requeued") {}

  std::string name() const override { return "futex/requeue"; }

  void declare(Options& options) override {
    FutexBenchmark::declare(options);
    declare_count(options, "nrequeue,q", batch, "Threads to move in one call (default: 1)");
    options.flag("broadcast,B", moves_all_, "Move them all in one call");
    options.flag("pi,p", inherits_priority_, "Move them to a lock with priority inheritance");
  }

 private:
  unsigned at_once() const { return moves_all_ ? threads : std::min(batch, threads); }

  std::string summary(std::string_view sharing) const override {
    return fmt::format("Requeuing {} threads (from [{}] {} to {}{}), {} at a time", threads,
                       sharing, fmt::ptr(&futex), inherits_priority_ ? "PI " : "",
                       fmt::ptr(&target_), at_once());
  }

  void wait() override {
    if (!inherits_priority_) return block(FUTEX_WAIT);
    block(FUTEX_WAIT_REQUEUE_PI, &target_);
    if (call(target_, FUTEX_UNLOCK_PI, 0) != 0) kernel::throw_errno("FUTEX_UNLOCK_PI");
  }

  long release_some() override {
    return inherits_priority_ ? call(futex, FUTEX_CMP_REQUEUE_PI, 1, at_once(), &target_)
                              : call(futex, FUTEX_CMP_REQUEUE, 0, at_once(), &target_);
  }

  void finish_waking() override {
    if (inherits_priority_) return;  // The holders of a lock wake each other.
    // One that was stopped and continued is back on the first futex.
    for (long woken = 0; woken < threads;)
      woken += call(target_, FUTEX_WAKE, threads) + call(futex, FUTEX_WAKE, threads);
  }

  Futex target_ = 0;
  bool moves_all_ = false;
  bool inherits_priority_ = false;
};

}  // namespace

std::unique_ptr<Benchmark> make_futex_hash() { return std::make_unique<Hash>(); }
std::unique_ptr<Benchmark> make_futex_wake() { return std::make_unique<Wake>(); }
std::unique_ptr<Benchmark> make_futex_requeue() { return std::make_unique<Requeue>(); }

}  // namespace perfhost::bench
