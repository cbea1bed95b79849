#include "stores/common/schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "support/units.hpp"

namespace perfhost::stores {

namespace {

std::uint32_t next_second(std::uint64_t time) {
  const std::uint64_t second =
      time / nanoseconds_a_second + (time % nanoseconds_a_second != 0 ? 1 : 0);
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(second, end_of_time));
}

}  // namespace

void require_known_version(std::uint64_t version, std::string_view store_name) {
  if (version == schema_version) return;
  throw Error(fmt::format("{} has version {} of the schema, and this perfhost knows version {}{}",
                          store_name, version, schema_version,
                          version > schema_version ? ": use a newer perfhost" : ""));
}

std::uint32_t oldest_kept(std::uint32_t retention_days, std::time_t now) {
  const auto today = static_cast<std::uint32_t>(now / seconds_a_day);
  if (retention_days == 0 || retention_days > today) return 0;
  return (today - retention_days) * seconds_a_day;
}

SelectedTimes::SelectedTimes(const StoreSelection& selection)
    : from_(next_second(selection.from)),
      until_(selection.until != 0 ? next_second(selection.until) : end_of_time),
      origin_(selection.from),
      slot_width_(selection.slot_width) {}

std::uint64_t SelectedTimes::slot_start(std::uint32_t second) const {
  if (slot_width_ == 0) return origin_;
  const std::uint64_t time = second * nanoseconds_a_second;
  return time - (time - origin_) % slot_width_;
}

}  // namespace perfhost::stores
