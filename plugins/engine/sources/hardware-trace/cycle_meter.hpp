#pragma once

#include <string_view>

#include "engine/sources/records/decoded_sample.hpp"

namespace perfhost::hardware_trace {

// Shares out a stream's cycles among the samples of one event. A trace tells them only at some
// instructions, so only the samples of those get a count.
class CycleMeter {
 public:
  // `known` is the stream's last exact reading. Gives a sample's payload, valid until the next
  // call.
  std::string_view take(const sources::CycleCount& known, std::uint64_t instructions) {
    if (known.cycles == taken_.cycles || known.instructions != instructions) [[likely]] {
      return {};
    }
    gain_ = {known.instructions - taken_.instructions, known.cycles - taken_.cycles};
    taken_ = known;
    return {reinterpret_cast<const char*>(&gain_), sizeof(gain_)};
  }

 private:
  sources::CycleCount taken_;
  sources::CycleCount gain_;
};

}  // namespace perfhost::hardware_trace
