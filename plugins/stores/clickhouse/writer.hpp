#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "database.hpp"
#include "stores/common/window_rows.hpp"

namespace perfhost::stores::clickhouse {

// No transaction spans tables or shards, and an insert that seems to have failed may yet succeed.
// So each attempt marks its samples as its own, and ends with its rows of `windows`, which are one
// block on one shard. Readers count the samples of one attempt that got so far.
class Writer {
 public:
  explicit Writer(Database& database) : database_(database) {}

  WindowOutcome write(const Window& window);

 private:
  using Sent = boost::unordered_flat_set<std::uint64_t>;

  bool is_stored(const Window& window, const WindowRows& rows);
  void send_stacks(const StoredProfile& profile, const WindowRows& rows);
  void send_sums(const Window& window, const WindowRows& rows);

  Database& database_;
  Sent sent_;  // Digests of the frames and stacks that the store has, with their day and service.
  std::uint64_t settings_changed_ = 0;
  // No two attempts have the same run and start. A run lasts long, so that its id packs well.
  std::uint64_t run_ = 0;
  std::uint32_t latest_start_ = UINT32_MAX;
};

}  // namespace perfhost::stores::clickhouse
