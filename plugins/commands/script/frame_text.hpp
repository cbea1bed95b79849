#pragma once

#include "fields.hpp"
#include "profile/recording.hpp"
#include "symbols/string_store.hpp"

namespace perfhost::script {

// The text of each location, made once for one choice of fields.
class FrameText {
 public:
  FrameText(profile::Recording& recording, Fields fields)
      : recording_(recording), fields_(fields) {}

  // What follows the address on the line of a sample without a stack.
  std::string_view after_address(profile::LocationId location) {
    return cached(after_address_, location, &FrameText::describe);
  }

  // The lines of a stack frame: one for each function that is active there.
  std::string_view stack_lines(profile::LocationId location) {
    return cached(stack_lines_, location, &FrameText::describe_frame);
  }

 private:
  using Describe = std::string (FrameText::*)(profile::LocationId);

  std::string_view cached(std::vector<std::string_view>& cache, profile::LocationId location,
                          Describe make) {
    if (location >= cache.size()) cache.resize(recording_.catalog().locations.size());
    if (cache[location].data() == nullptr) {
      cache[location] = texts_.keep((this->*make)(location));
    }
    return cache[location];
  }

  std::string describe(profile::LocationId location);
  std::string describe_frame(profile::LocationId location);
  std::string describe_level(profile::LocationId level, profile::LocationId recorded);

  profile::Recording& recording_;
  Fields fields_;
  symbols::StringStore texts_;
  std::vector<std::string_view> after_address_;
  std::vector<std::string_view> stack_lines_;
};

}  // namespace perfhost::script
