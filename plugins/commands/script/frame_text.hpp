#pragma once

#include <array>

#include "engine/base/string_store.hpp"
#include "engine/query/recording.hpp"
#include "sample_style.hpp"

namespace perfhost::script {

// The text of each location, made once for one choice of fields.
class FrameText {
 public:
  FrameText(query::Recording& recording, const SampleStyle& style, Fields fields, bool shows_stacks)
      : recording_(recording), style_(style), fields_(fields), shows_stacks_(shows_stacks) {}

  // These two make text, for all the recording's new locations on all threads, or for one sample.
  void prepare_locations();
  void prepare_sample(const model::Batch& batch, std::uint32_t row);
  // A stack that keeps coming back becomes one piece.
  void note_use(StackId stack) {
    auto& uses = stack_uses_[stack];
    if (uses < hot - 1) {
      ++uses;
    } else if (uses < hot && whole_stack_bytes_ < most_whole_stack_bytes) {
      uses = keep_whole(stack);
    }
  }

  // Any thread may ask the rest, for what has been made.

  // Without stacks, the end of a sample's line after its address. With them, the lines of a frame:
  // one for each function that is active there.
  std::string_view at(LocationId location) const { return texts_[location]; }

  // The first asks for the entries that say where a sample's text is, and the second for that text.
  void prefetch_entries(LocationId location, StackId stack) const {
    if (!shows_stacks_)
      return __builtin_prefetch(texts_.data() + std::min<std::size_t>(location, texts_.size()));
    __builtin_prefetch(stack_uses_.values().data() +
                       std::min<std::size_t>(stack, stack_uses_.values().size()));
    __builtin_prefetch(&recording_.catalog().stacks[stack]);
  }
  void prefetch_text(LocationId location) const {
    if (location >= texts_.size()) return;
    __builtin_prefetch(texts_[location].data());
    __builtin_prefetch(texts_[location].data() + texts_[location].size());
  }

  // Visits the lines of a sample's stack, in pieces.
  void for_each_piece(const model::Batch& batch, std::uint32_t row, auto visit) const {
    const StackId stack = batch.stack[row];
    // A sample whose stack the kernel could not take still has its own place.
    if (stack == no_stack) return visit(at(batch.location[row]));
    if (const auto uses = stack_uses_.values()[stack]; uses >= hot)
      return visit(whole_stacks_[uses - hot]);
    for_each_frame(stack, visit);
  }

 private:
  static constexpr std::uint16_t hot = 48;
  static constexpr std::size_t most_whole_stack_bytes = 1 << 20;

  void for_each_frame(StackId stack, auto visit) const {
    const auto& stacks = recording_.catalog().stacks;
    if (last_frames_.empty()) [[likely]] {
      for (; stack != no_stack; stack = stacks[stack].caller) visit(at(stacks[stack].label));
      return;
    }
    for (bool is_last = false; stack != no_stack && !is_last; stack = stacks[stack].caller) {
      visit(at(stacks[stack].label));
      is_last = last_frames_.contains(stacks[stack].label);
    }
  }
  bool needs_names() const { return fields_[sym] || fields_[dso] || fields_[srcline]; }
  bool is_last_level(LocationId level) const;
  void keep(LocationId location, std::string_view text);
  void prepare(LocationId location);
  std::uint16_t keep_whole(StackId stack);
  std::string describe(LocationId location) const;
  std::string describe_level(LocationId level, LocationId recorded) const;

  query::Recording& recording_;
  const SampleStyle& style_;
  Fields fields_;
  bool shows_stacks_;
  StringStore store_;
  std::vector<std::string_view> texts_;  // By location.
  std::set<LocationId> last_frames_;
  // By stack: a count of uses, or from `hot` on an index into whole_stacks_. A frame takes at least
  // 18 bytes, so the limit on bytes keeps that within 16 bits.
  ById<std::uint16_t> stack_uses_;
  std::vector<std::string_view> whole_stacks_;
  std::size_t whole_stack_bytes_ = 0;
};

}  // namespace perfhost::script
