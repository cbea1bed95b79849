#include "engine/capture/sample/duplicate_filter.hpp"

#include "abi/records.hpp"
#include "engine/capture/sample/stack_pieces.hpp"

namespace perfhost::capture {

void DuplicateFilter::remove_duplicates(std::string& records, std::size_t start) {
  std::size_t end = start;
  std::size_t piece_bytes = 0;  // Just before `end`. They go if their sample does.
  for (std::size_t next = start; next < records.size();) {
    const kernel::Record record(records.data() + next, kernel::ByteOrder::native);
    const std::size_t size = record.size();
    const bool is_piece = record.type() == stack_piece_record;
    bool is_kept = true;
    if (record.type() == PERF_RECORD_SAMPLE) {
      auto body = record.body();
      const std::uint64_t id = body.u64();
      body.bytes(12);  // The address and the process.
      const auto slot = slots_->find(id);
      is_kept = slot == slots_->end() ||
                chosen_[body.i32()].try_emplace(slot->second, id).first->second == id;
    } else if (record.type() == PERF_RECORD_EXIT) {
      forget(kernel::TaskRecord::parse(record).tid);
    }
    if (is_kept && end != next) std::memmove(records.data() + end, record.data(), size);
    end = is_kept ? end + size : end - piece_bytes;
    piece_bytes = is_piece ? piece_bytes + size : 0;
    next += size;
  }
  records.resize(end);
}

}  // namespace perfhost::capture
