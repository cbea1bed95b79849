#pragma once

#include <map>
#include <perfhost/table_builder.hpp>

#include "engine/query/recording.hpp"

namespace perfhost::query {

// report -T: what each thread had counted when it ended, which `record --stat` has the kernel note.
class ThreadCounts {
 public:
  // Call this before the reading starts, and outlive that.
  void follow(Recording& recording);

  bool empty() const { return counts_.empty(); }
  TableBuilder table(std::span<const events::Event> events) const;  // A column for each event.
  TableBuilder list(std::span<const events::Event> events) const;   // A row for each count.

 private:
  void add(kernel::Record record, std::uint32_t event, const events::Event& recorded);

  // By pid and tid, and then by event.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::map<std::uint32_t, std::uint64_t>> counts_;
};

}  // namespace perfhost::query
