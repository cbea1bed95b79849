#pragma once

#include <array>
#include <string>
#include <variant>
#include <vector>

#include "engine/query/grouping/sort_key.hpp"

namespace perfhost::query {
class Recording;
}

namespace perfhost::grouping {

enum class Measure : std::uint8_t {
  children,
  overhead,
  samples,
  period,
  children_period,
  // Shares by privilege level.
  kernel,
  user,
  guest_kernel,
  guest_user
};

inline constexpr auto measure_names = std::to_array<std::pair<std::string_view, Measure>>(
    {{"overhead", Measure::overhead},
     {"overhead_children", Measure::children},
     {"sample", Measure::samples},
     {"samples", Measure::samples},
     {"period", Measure::period},
     {"period_children", Measure::children_period},
     {"overhead_sys", Measure::kernel},
     {"overhead_us", Measure::user},
     {"overhead_guest_sys", Measure::guest_kernel},
     {"overhead_guest_us", Measure::guest_user}});

// A measure, or an index into Layout::keys.
using Field = std::variant<Measure, std::size_t>;

inline bool is_key(const Field& field) { return std::holds_alternative<std::size_t>(field); }

struct LayoutRequest {
  std::string sort;    // As typed after -s. Empty for the default.
  std::string fields;  // As typed after -F.
  bool children = false;
  bool hierarchy = false;
  bool show_samples = false;
  bool show_period = false;
  bool show_modes = false;
  bool show_parent = false;
  bool shows_raw_fields = false;  // Of tracepoints, by default.
  bool shows_guests = false;      // Among the modes.
  std::optional<bool> branches;   // If it is not set, a key on branches turns it on.
  std::string usual_keys;  // Optional. Takes the place of the default that suits the samples.
  std::uint32_t leading_member = 0;
};

// What groups the rows, what orders them and what is shown.
struct Layout {
  std::vector<KeyProvider> keys;
  std::vector<Field> order;
  std::vector<Field> columns;
  std::vector<std::uint32_t> levels;  // For each key, from 1. Empty unless there is a hierarchy.
  bool children = false;
  bool branches = false;  // A row counts branches, not samples.
  std::uint32_t leading_member =
      0;  // The event of a group that orders the rows, if it has so many.

  bool has_key_on(std::uint32_t dependency) const;
  bool has_modes() const;
  // Without the keys that are for other events alone.
  Layout for_events(std::span<const std::uint32_t> events) const;
};

// Loads the keys, and follows perf's rules for combining -s with -F.
Layout make_layout(query::Recording& recording, const LayoutRequest& request);
// The same without the keys that depend on a recording, such as its tracepoints' fields.
Layout make_layout(const Host& host, const LayoutRequest& request);

}  // namespace perfhost::grouping
