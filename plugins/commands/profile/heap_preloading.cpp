#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <list>
#include <set>

#include "heap_source.hpp"
#include "preload/protocol.h"

namespace perfhost::profiling {
namespace {

std::string find_library(bool with_operators) {
  Dl_info plugin{};
  dladdr(reinterpret_cast<const void*>(&find_library), &plugin);
  const auto path = std::filesystem::canonical(plugin.dli_fname).parent_path().parent_path() /
                    fmt::format("{}{}.so", preloaded_library_stem, with_operators ? "-new" : "");
  if (!std::filesystem::exists(path)) throw Error("--heap needs " + path.string());
  if (path.string().find_first_of(" :") != std::string::npos)
    throw Error("LD_PRELOAD cannot name " + path.string() + ", which has a blank or a colon");
  return path;
}

// Sets a variable of the environment for as long as it lives. Nothing unsets it.
class Variable {
 public:
  Variable(const char* name, const std::optional<std::string>& value) : name_(name) {
    if (const char* earlier = std::getenv(name)) earlier_ = earlier;
    set(value);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { set(earlier_); }

 private:
  void set(const std::optional<std::string>& value) const {
    value ? setenv(name_, value->c_str(), 1) : unsetenv(name_);
  }

  const char* name_;
  std::optional<std::string> earlier_;
};

class Channel final : public capture::Throttle {
 public:
  Channel() : file_(memfd_create("perfhost-heap", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
    if (!file_ || ftruncate(file_.get(), sizeof(heap_channel)) != 0 ||
        fcntl(file_.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0)
      kernel::throw_errno("cannot make memory to share with the command");
    void* memory =
        mmap(nullptr, sizeof(heap_channel), PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
    if (memory == MAP_FAILED) kernel::throw_errno("cannot map memory to share with the command");
    shared_ = static_cast<heap_channel*>(memory);
    shared_->magic = HEAP_CHANNEL_MAGIC;
  }
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() override {
    stop();
    munmap(shared_, sizeof(heap_channel));
  }

  std::string path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.get()); }

  // The recorder is woken when a buffer is half full, at the latest.
  void start(std::size_t buffer_bytes, std::uint32_t copy_bytes) override {
    std::atomic_ref(shared_->copy_bytes) = copy_bytes;
    std::atomic_ref(shared_->room) = buffer_bytes / 4 * 3;
  }
  void begin_drain() override {
    for (std::size_t lane = 0; lane < marks_.size(); ++lane)
      marks_[lane] = std::atomic_ref(shared_->written[lane]);
  }
  void end_drain() override {
    for (std::size_t lane = 0; lane < marks_.size(); ++lane)
      std::atomic_ref(shared_->drained[lane]).store(marks_[lane], std::memory_order_relaxed);
  }
  void stop() { std::atomic_ref(shared_->room) = 0; }

  std::uint64_t freed_at(std::uint64_t number) const {
    if (number == 0 || number >= HEAP_CHANNEL_BLOCKS) return Ledger::never;
    const std::uint64_t time = std::atomic_ref(shared_->freed_at[number]);
    return time != 0 ? time : Ledger::never;
  }

 private:
  kernel::FileDescriptor file_;
  heap_channel* shared_ = nullptr;
  std::array<std::uint64_t, HEAP_CHANNEL_LANES> marks_{};
};

class Preloading final : public HeapSource {
 public:
  explicit Preloading(bool with_operators) : library_(find_library(with_operators)) {}

  void add_to(frontend::RecordRequest& request) override {
    auto& sampling = request.recording.sampling;
    const auto interval = std::exchange(sampling.period, 1);
    if (interval == 0) throw UsageError("-c cannot be 0");
    request.events.put_first({fmt::format("mem:{:#x}/8:w:u", HEAP_BELL_ADDRESS)});
    sampling.content.interrupt_registers = HEAP_BELL_REGISTERS;
    request.recording.throttle = channel_;

    // First, so that the allocator of any other comes next.
    const char* others = std::getenv("LD_PRELOAD");
    variables_.emplace_back("LD_PRELOAD",
                            library_ + (others != nullptr ? ":" + std::string(others) : ""));
    variables_.emplace_back(HEAP_CHANNEL_VARIABLE, channel_->path());
    variables_.emplace_back(HEAP_INTERVAL_VARIABLE,
                            interval ? std::optional(std::to_string(*interval)) : std::nullopt);
  }

  void end_recording() override {
    channel_->stop();
    variables_.clear();
  }

  void play(const Sample& sample, Ledger& ledger) override {
    const auto& words = sample.tail.interrupt_registers.values;
    if (words.size() != 4) return;
    const heap_message message{words[0], words[1], words[2], words[3]};
    switch (message.kind_and_number % (1U << HEAP_KIND_BITS)) {
      case HEAP_STARTED_BUT_NEW:
        misses_new_ = true;
        [[fallthrough]];
      case HEAP_STARTED:
        return ledger.see(sample.head);
      case HEAP_ALLOCATED:
        return ledger.allocate(sample.head, message.address,
                               {message.size, message.weight,
                                channel_->freed_at(message.kind_and_number >> HEAP_KIND_BITS)});
      case HEAP_FREED:
        return ledger.free(sample.head, message.address);
      case HEAP_KEPT:
        return ledger.undo_last_free(sample.head.tid);
      default:
        return;
    }
  }

  std::vector<std::string> warnings(const Ledger& ledger) const override {
    std::set<std::string> unseen;
    for (const auto& program : ledger.programs()) {
      if (!program.name.empty() && !program.is_seen) unseen.insert(program.name);
    }
    std::vector<std::string> all;
    if (!unseen.empty()) {
      all.push_back(fmt::format(
          "the heap of {} is missing. Such a program is static, has a malloc of its own, or did "
          "not get LD_PRELOAD: profile it directly, or with -p",
          fmt::join(unseen, ", ")));
    }
    if (misses_new_)
      all.emplace_back(
          "operator new may be missing, since an allocator has its own: name that library in "
          "LD_PRELOAD, or profile its program directly");
    return all;
  }

 private:
  std::string library_;
  std::shared_ptr<Channel> channel_ = std::make_shared<Channel>();
  std::list<Variable> variables_;
  bool misses_new_ = false;
};

}  // namespace

std::unique_ptr<HeapSource> make_preloading(bool with_operators) {
  return std::make_unique<Preloading>(with_operators);
}

}  // namespace perfhost::profiling
