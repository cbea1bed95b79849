// The costs of entering the kernel and of switching tasks.
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "perf/counter.hpp"
#include "workers.hpp"

namespace perfhost::bench {
namespace {

using kernel::FileDescriptor;

struct Channel {
  explicit Channel(bool is_pipe = true) {
    std::array<int, 2> ends{};
    if ((is_pipe ? pipe(ends.data()) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data())) != 0)
      kernel::throw_errno(is_pipe ? "cannot make a pipe" : "cannot make a pair of sockets");
    reader = FileDescriptor(ends[0]);
    writer = FileDescriptor(ends[1]);
  }

  void send(std::span<const char> message) const { writer.write({message.data(), message.size()}); }
  void receive(std::span<char> message) const {
    if (reader.read(message) != message.size()) throw Error("a message was cut short");
  }

  FileDescriptor reader;
  FileDescriptor writer;
};

Workers::Kind kind_of(bool uses_threads) {
  return uses_threads ? Workers::Kind::threads : Workers::Kind::processes;
}

const char* name_of(bool uses_threads) { return uses_threads ? "threads" : "processes"; }

void report_time(Report& report, double seconds) {
  report.say(fmt::format("     Total time: {:.3f} [sec]\n", seconds),
             fmt::format("{:.3f}\n", seconds));
  report.add_figure("time", seconds, "s");
}

void report_operations(Report& report, double seconds, unsigned count) {
  report_time(report, seconds);
  report.say(fmt::format("\n {:14f} usecs/op\n {:14.0f} ops/sec\n", 1e6 * seconds / count,
                         count / seconds),
             "");
  report.add_figure("latency", 1e6 * seconds / count, "us");
  report.add_figure("rate", count / seconds, "ops/s");
}

class Pipe : public Benchmark {
 public:
  std::string name() const override { return "sched/pipe"; }

  void declare(Options& options) override {
    declare_count(options, "loop,l", trips_, "The number of round trips (default: 1000000)");
    options.flag("threaded,T", uses_threads_, "Use two threads, not two processes");
  }

  void run_round(Report& report) override {
    const Channel out;
    const Channel back;
    Workers workers(kind_of(uses_threads_));
    workers.add([&] {
      std::array<char, 4> ball{};
      for (unsigned trip = 0; trip < trips_; ++trip) {
        out.send(ball);
        back.receive(ball);
      }
    });
    workers.add([&] {
      std::array<char, 4> ball{};
      for (unsigned trip = 0; trip < trips_; ++trip) {
        out.receive(ball);
        back.send(ball);
      }
    });
    const auto start = workers.start();
    workers.join();
    const double seconds = seconds_since(start);
    report.say(fmt::format("# Executed {} pipe operations between two {}\n\n", trips_,
                           name_of(uses_threads_)),
               "");
    report_operations(report, seconds, trips_);
  }

 private:
  unsigned trips_ = 1'000'000;
  bool uses_threads_ = false;
};

// In each group, every sender writes to every receiver.
class Messaging : public Benchmark {
 public:
  std::string name() const override { return "sched/messaging"; }

  void declare(Options& options) override {
    declare_count(options, "group,g", groups_,
                  "Groups of 20 senders and 20 receivers (default: 10)", most_tasks / (2 * side));
    declare_count(options, "nr_loops,l", messages_,
                  "Messages from each sender to each receiver (default: 100)");
    options.flag("pipe,p", uses_pipes_, "Use pipes, not sockets");
    options.flag("thread,t", uses_threads_, "Use threads, not processes");
  }

  void run_round(Report& report) override {
    const kernel::RaisedFileLimit room_for_channels;
    std::vector<std::vector<Channel>> groups(groups_);
    Workers workers(kind_of(uses_threads_));
    for (auto& channels : groups) {
      for (unsigned index = 0; index < side; ++index) channels.emplace_back(uses_pipes_);
      for (const auto& channel : channels) workers.add([&] { receive(channel); });
      for (unsigned index = 0; index < side; ++index) workers.add([&] { send(channels); });
      if (!uses_threads_) channels.clear();  // Or later groups would inherit them.
    }
    const auto start = workers.start();
    workers.join();
    const double seconds = seconds_since(start);
    report.say(fmt::format("# {0} sender and receiver {1} per group\n"
                           "# {2} groups == {3} {1} run\n\n",
                           side, name_of(uses_threads_), groups_, groups_ * 2 * side),
               "");
    report_time(report, seconds);
  }

 private:
  static constexpr unsigned side = 20;
  using Message = std::array<char, 100>;

  void send(const std::vector<Channel>& channels) const {
    const Message message{};
    for (unsigned count = 0; count < messages_; ++count) {
      for (const auto& channel : channels) channel.send(message);
    }
  }

  void receive(const Channel& channel) const {
    Message message{};
    for (auto left = std::uint64_t{side} * messages_; left != 0; --left) channel.receive(message);
  }

  unsigned groups_ = 10;
  unsigned messages_ = 100;
  bool uses_pipes_ = false;
  bool uses_threads_ = false;
};

class BasicSyscall : public Benchmark {
 public:
  std::string name() const override { return "syscall/basic"; }

  void declare(Options& options) override {
    declare_count(options, "loop,l", calls_, "The number of calls (default: 10000000)");
  }

  void run_round(Report& report) override {
    const auto start = Clock::now();
    for (unsigned call = 0; call < calls_; ++call) getppid();
    const double seconds = seconds_since(start);
    report.say(fmt::format("# Executed {} getppid() calls\n", calls_), "");
    report_operations(report, seconds, calls_);
  }

 private:
  unsigned calls_ = 10'000'000;
};

}  // namespace

std::unique_ptr<Benchmark> make_sched_pipe() { return std::make_unique<Pipe>(); }
std::unique_ptr<Benchmark> make_sched_messaging() { return std::make_unique<Messaging>(); }
std::unique_ptr<Benchmark> make_syscall_basic() { return std::make_unique<BasicSyscall>(); }

}  // namespace perfhost::bench
