// What `perf test -w` runs. Scripts look for the names of these functions in their recordings.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace perfhost::self_test {

struct PerfWorkload {
  std::string_view name;
  void (*run)(unsigned amount);
  std::optional<unsigned> usual_amount;  // Of seconds or rounds. None if it takes none.

  void run_with(const std::vector<std::string>& arguments) const;
};

std::span<const PerfWorkload> perf_workloads();

}  // namespace perfhost::self_test
