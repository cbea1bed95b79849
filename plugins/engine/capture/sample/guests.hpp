// Recording the guests of a hypervisor.
#pragma once

#include <span>

#include "engine/events/event_catalog.hpp"
#include "engine/symbols/guest/guest_files.hpp"

namespace perfhost::capture {

// Events that say G or H keep their own choice.
void choose_sides(symbols::Side side, std::span<events::EventRequest> events);

struct GuestKernels {
  std::vector<std::string> mappings;  // The bodies of MMAP records.
  std::string build_ids;              // As in a file's header.
};
GuestKernels describe_guest_kernels(const symbols::SearchPaths& paths);

}  // namespace perfhost::capture
