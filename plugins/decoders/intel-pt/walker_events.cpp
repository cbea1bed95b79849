// What happens between the branches of the code: tracing starts and stops, interrupts,
// transactions, and the packets that become samples.
#include "walker.hpp"

namespace perfhost::pt {
namespace {

constexpr std::uint32_t interrupt = PERFHOST_FLOW_BRANCH | PERFHOST_FLOW_CALL |
                                    PERFHOST_FLOW_ASYNCHRONOUS | PERFHOST_FLOW_INTERRUPT;
constexpr std::uint32_t abort = PERFHOST_FLOW_BRANCH | PERFHOST_FLOW_ABORT;

// The instruction that the event came before, if it names one.
std::optional<std::uint64_t> place_of(const pt_event& event) {
  const auto& details = event.variant;
  if (event.type == ptev_async_disabled) return details.async_disabled.at;
  if (event.type == ptev_async_branch) return details.async_branch.from;
  if (event.ip_suppressed != 0 || event.status_update != 0) return std::nullopt;
  switch (event.type) {
    case ptev_tsx:
      return details.tsx.ip;
    case ptev_ptwrite:
      return details.ptwrite.ip;
    case ptev_exstop:
      return details.exstop.ip;
    case ptev_mwait:
      return details.mwait.ip;
    default:
      return std::nullopt;
  }
}

std::uint32_t address_bits_of(pt_exec_mode mode) {
  return mode == ptem_16bit ? 16 : mode == ptem_32bit ? 32 : 64;
}

// The time stamp counter runs at the nominal ratio.
std::uint64_t bus_kilohertz(const x86::InfoWords& words) {
  const auto clock = words.clock();
  if (clock.multiplier == 0 || clock.shift > 32 || words[nominal_ratio] == 0) return 100'000;
  return (std::uint64_t{1'000'000} << clock.shift) / clock.multiplier / words[nominal_ratio];
}

}  // namespace

std::uint64_t Walker::ticks_of_event() const {
  return settings_.has_times && event_.has_tsc != 0 ? whole_ticks(event_.tsc, piece_.reference())
                                                    : ticks_;
}

void Walker::take_event(Steps& steps) {
  if (!has_event_ && !accept(pt_qry_event(query_.get(), &event_, sizeof(event_)), steps)) return;
  const auto place = place_of(event_);
  has_event_ =
      place ? !reach(*place, steps) : event_.type == ptev_disabled && !reach_end_of_trace(steps);
  if (has_event_) return;
  set_time(ticks_of_event(), steps);
  apply_event(steps);
}

void Walker::apply_event(Steps& steps) {
  const auto& details = event_.variant;
  const bool has_ip = event_.ip_suppressed == 0;
  const auto add_branch = [&](std::uint64_t target, std::uint32_t flow) {
    steps.add({ip_, target, nullptr, flow, 0, PERFHOST_STEP_BRANCH});
  };
  switch (event_.type) {
    case ptev_enabled:
      // From version 2.1, libipt also says at each PSB that the trace is on.
      if (event_.status_update != 0 && state_ == State::on) return;
      if (event_.status_update == 0) pass_packet(ppt_tip_pge, 0, steps);
      code_.start(piece_);
      return begin_at(details.enabled.ip, steps);
    case ptev_async_disabled:
      pass_packet(ppt_tip_pgd, 0, steps);
      if (state_ == State::on && has_ip) {
        add_branch(details.async_disabled.ip, interrupt | PERFHOST_FLOW_TRACE_END);
      } else if (state_ == State::on) {
        add_branch(0, PERFHOST_FLOW_BRANCH | PERFHOST_FLOW_ASYNCHRONOUS | PERFHOST_FLOW_TRACE_END);
      }
      return stop(State::off);
    case ptev_disabled:
    case ptev_stop:
      return stop(State::off);
    case ptev_async_branch:
      pass_packet(ppt_tip, 0, steps);
      if (!has_ip) return stop(State::lost);
      if (state_ == State::on)
        add_branch(details.async_branch.to, has_aborted_ ? abort : interrupt);
      has_aborted_ = false;
      move_to(details.async_branch.to);
      if (state_ != State::on && code_.block_at(ip_) != nullptr) begin_at(ip_, steps);
      return;
    case ptev_overflow:
      steps.add(piece_.error(7, ip_, "Overflow packet"));
      stop(State::lost);
      code_.start(piece_);
      if (has_ip) begin_at(details.overflow.ip, steps);
      return;
    case ptev_exec_mode:
      next_address_bits_ = address_bits_of(details.exec_mode.mode);
      if (event_.status_update != 0 || details.exec_mode.ip == ip_) move_to(ip_);
      return;
    case ptev_tsx:
      return apply_transaction(steps);
    default:
      return add_sample(steps);
  }
}

void Walker::apply_transaction(Steps& steps) {
  const auto& change = event_.variant.tsx;
  transaction_flow_ = change.speculative != 0 ? PERFHOST_FLOW_IN_TRANSACTION : 0;
  has_aborted_ = change.aborted != 0 && event_.ip_suppressed == 0;
  if (event_.status_update != 0 || event_.ip_suppressed != 0) return;
  steps.add({change.ip, 0, nullptr, has_aborted_ ? abort : transaction_flow_, 0,
             PERFHOST_STEP_TRANSACTION});
}

void Walker::add_sample(Steps& steps) const {
  const auto& details = event_.variant;
  const auto place = place_of(event_);
  const auto add = [&](EventIndex index, std::uint64_t flags, std::uint64_t value) {
    auto step =
        make_sample(piece_, index, place.value_or(ip_), static_cast<std::uint32_t>(flags), value);
    step.flow = transaction_flow_;
    steps.add(step);
  };
  switch (event_.type) {
    case ptev_ptwrite:
      return add(ptwrite, place ? 1 : 0, details.ptwrite.payload);
    case ptev_cbr:
      return add(cbr, details.cbr.ratio | (settings_.words[nominal_ratio] & 0xff) << 16,
                 details.cbr.ratio * bus_kilohertz(settings_.words));
    case ptev_mwait:
      return add(mwait, 0, details.mwait.hints | std::uint64_t{details.mwait.ext} << 32);
    case ptev_pwre:
      return add(pwre, 0,
                 details.pwre.hw << 7 | details.pwre.sub_state << 8 | details.pwre.state << 12);
    case ptev_exstop:
      return add(exstop, place ? 1 : 0, 0);
    case ptev_pwrx:
      return add(pwrx, 0,
                 details.pwrx.deepest | details.pwrx.last << 4 | details.pwrx.interrupt << 8 |
                     details.pwrx.store << 10 | details.pwrx.autonomous << 11);
    default:
      return;
  }
}

}  // namespace perfhost::pt
