#pragma once

#include <perfhost/stored_profile.hpp>
#include <set>
#include <string>

#include "stores/common/schema.hpp"

namespace perfhost::stores::clickhouse {

// The statements that read a selection. Series with the same kept labels are one group.
class Queries {
 public:
  explicit Queries(const StoreSelection& selection);

  // Group, event, unit, label names and values of one of its series, services, start, end, windows,
  // samples, period and stored sums.
  std::string groups() const;

  // Both give group, stack, a second of the slot, samples and period.
  std::string totals() const;
  std::string sums(const std::set<std::string>& services, bool merges_copies) const;

  // The id and those columns, for the ids in the table `wanted`.
  std::string described(std::string_view table, std::string_view columns,
                        const std::set<std::string>& services) const;

 private:
  std::string counted_windows(std::string_view columns) const;
  std::string in_time() const;
  std::string slot_key() const;
  std::string slot_second() const;

  const StoreSelection& selection_;
  SelectedTimes times_;
};

}  // namespace perfhost::stores::clickhouse
