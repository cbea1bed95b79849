// How the walker follows code. walker_events.cpp has what interrupts it.
#include "walker.hpp"

#include <utility>

namespace perfhost::pt {
namespace {

using x86::Exit;

// No code has so many direct branches in a row, unless they are a loop that the trace never leaves.
constexpr std::uint32_t most_blocks_without_trace = 10'000;

std::uint64_t target_of(const x86::Block& block, std::uint64_t ip) {
  return ip + block.size + static_cast<std::uint64_t>(std::int64_t{block.displacement});
}

}  // namespace

void Walker::start(const TracePiece& piece) {
  piece_ = piece;
  query_.reset();
  stop(State::off);
  segment_end_ = find_segment(piece.bytes(), 0);
  next_segment_ = SegmentStart::read(settings_, piece.with_next().subspan(segment_end_));
  ticks_ = 0;
  code_.set_time(0);
}

bool Walker::attend(Steps& steps) {
  if (!query_) return open_segment(steps);
  if (has_event_ || (status_ & pts_event_pending) != 0) {
    take_event(steps);
  } else if ((status_ & pts_eos) != 0) {
    finish_segment(steps);
  } else if (state_ != State::on) {
    seek_address(steps);
  } else {
    find_block(steps);
  }
  return true;
}

// Nothing is carried over, so the result does not depend on where the trace was cut into pieces.
bool Walker::open_segment(Steps& steps) {
  const auto bytes = piece_.bytes();
  if (segment_end_ >= bytes.size()) return false;
  const std::size_t begin = std::exchange(segment_end_, find_segment(bytes, segment_end_ + 2));
  const auto [ip, tsc] = std::exchange(
      next_segment_, SegmentStart::read(settings_, piece_.with_next().subspan(segment_end_)));
  const auto segment = bytes.subspan(begin, segment_end_ - begin);
  if (settings_.counts_cycles) cycles_.emplace(settings_, segment);
  const auto config = settings_.config_for(segment);
  query_.reset(pt_qry_alloc_decoder(&config));
  if (!query_) throw std::bad_alloc();
  stop(State::off);
  has_event_ = has_aborted_ = false;
  transaction_flow_ = next_address_bits_ = blocks_without_trace_ = 0;
  returns_.clear();
  code_.start(piece_);
  code_.set_address_bits(0);
  ip_ = ip.value_or(0);
  if (tsc && settings_.has_times) set_time(whole_ticks(*tsc, piece_.reference()), steps);
  std::uint64_t first = 0;
  const int status = pt_qry_sync_set(query_.get(), &first, 0);
  if (!accept(status, steps)) return true;
  steps.add(make_sample(piece_, psb, ip_, 0, piece_.offset() + begin));
  if ((status & pts_ip_suppressed) == 0) state_ = State::on;
  return true;
}

// The code ran on from the last packet to where the next segment starts.
void Walker::finish_segment(Steps& steps) {
  if (next_segment_.ip && !reach(*next_segment_.ip, steps)) return;
  if (cycles_) cycles_->finish(steps);
  query_.reset();
  stop(State::off);
}

// Takes what a query returned. After a failure, the rest of the segment is given up.
bool Walker::accept(int status, Steps& steps) {
  if (status >= 0) [[likely]] {
    status_ = status & ~pts_ip_suppressed;
    blocks_without_trace_ = 0;
    return true;
  }
  // The last packet of a trace may be cut short.
  if (status != -pte_eos || segment_end_ < piece_.with_next().size()) {
    steps.add(piece_.error(3, ip_, "Bad packet"));
  }
  query_.reset();
  stop(State::off);
  return false;
}

inline std::uint64_t Walker::ticks_now() const {
  std::uint64_t tsc = 0;
  if (!settings_.has_times || pt_qry_time(query_.get(), &tsc, nullptr, nullptr) < 0) return ticks_;
  return whole_ticks(tsc, piece_.reference());
}

void Walker::set_time(std::uint64_t ticks, Steps& steps) {
  if (ticks == ticks_) return;
  ticks_ = ticks;
  code_.set_time(ticks);
  steps.add_time(ticks);
}

// A time belongs to the packet after it, and so to the block's last instruction.
[[gnu::always_inline]] inline void Walker::add_block(Steps& steps, std::uint64_t ticks,
                                                     std::uint16_t kind, std::uint64_t target,
                                                     std::uint32_t more_flow) {
  const std::uint64_t last = ip_ + block_->last_offset;
  const std::uint8_t* lengths = block_->lengths.data();
  std::uint16_t count = block_->count();
  __builtin_prefetch(steps.end() + 32, 1);  // Another core may have read that memory last.
  if (ticks != ticks_) [[unlikely]] {
    if (--count != 0) {
      steps.add({last - lengths[count - 1], 0, lengths, transaction_flow_, count});
    }
    lengths += std::exchange(count, 1);
    set_time(ticks, steps);
  }
  steps.add({last, target, lengths, block_->flow | transaction_flow_ | more_flow, count, kind});
}

// For a return, gives where the CPU expects it to go.
inline std::uint64_t Walker::note_call_or_return() {
  const Exit exit = block_->exit;
  // A call to the next instruction is a way to learn one's address, and never returns.
  if (exit == Exit::indirect_call || (exit == Exit::call && block_->displacement != 0)) {
    returns_.push(ip_ + block_->size);
  }
  return exit == Exit::near_return ? returns_.pop() : 0;
}

void Walker::follow_trace(Steps& steps) {
  if (block_->exit != Exit::conditional) {
    return block_->is_direct() ? follow_direct(steps) : follow_indirect(steps);
  }
  int taken = 0;
  const int status = pt_qry_cond_branch(query_.get(), &taken);
  if (status == -pte_bad_query) return lose_track(steps);
  if (!accept(status, steps)) return;
  pass_packet(ppt_tnt_8, block_->count(), steps);
  const std::uint64_t target = taken != 0 ? target_of(*block_, ip_) : 0;
  add_block(steps, ticks_now(), taken != 0 ? PERFHOST_STEP_BRANCH : PERFHOST_STEP_RUN, target);
  ip_ = taken != 0 ? target : ip_ + block_->size;
  block_ = code_.successor(*block_, taken != 0, ip_);
}

void Walker::follow_direct(Steps& steps) {
  if (++blocks_without_trace_ > most_blocks_without_trace) [[unlikely]] {
    steps.add(piece_.error(10, ip_, "Never-ending loop"));
    return stop(State::lost);
  }
  const bool branches = block_->exit != Exit::none;
  const std::uint64_t target = target_of(*block_, ip_);
  note_call_or_return();
  add_block(steps, ticks_, branches ? PERFHOST_STEP_BRANCH : PERFHOST_STEP_RUN,
            branches ? target : 0);
  ip_ = target;
  block_ = code_.successor(*block_, branches, ip_);
}

void Walker::follow_indirect(Steps& steps) {
  std::uint64_t target = note_call_or_return();
  int status = -pte_bad_query;
  if (block_->exit == Exit::near_return && settings_.compresses_returns) {
    int taken = 0;
    status = pt_qry_cond_branch(query_.get(), &taken);
    if (status >= 0 && (taken == 0 || target == 0)) {
      if (accept(status, steps)) pass_packet(ppt_tnt_8, 0, steps);
      return lose_track(steps);
    }
  }
  const auto packet = status == -pte_bad_query ? ppt_tip : ppt_tnt_8;
  if (packet == ppt_tip) status = pt_qry_indirect_branch(query_.get(), &target);
  if (status == -pte_bad_query) return lose_track(steps);
  if (!accept(status, steps)) return;
  pass_packet(packet, block_->count(), steps);
  if ((status & pts_ip_suppressed) != 0) return lose_track(steps);
  add_block(steps, ticks_now(), PERFHOST_STEP_BRANCH, target);
  move_to(target);
  block_ = code_.block_at(ip_);
}

// Takes a step towards an instruction that no packet stands before. True when there is no more to
// do, because the walk is there or has lost its way.
bool Walker::reach(std::uint64_t ip, Steps& steps) {
  if (state_ != State::on || ip_ == ip || !find_block(steps)) return true;
  if (ip - ip_ >= block_->size) {
    block_->is_direct() ? follow_direct(steps) : lose_track(steps);
    return false;
  }
  const auto& lengths = block_->lengths;
  std::uint16_t count = 0;
  std::uint64_t next = ip_;
  while (next - ip_ < ip - ip_) next += lengths[count++];
  if (next != ip) {
    lose_track(steps);
    return true;
  }
  steps.add({ip - lengths[count - 1], 0, lengths.data(), transaction_flow_, count});
  ip_ = ip;
  block_ = nullptr;
  return true;
}

// The same, for the branch that leaves the traced code.
bool Walker::reach_end_of_trace(Steps& steps) {
  if (state_ != State::on || !find_block(steps)) return true;
  const std::uint64_t target = event_.ip_suppressed != 0 ? 0 : event_.variant.disabled.ip;
  if (block_->is_direct() && (block_->exit == Exit::none || target_of(*block_, ip_) != target)) {
    follow_direct(steps);
    return false;
  }
  note_call_or_return();
  pass_packet(ppt_tip_pgd, block_->count(), steps);
  add_block(steps, ticks_of_event(), PERFHOST_STEP_BRANCH, target, PERFHOST_FLOW_TRACE_END);
  return true;
}

// Passes over a packet, and goes on from it if it has an address whose code is known.
void Walker::seek_address(Steps& steps) {
  int taken = 0;
  std::uint64_t ip = 0;
  int status = pt_qry_cond_branch(query_.get(), &taken);
  const auto packet = status == -pte_bad_query ? ppt_tip : ppt_tnt_8;
  if (packet == ppt_tip) status = pt_qry_indirect_branch(query_.get(), &ip);
  if (!accept(status, steps)) return;
  pass_packet(packet, 0, steps);
  if (ip == 0) return;
  set_time(ticks_now(), steps);
  move_to(ip);
  if (code_.block_at(ip) != nullptr) begin_at(ip, steps);
}

bool Walker::find_block(Steps& steps) {
  if (block_ == nullptr) block_ = code_.block_at(ip_);
  if (block_ != nullptr) return true;
  steps.add(x86::missing_code(piece_, ip_));
  stop(State::lost);
  return false;
}

void Walker::begin_at(std::uint64_t ip, Steps& steps) {
  state_ = State::on;
  move_to(ip);
  steps.add({0, ip, nullptr, PERFHOST_FLOW_BRANCH | PERFHOST_FLOW_TRACE_BEGIN | transaction_flow_,
             0, PERFHOST_STEP_BRANCH});
}

void Walker::move_to(std::uint64_t ip) {
  ip_ = ip;
  block_ = nullptr;
  if (next_address_bits_ != 0) code_.set_address_bits(std::exchange(next_address_bits_, 0));
}

void Walker::stop(State state) {
  state_ = state;
  block_ = nullptr;
  if (state == State::lost) returns_.clear();
}

void Walker::lose_track(Steps& steps) {
  steps.add(piece_.error(6, ip_ + block_->last_offset, "Trace doesn't match instruction"));
  stop(State::lost);
}

}  // namespace perfhost::pt
