#include "making/pt_writer.hpp"

#include <array>
#include <stdexcept>
#include <utility>

#include "support/custom_recording.hpp"

namespace perfhost::test {

void PtWriter::put(pt_packet packet) {
  if (packet.type != ppt_tnt_8) flush_outcomes();
  std::array<std::uint8_t, 16> room{};
  const pt_config config{sizeof(config), room.data(), room.data() + room.size()};
  auto* encoder = pt_alloc_encoder(&config);
  const int size = pt_enc_next(encoder, &packet);
  pt_free_encoder(encoder);
  if (size < 0) throw std::runtime_error(pt_errstr(pt_errcode(size)));
  bytes_.append(room.begin(), room.begin() + size);
}

void PtWriter::put_address(pt_packet_type type, std::uint64_t ip) {
  const std::uint64_t changed = ip != 0 ? ip ^ std::exchange(last_ip_, ip) : 0;
  const auto compression = ip == 0              ? pt_ipc_suppressed
                           : changed >> 16 == 0 ? pt_ipc_update_16
                           : changed >> 32 == 0 ? pt_ipc_update_32
                                                : pt_ipc_sext_48;
  put_cycles();
  put({.type = type, .payload = {.ip = {compression, ip}}});
}

void PtWriter::put_outcome(bool is_taken) {
  if (outcomes_.bit_size == 0) put_cycles();  // Those of a packet's first outcome.
  outcomes_.payload = outcomes_.payload << 1 | (is_taken ? 1 : 0);
  if (++outcomes_.bit_size == 6) flush_outcomes();
}

void PtWriter::flush_outcomes() {
  if (outcomes_.bit_size != 0)
    put({.type = ppt_tnt_8, .payload = {.tnt = std::exchange(outcomes_, {})}});
}

void PtWriter::put_cycles() {
  if (untold_cycles_ != 0)
    put({.type = ppt_cyc, .payload = {.cyc = {std::exchange(untold_cycles_, 0)}}});
}

void PtWriter::put_time() {
  if (ticks == 0) return;
  put({.type = ppt_tsc, .payload = {.tsc = {ticks & UINT64_MAX >> 8}}});
  told_ticks_ = ticks;
  if (!writes_mtc) return;
  const pt_packet_tma crystal{static_cast<std::uint16_t>(ticks / ticks_per_crystal),
                              static_cast<std::uint16_t>(ticks % ticks_per_crystal)};
  put({.type = ppt_tma, .payload = {.tma = crystal}});
}

void PtWriter::put_transaction(bool is_inside, bool has_aborted) {
  is_in_transaction_ = is_inside;
  put({.type = ppt_mode, .payload = {.mode = {pt_mol_tsx, {.tsx = {is_inside, has_aborted}}}}});
}

void PtWriter::sync(std::uint64_t ip) {
  put_cycles();
  put({ppt_psb});
  last_sync_ = bytes_.size();
  last_ip_ = 0;
  returns_.clear();
  put_time();
  put({.type = ppt_cbr, .payload = {.cbr = {24}}});
  put({.type = ppt_mode, .payload = {.mode = {pt_mol_exec, {.exec = {1, 0}}}}});
  put_transaction(is_in_transaction_, false);
  if (ip != 0) put_address(ppt_fup, ip);
  put({ppt_psbend});
}

void PtWriter::begin(std::uint64_t ip) {
  bytes_.empty() ? sync(0) : put_time();
  put_address(ppt_tip_pge, ip);
}

void PtWriter::interrupt(std::uint64_t ip) {
  put_address(ppt_fup, ip);
  put_address(ppt_tip_pgd, 0);
}

void PtWriter::overflow(std::uint64_t resumed_ip) {
  put({ppt_ovf});
  last_ip_ = 0;
  returns_.clear();
  put_address(ppt_fup, resumed_ip);
}

void PtWriter::add_turn(Steps steps) {
  begin(steps.front().ip);
  for (const auto& step : steps) add(step);
  interrupt(steps.back().next);
}

void PtWriter::pass_time() {
  constexpr std::uint64_t period = ticks_per_crystal << mtc_period;
  const std::uint64_t before = std::exchange(ticks, ticks + ticks_per_step);
  if (!writes_mtc || before / period == ticks / period) return;
  put({.type = ppt_mtc, .payload = {.mtc = {static_cast<std::uint8_t>(ticks / period)}}});
  told_ticks_ = ticks / period * period;
}

void PtWriter::add_return(const Step& step) {
  const bool is_expected = !returns_.empty() && returns_.back() == step.next;
  if (!returns_.empty()) returns_.pop_back();
  is_expected&& compresses_returns ? put_outcome(true) : put_address(ppt_tip, step.next);
}

void PtWriter::add(const Step& step) {
  // Not only right after a branch.
  if (++step_count_ % 7 == 0 && bytes_.size() - last_sync_ >= sync_period) sync(step.ip);
  pass_time();
  untold_cycles_ += cycles_per_step;
  if (step.is_call() && step.next != step.end()) returns_.push_back(step.end());
  if (returns_.size() > 64) returns_.pop_front();
  switch (step.kind) {
    case Step::conditional:
      return put_outcome(step.branches());
    case Step::indirect_jump:
    case Step::indirect_call:
      return put_address(ppt_tip, step.next);
    case Step::back:
      return add_return(step);
    case Step::system_call:
      put_address(ppt_tip_pgd, 0);
      return put_address(ppt_tip_pge, step.next);
    case Step::ptwrite:
      put({.type = ppt_ptw, .payload = {.ptw = {step.payload, 1, 1}}});
      return put_address(ppt_fup, step.ip);
    case Step::xbegin:
    case Step::xend:
    case Step::xabort:
      put_transaction(step.kind == Step::xbegin, step.kind == Step::xabort);
      put_address(ppt_fup, step.ip);
      if (step.kind == Step::xabort) put_address(ppt_tip, step.next);
      return;
    default:
      return;
  }
}

std::string bts_records(Steps steps) {
  constexpr std::uint64_t predicted = 0x10;
  std::vector<std::uint64_t> words = {0, steps.front().ip, 0};
  for (const auto& step : steps) {
    if (step.kind == Step::system_call) {
      words.insert(words.end(), {step.ip, 0, 0, 0, step.next, 0});
    } else if (step.branches()) {
      words.insert(words.end(), {step.ip, step.next, predicted});
    }
  }
  words.insert(words.end(), {steps.back().next, 0, 0});
  return CustomRecording::words(words);
}

}  // namespace perfhost::test
