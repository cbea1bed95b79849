#pragma once

#include "engine/probes/places.hpp"

namespace perfhost::probes {

struct PlannedProbe {
  kernel::Probe probe;
  std::string description;
  std::string request;  // As the user wrote it.
};

// Turns requests into probes, and gives them names that are free.
class Planner {
 public:
  struct Settings {
    Search search;
    std::size_t most_places = 128;
    bool renames = false;  // Whether a name that is taken gets a number.
    std::function<bool(const std::string& group, const std::string& name)> is_taken;
  };

  explicit Planner(Settings settings) : settings_(std::move(settings)) {}

  // Throws Error with the cause.
  void add(Program& program, const Request& request);
  const std::vector<PlannedProbe>& probes() const { return probes_; }

 private:
  std::string free_name(const kernel::Probe& probe, bool may_rename) const;

  Settings settings_;
  std::vector<PlannedProbe> probes_;
};

}  // namespace perfhost::probes
