#pragma once

#include <array>
#include <random>
#include <span>
#include <sstream>
#include <utility>

#include "support/sandbox.hpp"
#include "support/spe_recording.hpp"

namespace perfhost::test {

using Operation = SpeOperation;

inline std::string hex(std::uint64_t number) {
  std::ostringstream text;
  text << std::hex << number;
  return text.str();
}

class Spe : public Sandbox {
 protected:
  // Of every kind, ten ticks apart, by both threads. Each has its own ip.
  static std::vector<Operation> make_operations(std::size_t count, bool has_times = true) {
    std::mt19937_64 random(1);
    constexpr std::array<std::uint64_t, 8> sources = {0, 8, 9, 10, 11, 12, 13, 14};
    std::vector<Operation> all(count);
    for (std::uint64_t index = 0; auto& each : all) {
      each.kind = static_cast<Operation::Kind>(random() % 4);
      each.ip = 0x400000 + 4 * ++index;
      each.latency = 1 + random() % 4000;
      if (each.kind == Operation::branch) {
        each.address = 0x400000 + 4 * (random() % 1000);
        each.events |= random() & Operation::mispredicted;
      } else if (each.kind != Operation::other) {
        each.address = 0x600000 + random() % 0x100000;
        each.physical_address = 1 + (random() >> 20);
        each.events |= random() & 0x73c;
        each.source = sources.at(random() % sources.size());
      }
      if (!has_times) continue;
      each.ticks = 10 * index;
      each.context = 100 + random() % 2;
    }
    return all;
  }

  static std::string trace_of(std::span<const Operation> operations) {
    std::string trace;
    for (const auto& each : operations) trace += each.bytes();
    return trace;
  }

  static Lines ips_of(std::span<const Operation> operations) {
    Lines ips;
    for (const auto& each : operations) ips.push_back(hex(each.ip));
    return ips;
  }

  // Dealt out to two CPUs, in buffers of up to 300.
  void write_trace(std::span<const Operation> operations, SpeRecording::Format format = {}) const {
    SpeRecording recording(std::move(format));
    std::array<std::string, 2> traces;
    for (std::size_t index = 0; index < operations.size(); ++index) {
      traces.at(index % 2) += operations[index].bytes();
      if (index % 600 != 599 && index + 1 != operations.size()) continue;
      for (const int cpu : {0, 1}) recording.add_trace(cpu, std::exchange(traces.at(cpu), {}));
    }
    write("perf.data", recording.file());
  }

  Lines script(const std::string& options) const { return lines_of("perfhost script " + options); }
  Lines all_ips() const { return script("--itrace=ie -F ip"); }

  // To the byte.
  void expect_as_perf(const std::string& command) const {
    if (!part_needs_perf_6_1()) return;
    const auto ours = output_of("perfhost " + command);
    EXPECT_FALSE(ours.empty());
    EXPECT_EQ(ours, output_of("perf " + command)) << command;
  }
};

}  // namespace perfhost::test
