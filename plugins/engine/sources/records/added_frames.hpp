#pragma once

#include <optional>
#include <string>

#include "abi/records.hpp"
#include "engine/unwind/added_frame.hpp"

namespace perfhost::sources {

// A frame that an unwinder adds is a made-up kernel function, so that perf can name it too. The
// name in its KSYMBOL record is followed by the unwinder's, the path and the line, each after a
// NUL. Its address is in the last two megabytes, where no kernel puts code.
//
// In a chain that has such frames, PERF_CONTEXT_USER twice in a row starts a run of folded frames,
// which lasts until the next context. To any other reader those are ordinary frames.
constexpr std::uint64_t made_up_start = 0xffffffffffe81000;
constexpr std::uint64_t made_up_end = 0xffffffffffff0000;
constexpr std::size_t most_made_up_names = 500'000;

constexpr bool is_made_up(std::uint64_t address) {
  return address >= made_up_start && address < made_up_end;
}

std::string name_of_added(const unwind::AddedFrame& frame);
// Nothing for any other KSYMBOL record. It points into the record.
std::optional<unwind::AddedFrame> added_frame_of(kernel::Record record);

}  // namespace perfhost::sources
