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
  std::string_view frame_lines(profile::LocationId location) {
    return cached(frame_lines_, location, &FrameText::describe_frame);
  }

  // Visits the lines of a stack, in pieces. A stack that keeps coming back becomes one piece.
  void for_each_piece(profile::StackId stack, auto visit) {
    if (stack >= stack_uses_.size()) stack_uses_.resize(recording_.catalog().stacks.size());
    auto& uses = stack_uses_[stack];
    if (uses >= hot) return visit(whole_stacks_[uses - hot]);
    if (uses + 1 < hot) {
      ++uses;
    } else if (whole_stack_bytes_ < most_whole_stack_bytes) {
      uses = static_cast<std::uint16_t>(hot + whole_stacks_.size());
      return visit(keep_whole(stack));
    }
    for_each_frame(stack, visit);
  }

 private:
  static constexpr std::uint16_t hot = 48;
  static constexpr std::size_t most_whole_stack_bytes = 1 << 20;

  void for_each_frame(profile::StackId stack, auto visit) {
    const auto& stacks = recording_.catalog().stacks;
    for (; stack != profile::no_stack; stack = stacks[stack].caller) {
      visit(frame_lines(stacks[stack].location));
    }
  }

  std::string_view keep_whole(profile::StackId stack);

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
  std::vector<std::string_view> frame_lines_;
  // By stack: a count of uses, or from `hot` on an index into whole_stacks_. A frame takes at least
  // 18 bytes, so the limit on bytes keeps that within 16 bits.
  std::vector<std::uint16_t> stack_uses_;
  std::vector<std::string_view> whole_stacks_;
  std::size_t whole_stack_bytes_ = 0;
};

}  // namespace perfhost::script
