#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <perfhost/stored_profile.hpp>

#include "engine/query/recording.hpp"

namespace perfhost::windows {

// Says which labels the samples of a recording have.
class Labeller {
 public:
  // Gives the cgroup of a process. `sampled` is the sample's own, or empty if it names none.
  using CgroupFinder = std::function<std::string(std::int32_t pid, std::string_view sampled)>;

  // The labels in `given` outrank all others. The finder is optional.
  Labeller(const query::Recording& recording, Labels given, CgroupFinder finder)
      : recording_(recording), given_(std::move(given)), finder_(std::move(finder)) {}

  // A number for the labels of that row. Call it while the batch is the recording's latest.
  std::uint32_t label(const model::Batch& batch, std::uint32_t row);
  const Labels& operator[](std::uint32_t number) const { return *all_[number]; }

 private:
  const std::string& program_of(ThreadId thread);
  Labels labels_of(ThreadId thread, std::uint64_t cgroup, const perfhost_wait* wait);

  const query::Recording& recording_;
  Labels given_;
  CgroupFinder finder_;
  std::vector<ThreadId> leaders_;  // By thread: the first thread of its process, as that was then.
  boost::unordered_flat_map<std::int32_t, ThreadId> latest_leaders_;  // By pid.
  // By thread, cgroup, and state with reason.
  boost::unordered_flat_map<std::tuple<std::uint32_t, std::uint64_t, std::uint64_t>, std::uint32_t>
      known_;
  std::map<Labels, std::uint32_t> numbers_;
  std::vector<const Labels*> all_;
};

}  // namespace perfhost::windows
