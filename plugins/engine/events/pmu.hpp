#pragma once

#include <map>
#include <optional>

#include "engine/events/event_request.hpp"
#include "system/pmu.hpp"

namespace perfhost::events {

// The bits of an event's attributes that hold one term.
class BitField {
 public:
  // From "config:0-7,32-35". Nothing if it is not so, or names a word that we do not have.
  static std::optional<BitField> parse(std::string_view format);

  std::uint64_t largest() const;
  void store(std::uint64_t value, EventRequest& event) const;

 private:
  int word_ = 0;
  std::uint64_t mask_ = 0;
};

// A PMU of the machine, or one that it is assumed to have. Its files are read when first needed.
class Pmu {
 public:
  using Formats = std::map<std::string, std::string>;

  explicit Pmu(kernel::Pmu device) : device_(std::move(device)) {}
  Pmu(kernel::Pmu device, Formats formats, const std::map<std::string, std::string>& aliases);

  const kernel::Pmu& device() const { return device_; }
  const std::string& name() const { return device_.name; }
  bool is_assumed() const { return device_.folder.empty(); }

  // As in sysfs, or without "uncore_" before it or the number of its box after it; or a glob.
  bool answers_to(const std::string& pattern) const;

  const Formats& formats() const;
  const std::vector<std::string>& alias_names() const;
  std::optional<kernel::PmuAlias> find_alias(std::string_view alias) const;

 private:
  kernel::Pmu device_;
  std::map<std::string, std::string> assumed_aliases_;
  mutable std::optional<Formats> formats_;
  mutable std::optional<std::vector<std::string>> alias_names_;
};

}  // namespace perfhost::events
