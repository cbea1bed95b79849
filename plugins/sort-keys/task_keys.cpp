// Keys on who was running, and where.
#include <fmt/format.h>

#include <perfhost/sort_key.hpp>

namespace {

std::string_view thread_name(const perfhost::Thread& thread) { return thread.name; }
std::int32_t thread_id(const perfhost::Thread& thread) { return thread.tid; }

// perf's "pid" is the thread, shown with the last name that it had.
class PidKey {
 public:
  explicit PidKey(const perfhost::Profile& profile) : profile_(profile) {}

  std::uint64_t value(const perfhost::Thread& thread) {
    latest_threads_[thread.tid] = thread.id;
    return static_cast<std::uint32_t>(thread.tid);
  }

  perfhost::KeyText describe(std::uint64_t value) const {
    const auto thread = profile_.thread(latest_threads_.at(static_cast<std::int32_t>(value)));
    return {fmt::format("{}:{}", thread.tid, thread.latest_name),
            fmt::format("{:7}:{}", thread.tid, thread.latest_name)};
  }

 private:
  perfhost::Profile profile_;
  std::unordered_map<std::int32_t, std::uint32_t> latest_threads_;
};

class CpuKey {
 public:
  static constexpr auto column_type = PERFHOST_COLUMN_SIGNED;

  explicit CpuKey(const perfhost::Profile& /*profile*/) {}

  std::uint64_t value(const perfhost::Sample& sample) const {
    return static_cast<std::uint64_t>(sample.cpu);
  }

  perfhost::KeyText describe(std::uint64_t value) const {
    const auto cpu = static_cast<std::int64_t>(value);
    return {{}, fmt::format("{:0{}}", cpu, cpu < 0 ? 4 : 3)};
  }
};

class SocketKey : public CpuKey {
 public:
  explicit SocketKey(const perfhost::Profile& profile) : CpuKey(profile), profile_(profile) {}

  std::uint64_t value(const perfhost::Sample& sample) const {
    return static_cast<std::uint64_t>(profile_.cpu(sample.cpu).socket);
  }

 private:
  perfhost::Profile profile_;
};

class CoreTypeKey {
 public:
  explicit CoreTypeKey(const perfhost::Profile& profile) : profile_(profile) {}

  static std::uint64_t value(const perfhost::Sample& sample) { return sample.core_type; }

  perfhost::KeyText describe(std::uint64_t id) const {
    return {std::string(id != 0 ? profile_.core_type(static_cast<std::uint32_t>(id)) : "N/A"), {}};
  }

 private:
  perfhost::Profile profile_;
};

class CgroupKey {
 public:
  explicit CgroupKey(const perfhost::Profile& profile) : profile_(profile) {}

  std::uint64_t value(const perfhost::Sample& sample) const { return sample.cgroup; }

  perfhost::KeyText describe(std::uint64_t id) const {
    const auto path = profile_.cgroup(id);
    return {std::string(!path.empty() ? path : id != 0 ? "unknown" : "N/A"), {}};
  }

 private:
  perfhost::Profile profile_;
};

std::string cgroup_namespace(const perfhost::Thread& thread) {
  return fmt::format("{}/{:#x}", thread.cgroup_namespace_device, thread.cgroup_namespace_inode);
}

}  // namespace

PERFHOST_PLUGIN(
    concurrent(perfhost::sort_key<thread_name>("comm", "Command", "The thread's name at the time")),
    perfhost::sort_key<PidKey>("pid", "    Pid:Command", "The thread's id and last name"),
    concurrent(perfhost::sort_key<thread_id>("tid", "Tid", "The thread's id")),
    concurrent(perfhost::sort_key<CpuKey>("cpu", "CPU", "The CPU, if it was recorded")),
    concurrent(perfhost::sort_key<SocketKey>("socket", "Socket", "The socket of the sample's CPU")),
    concurrent(perfhost::sort_key<CoreTypeKey>("core_type", "Core Type",
                                               "The type of core, on a CPU with several")),
    concurrent(perfhost::sort_key<CgroupKey>("cgroup", "Cgroup", "The cgroup, if it was recorded")),
    concurrent(perfhost::sort_key<cgroup_namespace>(
        "cgroup_id", "cgroup id (dev/inode)", "The thread's cgroup namespace, if it was recorded")))
