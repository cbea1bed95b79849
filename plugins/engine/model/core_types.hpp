// A CPU with several types of core has a PMU for each, and so an event has a copy for each.
#pragma once

#include "engine/events/event.hpp"
#include "engine/model/batch.hpp"
#include "engine/model/description.hpp"

namespace perfhost::model {

class CoreTypes {
 public:
  CoreTypes(const Description& description, const std::vector<events::Event>& events);

  bool are_several() const { return names_.size() > 2; }
  // As the PMU is named. Type 0 is the unknown one, which has no name.
  const std::vector<std::string>& names() const { return names_; }

  // The first copy of the event, which stands for all.
  std::uint32_t first_copy_of(std::uint32_t event) const {
    return event < first_copies_.size() ? first_copies_[event] : event;
  }
  // As "cycles:u" for "cpu_atom/cycles/u". An event without copies keeps its name.
  std::string shared_name(std::uint32_t event) const;

  // Fills in the type of each sample, by its event or else by its CPU.
  void label(Batch& batch) const;

 private:
  std::uint32_t type_named(std::string_view name);
  void pair_copies(const std::map<std::uint32_t, std::string>& pmu_names);

  const std::vector<events::Event>& events_;
  std::vector<std::string> names_{""};
  std::map<std::int32_t, std::uint32_t> by_cpu_;
  std::vector<std::uint32_t> by_event_;
  std::vector<std::uint32_t> first_copies_;
  std::vector<bool> has_copies_;
};

}  // namespace perfhost::model
