#include "engine/capture/sample/round_writer.hpp"

namespace perfhost::capture {

RoundWriter::RoundWriter(Rewriter* rewriter, RecordingFiles& files, std::size_t part_count)
    : rewriter_(rewriter), files_(files) {
  if (rewriter == nullptr) return;
  order_.emplace(rewriter->index());
  while (workers_.size() < part_count) workers_.emplace_back(*rewriter);
}

void RoundWriter::play_tracked(Round& round, std::optional<std::uint64_t> now) {
  if (!order_ || round.is_played) return;

  // As for a reader, no sample is older than all of the round before the last.
  settled_times_ = {std::max(round.settled_time, settled_times_[0]), settled_times_[0],
                    settled_times_[1]};
  if (!workers_.empty()) rewriter_->keep_past_from(settled_times_[2]);
  auto& [records, rewritten] = round.tracked;
  for (const auto& [time, bytes] : order_->release(records, now ? UINT64_MAX : settled_times_[0])) {
    rewriter_->play({bytes, kernel::ByteOrder::native}, time, rewritten);
  }
  rewriter_->end_round(rewritten);
  if (now) rewriter_->settle(*now, rewritten);
  round.is_played = true;
}

RingGroups::Shortcut RoundWriter::start_early(Round& round) {
  if (workers_.empty()) return {};
  play_tracked(round, std::nullopt);
  return
      [this](std::size_t part, kernel::Record sample, const StackPieces& pieces, std::string& out) {
        using unwind::Patience;
        return workers_[part].add(sample, pieces,
                                  pieces.are_huge() ? Patience::for_files : Patience::none, out);
      };
}

void RoundWriter::write_records(std::string& records) {
  if (own_samples_) own_samples_->remove_from(records);
  files_.write(records);
}

void RoundWriter::write_part(Round::Part& part, std::size_t index) {
  if (rewriter_ == nullptr) return write_records(part.records);
  kernel::for_each_record(
      part.records, [&](kernel::Record record) { workers_[index].add(record, part.rewritten); });
  if (const auto names = rewriter_->take_new_names(); !names.empty()) files_.write(names);
  write_records(part.rewritten);
}

void RoundWriter::write(Round& round, std::optional<std::uint64_t> now) {
  play_tracked(round, now);
  write_records(rewriter_ != nullptr ? round.tracked.rewritten : round.tracked.records);
  std::vector<std::size_t> busy;
  for (std::size_t index = 0; index < round.parts.size(); ++index) {
    if (!round.parts[index].records.empty() || !round.parts[index].rewritten.empty())
      busy.push_back(index);
  }
  executor_.delegate_each_index(
      busy.size(), [&](std::size_t index) { write_part(round.parts[busy[index]], busy[index]); });
  for (auto& worker : workers_) worker.settle();
  files_.end_round();
  round.clear();
}

}  // namespace perfhost::capture
