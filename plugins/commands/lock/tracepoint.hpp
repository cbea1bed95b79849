#pragma once

#include <optional>
#include <perfhost/profile.hpp>

namespace perfhost::lock {

// A tracepoint of a recording, and the fields that are read of it.
class Tracepoint {
 public:
  // Throws if the recording has it, but without times or without one of the fields.
  Tracepoint(const Profile& profile, std::string_view name, std::string_view fields);

  bool is_recorded() const { return event_.has_value(); }
  bool took(const Sample& sample) const { return sample.event == event_; }
  std::uint64_t field(const Sample& sample, std::size_t position) const {
    return profile_.field_value(sample, fields_[position]).integer;
  }

 private:
  const Profile& profile_;
  std::optional<std::uint32_t> event_;
  std::vector<std::uint32_t> fields_;
};

}  // namespace perfhost::lock
