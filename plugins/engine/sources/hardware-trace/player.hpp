#pragma once

#include "engine/sources/hardware-trace/cycle_meter.hpp"
#include "engine/sources/hardware-trace/period_counter.hpp"
#include "engine/sources/hardware-trace/sample_buffer.hpp"
#include "engine/sources/hardware-trace/scheduler.hpp"

namespace perfhost::hardware_trace {

// What the players of all streams share.
struct Playback {
  const Context& context;
  const ItraceOptions& choice;
  const DecodedEvents& events;
  Scheduler& scheduler;
  SampleBuffer& samples;
  // By tid. Each CPU has an idle thread 0 of its own, so those are by -2 - cpu.
  std::map<std::int32_t, ThreadFlow> flows;
};

// Turns the steps of one stream into samples.
class Player {
 public:
  Player(Playback& playback, std::size_t index, const Stream& stream);

  // Where its next sample stands in the time order, or a time before that.
  std::uint64_t position() const { return position_; }
  // Plays until it is past that time, or the buffer is full. False at the end of the stream.
  bool play(std::uint64_t until);

 private:
  bool fetch();
  void start_piece();
  void play_flow();
  void play_other(const perfhost_step& step);
  bool sample_instructions(const perfhost_step& step);
  void play_branch(const perfhost_step& step);
  void play_own_sample(const perfhost_step& step);
  void play_operation(const perfhost_step& step);
  Moment moment_of(std::int64_t tid) const;
  bool must_wait(const perfhost_step& step);
  void set_time(std::uint64_t ticks);
  void follow_thread(bool is_trace_begin);
  bool move_on(std::uint64_t time);

  Playback& playback_;
  std::size_t index_;
  const Stream& stream_;
  Decoded decoded_;
  std::span<const perfhost_step> steps_;  // What is left of the first chunk.
  std::uint32_t counted_ = 0;             // Of the instructions of the first step.

  std::uint64_t position_ = 0;
  std::uint64_t history_time_ = 0;
  Moment moment_;
  PeriodCounter counter_;
  std::uint32_t wanted_flow_ = 0;  // A branch with none of these bits changes nothing.
  bool wants_every_branch_ = false;
  bool is_after_gap_ = false;
  std::map<std::uint32_t, std::string> last_payloads_;
  std::array<std::uint64_t, 32> unsampled_{};  // Operations since the last sample, by event.
  sources::CycleCount elapsed_;
  CycleMeter instruction_cycles_;
  CycleMeter branch_cycles_;
};

}  // namespace perfhost::hardware_trace
