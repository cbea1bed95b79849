#pragma once

#include "cycle_reader.hpp"
#include "decoders/x86/code_reader.hpp"
#include "events.hpp"
#include "segment.hpp"

namespace perfhost::pt {

// The CPU writes one bit for a return that goes where the matching call would have it.
class ReturnStack {
 public:
  void clear() { depth_ = 0; }
  void push(std::uint64_t address) {
    addresses_[top_++ % addresses_.size()] = address;
    depth_ = std::min(depth_ + 1, addresses_.size());
  }
  // 0 if it is empty.
  std::uint64_t pop() {
    if (depth_ == 0) return 0;
    --depth_;
    return addresses_[--top_ % addresses_.size()];
  }

 private:
  std::array<std::uint64_t, 64> addresses_{};
  std::size_t top_ = 0;
  std::size_t depth_ = 0;
};

// Walks the code a block at a time, and asks libipt wherever the code does not say how it goes on.
// libipt's own walkers cache only files that they open themselves, and know one address space.
class Walker {
 public:
  explicit Walker(const Settings& settings) : settings_(settings) {}

  void start(const TracePiece& piece);
  bool advance(Steps& steps) {
    if (status_ != 0 || block_ == nullptr || has_event_) [[unlikely]] {
      return attend(steps);
    }
    follow_trace(steps);
    return true;
  }

 private:
  enum class State : std::uint8_t { off, on, lost };

  bool attend(Steps& steps);
  bool open_segment(Steps& steps);
  void finish_segment(Steps& steps);
  bool accept(int status, Steps& steps);

  void follow_trace(Steps& steps);
  void follow_direct(Steps& steps);
  void follow_indirect(Steps& steps);
  bool reach(std::uint64_t ip, Steps& steps);
  bool reach_end_of_trace(Steps& steps);
  void seek_address(Steps& steps);

  void take_event(Steps& steps);
  void apply_event(Steps& steps);
  void apply_transaction(Steps& steps);
  void add_sample(Steps& steps) const;

  void add_block(Steps& steps, std::uint64_t ticks, std::uint16_t kind, std::uint64_t target,
                 std::uint32_t more_flow = 0);
  std::uint64_t note_call_or_return();
  bool find_block(Steps& steps);
  void begin_at(std::uint64_t ip, Steps& steps);
  void move_to(std::uint64_t ip);
  void stop(State state);
  void lose_track(Steps& steps);
  void pass_packet(pt_packet_type type, std::uint16_t count, Steps& steps) {
    if (!cycles_) [[likely]] {
      return;
    }
    type == ppt_tnt_8 ? cycles_->pass_outcome(count, steps) : cycles_->pass(type, count, steps);
  }
  std::uint64_t ticks_now() const;
  std::uint64_t ticks_of_event() const;
  void set_time(std::uint64_t ticks, Steps& steps);

  const Settings& settings_;
  TracePiece piece_;
  std::size_t segment_end_ = 0;
  SegmentStart next_segment_;
  QueryDecoder query_;  // Null between segments.
  std::optional<CycleReader> cycles_;
  int status_ = 0;
  pt_event event_{};
  bool has_event_ = false;  // It waits for the walk to reach it.

  State state_ = State::off;
  std::uint64_t ip_ = 0;
  x86::Block* block_ = nullptr;  // At ip_, if it has been found. Null unless the state is `on`.
  std::uint64_t ticks_ = 0;
  std::uint32_t transaction_flow_ = 0;
  bool has_aborted_ = false;             // The next asynchronous branch is then no interrupt.
  std::uint32_t next_address_bits_ = 0;  // From the next far branch on.
  std::uint32_t blocks_without_trace_ = 0;
  ReturnStack returns_;
  x86::CodeReader code_;
};

}  // namespace perfhost::pt
