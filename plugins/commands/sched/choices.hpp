// What the options of several actions choose.
#pragma once

#include <perfhost/options.hpp>

namespace perfhost::sched {

struct Source {
  std::string path;
  bool force = false;

  void declare(Options& options);
};

// A list such as "0-3,8".
class NumberSet {
 public:
  void declare(Options& options, std::string_view names, std::string help);

  bool empty() const { return ranges_.empty(); }
  bool contains(std::int32_t number) const;
  bool admits(std::int32_t number) const { return empty() || contains(number); }

 private:
  std::vector<std::pair<std::int64_t, std::int64_t>> ranges_;
};

struct TimeSpan {
  std::uint64_t start = 0;
  std::uint64_t end = UINT64_MAX;

  static TimeSpan parse(std::string_view text);  // "START,END" in seconds. Either may be empty.
  bool contains(std::uint64_t time) const { return start <= time && time <= end; }
};

}  // namespace perfhost::sched
