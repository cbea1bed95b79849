#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <perfhost/stack_filter.hpp>
#include <string_view>
#include <vector>

namespace perfhost::stack_filters {

// A filter's argument as an unanchored regular expression in Perl's syntax.
class FramePattern {
 public:
  enum class Scope : std::uint8_t { function, function_and_files };

  FramePattern(const FilterSetup& setup, Scope scope);

  bool matches(const StackFrame& frame);

 private:
  bool search(const StackFrame& frame) const;

  const Profile& profile_;
  Scope scope_;
  std::function<bool(std::string_view)> is_found_in_;
  std::vector<std::optional<bool>> verdicts_;  // By location.
};

}  // namespace perfhost::stack_filters
