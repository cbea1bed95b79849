// Cuts the time of a selection into the slots of a timeline.
#pragma once

#include <perfhost/store.hpp>

namespace perfhost::sources {

struct Slots {
  std::uint64_t start = 0;
  std::uint64_t width = 0;
  std::uint32_t count = 0;
  std::size_t lanes = 0;  // The values of the label.
};

// A slot is a whole number of windows, or a steady load would seem to have spikes.
Slots choose_slots(Store& store, StoreSelection selection, const std::string& label);

}  // namespace perfhost::sources
