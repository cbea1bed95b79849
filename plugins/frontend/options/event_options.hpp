#pragma once

#include <perfhost/options.hpp>

#include "engine/events/event_catalog.hpp"

namespace perfhost::frontend {

// The options that choose events. Their order matters, and their meaning needs the plugins, so they
// are kept as typed until the command runs.
class EventOptions {
 public:
  void declare(Options& options, std::string help);
  void declare_cgroups(Options& options);

  // As -e before all other options.
  void put_first(const std::vector<std::string>& lists) {
    auto place = uses_.begin();
    for (const auto& list : lists) place = uses_.insert(place, {Kind::events, list}) + 1;
  }
  void keep_to(bool user, bool kernel) {
    all_user_ = user;
    all_kernel_ = kernel;
  }  // As --all-user and --all-kernel do.

  std::vector<events::EventRequest> resolve(events::EventCatalog& catalog) const;

  bool names_events() const;
  bool names_cgroups() const;
  // Applies a lone -G NAME, --all-user and --all-kernel, once the command has added its own events.
  void apply_to_all(std::span<events::EventRequest> events) const;

 private:
  enum class Kind : std::uint8_t { events, pfm_events, filter, cgroups };
  struct Use {
    Kind kind;
    std::string text;
  };

  void declare_one(Options& options, Kind kind, std::string_view names, std::string value,
                   std::string help);

  std::vector<Use> uses_;
  bool all_user_ = false;
  bool all_kernel_ = false;
};

}  // namespace perfhost::frontend
