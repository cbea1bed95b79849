#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <csignal>
#include <thread>

#include "engine/tracepoints/tracepoint.hpp"
#include "heap_source.hpp"
#include "perf/ring_buffer.hpp"
#include "system/probe_events.hpp"

namespace perfhost::profiling {
namespace {

// Events are enabled in this order, so no call is seen to start but not to return.
enum Step : std::uint8_t { returning, freeing, asking };
constexpr std::array step_names = {"return", "free", "ask"};

constexpr std::size_t bytes_a_buffer = 128 << 20;
constexpr std::size_t bytes_of_all_buffers = 512 << 20;

// Removes a group of probes once it is destroyed. Another process does that, so it happens even if
// this one is killed.
class ProbeRemover {
 public:
  ProbeRemover(const kernel::ProbeEvents& events, const std::string& group) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) kernel::throw_errno("pipe");
    const kernel::FileDescriptor watched(ends[0]);
    lifeline_ = kernel::FileDescriptor(ends[1]);
    pid_ = fork();
    if (pid_ < 0) kernel::throw_errno("cannot start a process");
    if (pid_ != 0) return;
    lifeline_ = {};
    setsid();
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) std::signal(number, SIG_IGN);
    char none = 0;
    while (read(watched.get(), &none, 1) < 0 && errno == EINTR) {
    }
    _exit(remove(events, group) ? 0 : 1);
  }
  ProbeRemover(const ProbeRemover&) = delete;
  ProbeRemover& operator=(const ProbeRemover&) = delete;
  ~ProbeRemover() {
    lifeline_ = {};
    waitpid(pid_, nullptr, 0);
  }

 private:
  // A probe is busy until the counters of a killed recorder have been closed.
  static bool remove(const kernel::ProbeEvents& events, const std::string& group) {
    for (int attempt = 0; attempt < 300; ++attempt) {
      try {
        for (const auto* name : step_names) {
          if (events.has_event(group, name)) events.remove({.group = group, .name = name});
        }
        return true;
      } catch (const std::exception&) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
      }
    }
    return false;
  }

  kernel::FileDescriptor lifeline_;
  int pid_ = -1;
};

std::string fetch(std::string_view name, int argument, int otherwise) {
  constexpr std::array of_x86 = {"%di", "%si", "%dx"};
  if (argument == AllocatorFunction::none) return fmt::format("{}=\\{}:u64", name, otherwise);
  return kernel::Machine::architecture() == "x86_64"
             ? fmt::format("{}={}:u64", name, of_x86.at(static_cast<std::size_t>(argument)))
             : fmt::format("{}=%x{}:u64", name, argument);
}

class Probing final : public HeapSource {
 public:
  Probing(const kernel::Machine& machine, const std::vector<Allocator>& allocators)
      : cpu_count_(machine.online_cpus().size()), events_(machine) {
    events_.require(kernel::ProbeKind::user);
    remover_.emplace(events_, group_);
    for (const auto& [file, functions] : allocators) {
      for (const auto& [offset, function] : functions)
        add_probes(fmt::format("/proc/{}/fd/{}:{:#x}", getpid(), file.get(), offset), function);
    }
  }

  void add_to(frontend::RecordRequest& request) override {
    auto& sampling = request.recording.sampling;
    if (sampling.period) throw UsageError("-c does not apply: probes see every allocation here");
    request.events.put_first(
        {fmt::format("{0}:{1},{0}:{2}/call-graph=no/,{0}:{3}/call-graph=no/", group_,
                     step_names[returning], step_names[freeing], step_names[asking])});
    if (!sampling.buffer_pages) {
      sampling.buffer_pages =
          std::min(bytes_a_buffer, std::bit_floor(bytes_of_all_buffers / cpu_count_)) /
          kernel::page_size();
    }
  }

  void end_recording() override { remover_.reset(); }

  // One function may call another, and only the outermost counts.
  void play(const Sample& sample, Ledger& ledger) override {
    const auto* tracepoint = sample.recording.tracepoint(sample.event);
    if (tracepoint == nullptr) return;
    const auto field = [&](std::string_view name) {
      const auto* found = tracepoint->find(name);
      return found != nullptr ? found->value_in(sample.tail.raw).integer : 0;
    };
    auto& call = calls_[sample.head.tid];
    if (sample.event == returning) {
      if (call.depth == 1) finish(call, field("result"), sample.head, ledger);
      if (call.depth != 0) --call.depth;
      return;
    }
    if (call.depth == 0) ledger.free(sample.head, field("freed"));
    if (sample.event == asking && call.depth++ == 0) {
      call.size = field("size") * field("count");
      call.returns_address = field("returns_address") != 0;
    }
  }

  void play_loss() override {
    calls_.clear();
    has_lost_ = true;
  }

  std::vector<std::string> warnings(const Ledger& /*ledger*/) const override {
    std::vector<std::string> all;
    if (has_lost_) all.emplace_back("calls were lost, so a block that was freed may show as live");
    if (unfollowed_bytes_ != 0) {
      all.push_back(fmt::format(
          "{} bytes from posix_memalign count only as allocated: a probe cannot see their address",
          unfollowed_bytes_));
    }
    return all;
  }

 private:
  struct Call {
    std::uint32_t depth = 0;
    std::uint64_t size = 0;
    bool returns_address = true;
  };

  // The stack is taken at the return, where it starts in the caller.
  void add_probes(const std::string& place, const AllocatorFunction& function) const {
    const auto add = [&](Step step, std::vector<std::string> arguments) {
      events_.add({kernel::ProbeKind::user, step == returning, group_, step_names.at(step), place,
                   std::move(arguments)});
    };
    const auto freed = fetch("freed", function.freed, 0);
    if (function.size == AllocatorFunction::none) return add(freeing, {freed});
    add(asking, {freed, fetch("size", function.size, 0), fetch("count", function.count, 1),
                 fetch("returns_address", AllocatorFunction::none, function.returns_address)});
    add(returning, {"result=$retval:u64"});
  }

  void finish(const Call& call, std::uint64_t result, const kernel::SampleHead& head,
              Ledger& ledger) {
    if (call.size == 0) return;
    if (call.returns_address) {
      result != 0 ? ledger.allocate(head, result, {call.size, call.size})
                  : ledger.undo_last_free(head.tid);
    } else if (static_cast<int>(result) == 0) {
      ledger.allocate(head, 0, {call.size, call.size, head.time});
      unfollowed_bytes_ += call.size;
    }
  }

  std::size_t cpu_count_;
  std::string group_ = fmt::format("perfhost_heap_{}", getpid());
  kernel::ProbeEvents events_;
  std::optional<ProbeRemover> remover_;
  boost::unordered_flat_map<std::int32_t, Call> calls_;  // By tid.
  std::uint64_t unfollowed_bytes_ = 0;
  bool has_lost_ = false;
};

}  // namespace

std::unique_ptr<HeapSource> make_probing(const kernel::Machine& machine,
                                         const std::vector<Allocator>& allocators) try {
  return std::make_unique<Probing>(machine, allocators);
} catch (const std::runtime_error& error) {
  throw Error(fmt::format(
      "--heap needs probes for a running process, and for a program that is static or has a "
      "malloc of its own: {}",
      error.what()));
}

}  // namespace perfhost::profiling
