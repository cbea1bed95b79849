// The packets of Arm's Statistical Profiling Extension: a header of one or two bytes, and a number.
#pragma once

#include <perfhost/decoder.hpp>

namespace perfhost::spe {

enum AddressIndex : std::uint8_t {
  instruction_address,
  branch_target,
  data_address,
  physical_address,
  previous_target
};
enum CounterIndex : std::uint8_t { total_latency, issue_latency, translation_latency };
enum OperationClass : std::uint8_t { other_operation, load_or_store, branch_or_return };

struct Packet {
  enum Kind : std::uint8_t {
    padding,
    end,
    timestamp,  // It ends a record too.
    events,
    data_source,
    context,
    operation,
    address,
    counter,
    damaged,
    cut_short
  };

  Kind kind = damaged;
  std::uint8_t index = 0;  // Which address, counter, context register or class of operation.
  std::uint8_t size = 1;
  std::uint64_t payload = 0;

  // At the start of these bytes, of which there is at least one. Up to 16 zeros are one packet.
  static Packet read(TraceBytes bytes);

  // The top byte of an address is a tag, or says how privileged the code is.
  std::uint64_t low_bytes() const { return payload << 8 >> 8; }
  std::uint64_t virtual_address() const {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(payload << 8) >> 8);
  }
};

}  // namespace perfhost::spe
