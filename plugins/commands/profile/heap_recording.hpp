#pragma once

#include <perfhost/host.hpp>
#include <span>
#include <string>

#include "heap_ledger.hpp"

namespace perfhost::profiling {

// Copies a recording of the allocator's calls. In the place of its events, the copy has the bytes
// allocated, live at the peak and live at the end. Each block's stack loses as many of its
// innermost frames as `depths` says.
void write_heap_recording(const Host& host, const std::string& calls, const std::string& path,
                          std::span<const Ledger::Block> blocks,
                          std::span<const std::uint32_t> depths);

}  // namespace perfhost::profiling
