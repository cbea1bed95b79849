#pragma once

#include <perfhost/plugin.hpp>
#include <span>
#include <vector>

#include "engine/model/catalog.hpp"

namespace perfhost::profile {

// A record that is no sample, and where it falls among the samples.
struct OtherRecord {
  std::uint32_t next_row;
  const char* bytes;
  std::uint64_t time;
};

// What few readers want of samples. profile.h in the SDK says what each column means.
struct Details {
  std::vector<const char*> record;  // The sample as recorded, for all that has no column.
  std::vector<std::uint64_t> address;
  std::vector<LocationId> address_location;
  std::vector<std::uint64_t> physical_address;
  std::vector<std::uint64_t> weight;
  std::vector<std::uint32_t> latencies;
  std::vector<std::uint64_t> data_source;
  std::vector<std::uint64_t> transaction;
  std::vector<std::uint64_t> cgroup;
  std::vector<std::uint64_t> data_page_size;
  std::vector<std::uint64_t> code_page_size;
  std::vector<perfhost_string> payload;
  std::vector<std::uint32_t> flow;
  std::vector<std::uint32_t> branch_offsets{0};
  std::vector<perfhost_branch> branches;

  bool empty() const { return record.empty(); }
  std::span<const perfhost_branch> branches_of(std::uint32_t row) const {
    return std::span(branches).subspan(branch_offsets[row],
                                       branch_offsets[row + 1] - branch_offsets[row]);
  }
};

// Samples as columns. Only the first `count` values of each are in use.
struct Batch {
  std::uint32_t count = 0;
  std::vector<std::uint32_t> event;
  std::vector<ThreadId> thread;
  std::vector<LocationId> location;
  std::vector<StackId> stack;
  std::vector<std::int32_t> cpu;
  std::vector<std::uint64_t> time;
  std::vector<std::uint64_t> period;
  std::vector<std::uint64_t> ip;
  std::vector<std::uint32_t> core_type;  // Empty unless the CPU has several.

  // Each is empty unless ReadSettings asks for it.
  Details details;
  std::vector<OtherRecord> others;

  std::uint32_t add_row() {
    if (count == event.size()) [[unlikely]] {
      grow();
    }
    return count++;
  }

  // Copies a row with these of its branches, and returns its new number.
  std::uint32_t add_copy(const Batch& source, std::uint32_t row,
                         std::span<const perfhost_branch> branches);
  void clear();
  perfhost_samples view() const;

 private:
  void grow();
};

}  // namespace perfhost::profile
