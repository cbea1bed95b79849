#pragma once

#include <optional>
#include <perfhost/host.hpp>
#include <perfhost/profile.hpp>

#include "support/ids.hpp"
#include "support/stack_sums.hpp"

namespace perfhost::samples {

bool counts_nanoseconds(const Event& event);
bool is_tracepoint(const Event& event);

// Reads tracepoints' own fields, which are those not named common_*.
class Payloads {
 public:
  explicit Payloads(const Profile& profile) : profile_(profile) {}

  // The span lasts as long as this object.
  std::span<const EventField> fields(std::uint32_t event);

  // An object with a member for each field.
  std::string json(const Sample& sample);

 private:
  Profile profile_;
  ById<std::optional<std::vector<EventField>>> fields_;
};

// For a format that shows one event: drops the sums of all but the first, with a warning.
void keep_first_event(std::vector<StackSum>& sums, const Profile& profile, const Host& host);

// For a format that has a column for each event in each row, so that its size is their product.
void require_few_events(std::size_t count);

}  // namespace perfhost::samples
