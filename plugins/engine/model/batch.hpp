#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <perfhost/plugin.hpp>
#include <span>
#include <vector>

#include "abi/sample_layout.hpp"
#include "engine/events/trace_error.hpp"
#include "engine/model/catalog.hpp"
#include "support/stack_sums.hpp"

namespace perfhost::model {

// A record that is no sample, and where it falls among the samples.
struct OtherRecord {
  std::uint32_t next_row;
  std::optional<kernel::Record> record;  // Nothing for an error that a decoder has just met.
  kernel::Trailer origin;
  std::uint32_t event = no_id;
  ThreadId subject = ThreadId::none();  // The thread that it is about, as that is afterwards.
  std::shared_ptr<const events::TraceError> trace_error;
};

// What few readers want of samples. profile.h in the SDK says what each column means.
struct Details {
  // The sample as the kernel wrote it, for all that has no column. Null for any other.
  std::vector<const char*> record;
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
  std::vector<std::uint32_t> flow;        // PERFHOST_FLOW_* bits.
  std::vector<std::uint32_t> call_depth;  // After that branch.
  std::vector<std::uint32_t> branch_offsets{0};
  std::vector<perfhost_branch> branches;

  void add_blank();                 // A row of zeros, without branches.
  void resize(std::uint32_t rows);  // With such rows.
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

  // Each of these is empty where it has nothing to say.
  std::vector<std::uint32_t> core_type;
  std::vector<std::uint64_t> sample_count;
  std::vector<perfhost_wait> wait;
  std::vector<Cut::Cause> cut;            // Where unwinding gave up, and no frame says so.
  std::vector<std::uint8_t> is_rejected;  // By a stack filter.

  // Each is empty unless ReadSettings asks for it.
  Details details;
  std::vector<OtherRecord> others;
  std::vector<perfhost_change> changes;

  bool empty() const { return count == 0 && others.empty() && changes.empty(); }
  Weight weight(std::uint32_t row) const {
    return {period[row], sample_count.empty() ? 1 : sample_count[row]};
  }
  bool rejects(std::uint32_t row) const { return !is_rejected.empty() && is_rejected[row] != 0; }

  std::uint32_t add_row() {
    if (count == event.size()) [[unlikely]] {
      make_room(2 * count + 64);
    }
    return count++;
  }

  // Any new rows are to be filled in.
  void resize(std::uint32_t rows) {
    if (rows > event.size()) make_room(rows);
    count = rows;
  }
  // Adds the rows of a batch that has the same optional columns, without their details.
  void append(const Batch& more);
  // Copies a row with these of its branches, and returns its new number.
  std::uint32_t add_copy(const Batch& source, std::uint32_t row,
                         std::span<const perfhost_branch> branches);
  // Leaves the rows for which `is_kept` is true.
  void keep_rows(const std::function<bool(std::uint32_t row)>& is_kept, Batch& scratch);

  void clear();
  perfhost_samples view() const;

 private:
  void make_room(std::size_t rows);
};

}  // namespace perfhost::model
