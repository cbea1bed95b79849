#include "engine/sources/hardware-trace/player.hpp"

#include <algorithm>

namespace perfhost::hardware_trace {
namespace {

constexpr std::uint32_t stack_flow =
    PERFHOST_FLOW_CALL | PERFHOST_FLOW_RETURN | PERFHOST_FLOW_TRACE_BEGIN;

PeriodCounter make_counter(const Playback& playback) {
  const auto& choice = playback.choice;
  if (playback.events.instructions.id == 0) return {never, false};
  const std::uint64_t period = choice.unit == ItraceOptions::Unit::nanoseconds
                                   ? playback.context.trace.ticks_in(choice.period)
                                   : choice.period;
  return {std::max<std::uint64_t>(period, 1), choice.unit != ItraceOptions::Unit::instructions};
}

}  // namespace

Player::Player(Playback& playback, std::size_t index, const Stream& stream)
    : playback_(playback), index_(index), stream_(stream), counter_(make_counter(playback)) {
  const auto& choice = playback.choice;
  const bool has_branches = playback.events.branches.id != 0;
  wants_every_branch_ =
      choice.branch_stack_size != 0 || (has_branches && choice.branch_filter == 0);
  wanted_flow_ = PERFHOST_FLOW_TRACE_BEGIN | choice.branch_filter;
  if (has_branches || choice.stack_size != 0) wanted_flow_ |= stack_flow;
  if (playback.context.trace.traits().timing != PERFHOST_TIMING_STEPS) {
    position_ = history_time_ = playback.context.time_at(stream.first_reference());
  }
  moment_.cpu = stream.cpu();
}

bool Player::play(std::uint64_t until) {
  while (position_ <= until && !playback_.samples.is_full()) {
    if (steps_.empty()) {
      if (!fetch()) return false;
    } else if (steps_.front().kind <= PERFHOST_STEP_BRANCH) {
      play_flow();
    } else if (!must_wait(steps_.front())) {
      play_other(steps_.front());
      steps_ = steps_.subspan(1);
    }
  }
  return true;
}

bool Player::fetch() {
  auto& chunks = decoded_.chunks;
  if (!chunks.empty()) {
    playback_.scheduler.recycle(std::move(chunks.front()));
    chunks.pop_front();
  }
  if (chunks.empty()) {
    decoded_ = {};
    auto next = playback_.scheduler.next(index_);
    if (!next) return false;
    decoded_ = std::move(*next);
    start_piece();
  }
  steps_ = {chunks.front().steps.get(), chunks.front().count};
  return true;
}

// After a gap the calls are no longer known. Whose they are, only the next time may say.
void Player::start_piece() {
  const bool is_first = moment_.flow == nullptr;
  const bool has_times = playback_.context.trace.traits().timing == PERFHOST_TIMING_STEPS;
  if (!has_times) move_on(history_time_ = playback_.context.time_at(decoded_.reference));
  if (!has_times || is_first) follow_thread(true);
  if (!decoded_.follows_gap || is_first) return;
  is_after_gap_ = has_times;
  if (!has_times) moment_.flow->clear();
}

// Most steps make no sample, so this loop is most of the time that is not spent in the decoder.
void Player::play_flow() {
  if (!decoded_.late_mappings.empty() && must_wait(steps_.front())) return;
  const auto* step = steps_.data();
  const auto* end = step + (decoded_.late_mappings.empty() ? steps_.size() : 1);
  for (; step != end && step->kind <= PERFHOST_STEP_BRANCH; ++step) {
    if (step->count < counter_.left() && counted_ == 0) [[likely]] {
      counter_.pass(step->count);
    } else if (!sample_instructions(*step)) {
      break;
    }
    if (((step->flow & wanted_flow_) == 0 && !wants_every_branch_) ||
        step->kind != PERFHOST_STEP_BRANCH)
      continue;
    if ((step->flow & PERFHOST_FLOW_TRACE_BEGIN) != 0) [[unlikely]] {
      follow_thread(true);
      counter_.resume();
    }
    play_branch(*step);
    if (playback_.samples.is_full()) end = step + 1;
  }
  steps_ = steps_.subspan(static_cast<std::size_t>(step - steps_.data()));
}

// False if the buffer was full before the end of the step.
bool Player::sample_instructions(const perfhost_step& step) {
  const auto* lengths = static_cast<const std::uint8_t*>(step.data);
  while (counter_.left() <= step.count - counted_) {
    if (playback_.samples.is_full()) return false;
    counted_ += static_cast<std::uint32_t>(counter_.left());
    perfhost_step sampled = step;
    if (counted_ != step.count) {
      sampled = {.ip = step.ip, .flow = step.flow & PERFHOST_FLOW_IN_TRANSACTION};
      for (std::uint32_t index = counted_; index < step.count; ++index) {
        sampled.ip -= lengths[index - 1];
      }
    }
    const std::uint64_t period = counter_.take_sample();
    playback_.samples.add_sample(playback_.events.instructions, moment_, sampled, period,
                                 instruction_cycles_.take(elapsed_, counter_.passed()));
  }
  counter_.pass(step.count - std::exchange(counted_, 0));
  return true;
}

inline void Player::play_branch(const perfhost_step& step) {
  const auto& choice = playback_.choice;
  if ((step.flow & stack_flow) != 0) moment_.flow->follow_calls(step);
  if (choice.branch_stack_size != 0) moment_.flow->remember(step, choice.branch_stack_size);
  if (playback_.events.branches.id != 0 &&
      (choice.branch_filter == 0 || (step.flow & choice.branch_filter) != 0)) {
    playback_.samples.add_sample(playback_.events.branches, moment_, step, 1,
                                 branch_cycles_.take(elapsed_, counter_.passed()));
  }
}

void Player::play_other(const perfhost_step& step) {
  const auto* note = static_cast<const Note*>(step.data);
  if (step.kind == PERFHOST_STEP_TIME) {
    set_time(step.target);
  } else if (step.kind == PERFHOST_STEP_TRANSACTION && playback_.events.transactions.id != 0) {
    playback_.samples.add_sample(playback_.events.transactions, moment_, step);
  } else if (step.kind == PERFHOST_STEP_SAMPLE && note != nullptr) {
    play_own_sample(step);
  } else if (step.kind == PERFHOST_STEP_OPERATION && step.data != nullptr) {
    play_operation(step);
  } else if (step.kind == PERFHOST_STEP_CYCLES) {
    elapsed_ = {counter_.passed() + step.count, elapsed_.cycles + step.target};
  } else if (step.kind == PERFHOST_STEP_ERROR && note != nullptr) {
    playback_.samples.add_error({note->number, moment_, step.ip, note->bytes});
  }
}

void Player::play_own_sample(const perfhost_step& step) {
  const auto& [number, payload] = *static_cast<const Note*>(step.data);
  if (number >= playback_.events.own.size() ||
      playback_.context.trace.decoder().can(PERFHOST_DECODER_OPERATIONS))
    return;
  const auto& event = playback_.events.own[number];
  if (event.id == 0) return;
  if (event.only_changes && std::exchange(last_payloads_[number], payload) == payload) return;
  playback_.samples.add_sample(event, moment_, step, 1, payload);
}

void Player::play_operation(const perfhost_step& step) {
  if (!playback_.context.trace.decoder().can(PERFHOST_DECODER_OPERATIONS)) return;
  const auto& operation = *static_cast<const perfhost_trace_operation*>(step.data);
  const auto moment = moment_of(operation.tid);
  const auto& events = playback_.events.own;
  for (std::size_t index = 0; index < events.size(); ++index) {
    if (events[index].id == 0 || (operation.events >> index & 1) == 0) continue;
    if (++unsampled_[index] < events[index].period) continue;
    unsampled_[index] = 0;
    playback_.samples.add_operation(events[index], moment, step);
  }
}

// The trace has the ids of the outermost namespace, which a recording in a container does not know.
// The switches then tell the thread.
Moment Player::moment_of(std::int64_t tid) const {
  auto moment = moment_;
  if (tid < 0 || tid > INT32_MAX || tid == moment.tid) return moment;
  const auto* task = playback_.context.survey.history().find_task(static_cast<std::int32_t>(tid));
  if (task == nullptr && moment.tid != -1) return moment;
  moment.tid = static_cast<std::int32_t>(tid);
  moment.pid = task != nullptr ? task->pid : -1;
  return moment;
}

// A sample must follow the record that maps its code, or it would have no name.
bool Player::must_wait(const perfhost_step& step) {
  if (step.kind == PERFHOST_STEP_TIME || step.kind == PERFHOST_STEP_CYCLES) return false;
  return std::ranges::any_of(decoded_.late_mappings, [&](const MappedCode& code) {
    const auto is_inside = [&](std::uint64_t ip) { return ip >= code.start && ip < code.end; };
    return (is_inside(step.ip) || is_inside(step.target)) && move_on(code.time);
  });
}

void Player::set_time(std::uint64_t ticks) {
  if (playback_.context.trace.traits().timing != PERFHOST_TIMING_STEPS) return;
  const bool is_first = moment_.time == 0 || is_after_gap_;
  moment_.time = history_time_ = playback_.context.time_at(ticks);
  move_on(moment_.time);
  counter_.set_time(ticks);
  if (stream_.cpu() != -1) follow_thread(is_first);
  if (is_first) counter_.resume();
  if (std::exchange(is_after_gap_, false)) moment_.flow->clear();
}

// Between two time slices, what is still being traced is the end of the first.
void Player::follow_thread(bool is_trace_begin) {
  const auto slice =
      playback_.context.survey.history().time_slice_at(stream_.cpu(), stream_.tid(), history_time_);
  if (moment_.flow != nullptr &&
      (slice.tid == moment_.tid || (!slice.has_begun && !is_trace_begin)))
    return;
  moment_.pid = slice.pid;
  moment_.tid = slice.tid;
  moment_.flow = &playback_.flows[slice.tid > 0 ? slice.tid : -2 - stream_.cpu()];
}

bool Player::move_on(std::uint64_t time) {
  return time > std::exchange(position_, std::max(position_, time));
}

}  // namespace perfhost::hardware_trace
