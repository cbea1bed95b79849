// What the options of several actions choose.
#pragma once

#include <perfhost/options.hpp>

#include "support/trace_source.hpp"
#include "support/units.hpp"

namespace perfhost::sched {

// A list such as "0-3,8".
class NumberSet {
 public:
  void declare(Options& options, std::string_view names, std::string help);

  bool empty() const { return ranges_.empty(); }
  bool contains(std::int32_t number) const;
  bool admits(std::int32_t number) const { return empty() || contains(number); }

 private:
  std::vector<Range> ranges_;
};

}  // namespace perfhost::sched
