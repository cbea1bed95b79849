#pragma once

#include <intel-pt.h>

#include <deque>

#include "making/step_log.hpp"

namespace perfhost::test {

// Writes the packets that a CPU would for steps in user mode.
class PtWriter {
 public:
  static constexpr std::uint64_t ticks_per_crystal = 50;
  static constexpr unsigned mtc_period = 3;

  // Set these first.
  std::size_t sync_period = 300;  // In bytes.
  bool compresses_returns = true;
  bool writes_mtc = false;
  std::uint64_t ticks = 0;  // 0 for a trace without times.
  std::uint64_t ticks_per_step = 0;
  std::uint64_t cycles_per_step = 0;  // 0 for a trace without CYC packets.

  // Tracing is turned on, the steps run, and an interrupt turns it off.
  void add_turn(Steps steps);

  void begin(std::uint64_t ip);
  void add(const Step& step);
  void interrupt(std::uint64_t ip);
  void overflow(std::uint64_t resumed_ip);
  void sync(std::uint64_t ip);  // 0 while tracing is off.

  const std::string& bytes() const { return bytes_; }
  std::uint64_t told_ticks() const { return told_ticks_; }  // By the last timing packet.

 private:
  void put(pt_packet packet);
  void put_address(pt_packet_type type, std::uint64_t ip);
  void put_outcome(bool is_taken);
  void put_cycles();
  void put_time();
  void put_transaction(bool is_inside, bool has_aborted);
  void flush_outcomes();
  void add_return(const Step& step);
  void pass_time();

  std::string bytes_;
  std::size_t last_sync_ = 0;
  std::uint64_t step_count_ = 0;
  std::uint64_t last_ip_ = 0;
  std::uint64_t told_ticks_ = 0;
  std::uint64_t untold_cycles_ = 0;
  pt_packet_tnt outcomes_{};
  std::deque<std::uint64_t> returns_;
  bool is_in_transaction_ = false;
};

// Branch Trace Store records for the same.
std::string bts_records(Steps steps);

}  // namespace perfhost::test
