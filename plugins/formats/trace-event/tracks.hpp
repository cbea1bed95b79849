#pragma once

#include <map>
#include <perfhost/profile.hpp>
#include <set>

#include "support/ids.hpp"

namespace perfhost::samples {

// A thread of a trace has one name, so a real thread is one of them for each name that it had.
class Tracks {
 public:
  struct Track {
    std::int32_t pid;
    std::int32_t id;  // The thread's under its last name, and otherwise one that no thread has.
    std::int32_t tid;
    std::string_view name;
  };

  explicit Tracks(const Profile& profile) : profile_(profile) {}

  Track of(std::uint32_t thread);
  const std::vector<Track>& all() const { return all_; }

  // The names of each process's first thread, in order, by pid.
  std::map<std::int32_t, std::string> process_names() const;

 private:
  Profile profile_;
  std::vector<Track> all_;
  Memo by_thread_;
  std::map<std::tuple<std::int32_t, std::int32_t, std::string_view>, std::size_t> by_name_;
  std::set<std::pair<std::int32_t, std::int32_t>> taken_;
  std::int32_t spare_id_ = 1 << 22;  // The kernel's are all lower.
};

}  // namespace perfhost::samples
