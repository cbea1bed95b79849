#pragma once

#include <functional>
#include <optional>
#include <perfhost/table_builder.hpp>

#include "rows.hpp"

namespace perfhost::lock {

std::string duration_text(std::uint64_t nanoseconds);

// Makes tables of the rows of one kind.
class Tables {
 public:
  Tables(const Profile& profile, const Contention& contention, CallSites& sites, RowKind kind)
      : profile_(profile), contention_(contention), sites_(sites), kind_(kind) {}

  TableBuilder summary(std::span<const Row> rows, std::span<const Statistic> statistics) const;

  struct StackLimits {
    std::size_t stacks;  // For the waiters of a row, and for its holders.
    std::size_t frames;
  };
  TableBuilder stacks(std::span<const Row> rows, StackLimits limits) const;

 private:
  // Nanoseconds by what `describe` says of their calls, the most first.
  using Shares = std::vector<std::pair<std::string, std::uint64_t>>;
  using Describe = std::function<std::string(const CallSite&)>;
  Shares waiters_of(const Row& row, const Describe& describe) const;
  Shares holders_of(const Row& row, const Describe& describe) const;

  void add_lock_columns(TableBuilder& table, std::span<const Row> rows) const;
  bool is_by_thread() const { return kind_ == RowKind::thread || kind_ == RowKind::owner; }
  std::optional<Thread> thread_of(const Row& row) const;
  std::string title_of(const Row& row) const;

  const Profile& profile_;
  const Contention& contention_;
  CallSites& sites_;
  RowKind kind_;
};

}  // namespace perfhost::lock
