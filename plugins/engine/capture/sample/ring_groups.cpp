#include "engine/capture/sample/ring_groups.hpp"

#include <algorithm>

#include "os/scheduling.hpp"

namespace perfhost::capture {

RingGroups::RingGroups(const std::vector<EventBuffer*>& buffers,
                       std::span<const BufferPlace> places, const perfdata::EventIndex& events,
                       const DuplicateFilter& duplicates)
    : events_(events) {
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    const auto& [group, drained_on] = places[index];
    if (group == groups_.size()) groups_.push_back({{}, duplicates});
    groups_[group].buffers.push_back(buffers[index]);
    groups_[group].drained_on.push_back(drained_on);
  }
}

void RingGroups::mark() {
  busy_.clear();
  for (std::size_t index = 0; index < groups_.size(); ++index) {
    if (std::ranges::count_if(groups_[index].buffers, &EventBuffer::mark) != 0)
      busy_.push_back(index);
  }
}

bool RingGroups::has_huge_samples() const {
  return std::ranges::any_of(busy_, [this](std::size_t index) {
    return std::ranges::any_of(groups_[index].buffers, &EventBuffer::has_huge_samples);
  });
}

void RingGroups::drain_into(Round& round, const Shortcut& shortcut) {
  round.parts.resize(groups_.size());
  executor_.delegate_each_index(busy_.size(), [&](std::size_t index) {
    const std::size_t group = busy_[index];
    auto& [buffers, duplicates, drained_on] = groups_[group];
    auto& part = round.parts[group];
    EventBuffer::Take take;
    if (shortcut && !duplicates.is_on())
      take = [&](kernel::Record sample, const StackPieces& pieces) {
        return shortcut(group, sample, pieces, part.rewritten);
      };
    const std::size_t start = part.records.size();
    for (std::size_t ring = 0; ring < buffers.size(); ++ring) {
      const kernel::Affinity affinity(drained_on[ring]);
      buffers[ring]->drain_into(part.records, events_, take);
    }
    if (duplicates.is_on()) duplicates.remove_duplicates(part.records, start);
  });
}

void RingGroups::note_exits(std::string_view tracked) {
  if (groups_.empty() || !groups_.front().duplicates.is_on()) return;
  kernel::for_each_record(tracked, [this](kernel::Record record) {
    if (record.type() != PERF_RECORD_EXIT) return;
    for (auto& group : groups_) group.duplicates.forget(kernel::TaskRecord::parse(record).tid);
  });
}

}  // namespace perfhost::capture
