// Recording the guests of a hypervisor, as the guest.* settings ask.
#pragma once

#include <perfhost/host.hpp>
#include <span>

#include "engine/events/event_catalog.hpp"

namespace perfhost::capture {

// Events that say G or H keep their own choice.
void choose_sides(const Host& host, std::span<events::EventRequest> events);

struct GuestKernels {
  std::vector<std::string> mappings;  // The bodies of MMAP records.
  std::string build_ids;              // As in a file's header.
};
GuestKernels describe_guest_kernels(const Host& host);

}  // namespace perfhost::capture
