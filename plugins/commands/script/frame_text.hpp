#pragma once

#include <array>

#include "engine/base/string_store.hpp"
#include "engine/query/recording.hpp"
#include "sample_style.hpp"

namespace perfhost::script {

// The text of each location, made once for one choice of fields.
class FrameText {
 public:
  FrameText(query::Recording& recording, const SampleStyle& style, Fields fields)
      : recording_(recording), style_(style), fields_(fields) {}

  // The end of the line of a sample without a stack, from its address on. The first part is valid
  // until the next call, and mostly empty.
  struct Ending {
    std::string_view address;
    std::string_view rest;
  };
  Ending ending(LocationId location, std::uint64_t sampled) {
    if (location >= endings_.size() || endings_[location].second.empty()) [[unlikely]] {
      add_ending(location, sampled);
    }
    const auto [first_sampled, text] = endings_[location];
    if (sampled == first_sampled) return {{}, text};
    // Another process has the same code elsewhere.
    return {address_text(sampled), text.substr(address_.size())};
  }

  // The first asks for the entries that say where a sample's text is, and the second for that text.
  void prefetch_entries(LocationId location, StackId stack) const {
    if (location < endings_.size()) __builtin_prefetch(&endings_[location]);
    if (stack >= stack_uses_.size()) return;
    __builtin_prefetch(&stack_uses_[stack]);
    __builtin_prefetch(&recording_.catalog().stacks[stack]);
  }
  void prefetch_text(LocationId location) const {
    if (location >= endings_.size() || endings_[location].second.empty()) return;
    const auto text = endings_[location].second;
    __builtin_prefetch(&text.front());
    __builtin_prefetch(&text.back());
  }

  // The lines of a stack frame: one for each function that is active there.
  std::string_view frame_lines(LocationId location) {
    if (location >= frame_lines_.size()) frame_lines_.resize(recording_.catalog().locations.size());
    auto& lines = frame_lines_[location];
    if (lines.empty()) lines = texts_.keep(describe_frame(location));
    return lines;
  }

  // Visits the lines of a stack, in pieces. A stack that keeps coming back becomes one piece.
  void for_each_piece(StackId stack, auto visit) {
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

  // A sample whose stack the kernel could not take still has its own place.
  void for_each_piece(const model::Batch& batch, std::uint32_t row, auto visit) {
    if (batch.stack[row] == no_stack) return visit(frame_lines(batch.location[row]));
    for_each_piece(batch.stack[row], visit);
  }

 private:
  static constexpr std::uint16_t hot = 48;
  static constexpr std::size_t most_whole_stack_bytes = 1 << 20;

  void for_each_frame(StackId stack, auto visit) {
    const auto& stacks = recording_.catalog().stacks;
    for (; stack != no_stack; stack = stacks[stack].caller) {
      visit(frame_lines(stacks[stack].label));
    }
  }

  std::string_view keep_whole(StackId stack);

  std::string_view address_text(std::uint64_t sampled);
  void add_ending(LocationId location, std::uint64_t sampled);
  std::string describe_frame(LocationId location);
  std::string describe_level(LocationId level, LocationId recorded, bool is_in_stack);

  query::Recording& recording_;
  const SampleStyle& style_;
  Fields fields_;
  StringStore texts_;
  std::vector<std::pair<std::uint64_t, std::string_view>> endings_;  // With their addresses.
  std::array<char, 17> address_{};
  std::vector<std::string_view> frame_lines_;
  // By stack: a count of uses, or from `hot` on an index into whole_stacks_. A frame takes at least
  // 18 bytes, so the limit on bytes keeps that within 16 bits.
  std::vector<std::uint16_t> stack_uses_;
  std::vector<std::string_view> whole_stacks_;
  std::size_t whole_stack_bytes_ = 0;
};

}  // namespace perfhost::script
