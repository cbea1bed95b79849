#include "frontend/scripting/walk.hpp"

#include "frontend/scripting/dlfilter.hpp"

namespace perfhost::script {

Walk::Walk(query::Recording& recording, const DlfilterOptions& options) : sample_(recording) {
  recording.ask_for_details();
  recording.settings().in_step = true;
  if (!options.is_given()) return;
  // Its early function also sees the samples that the options reject.
  recording.settings().filtered = false;
  dlfilter_ = std::make_unique<Dlfilter>(options, sample_);
}

Walk::~Walk() = default;

bool Walk::is_kept() {
  if (!dlfilter_) return true;
  auto& filter = sample_.recording().filter();
  const auto& batch = sample_.batch();
  const std::uint32_t row = sample_.row();
  return dlfilter_->keeps(filter.is_in_scope(batch.cpu[row], batch.time[row]) &&
                          filter.accepts_thread(batch.thread[row]) &&
                          (!filter.rejects_code() || filter.accepts_code(batch.location[row])));
}

void Walk::visit(const model::Batch& batch, const std::function<void()>& on_sample,
                 const std::function<void(const model::OtherRecord&)>& on_other) {
  std::uint32_t row = 0;
  const auto visit_samples_before = [&](std::uint32_t end) {
    for (; row < end; ++row) {
      sample_.move_to(batch, row);
      if (is_kept()) on_sample();
    }
    sample_.leave();
  };
  for (const auto& other : batch.others) {
    visit_samples_before(other.next_row);
    on_other(other);
  }
  visit_samples_before(batch.count);
}

void Walk::visit(const model::Batch& batch, const std::function<void(const model::Batch&)>& print) {
  visit(
      batch,
      [&] {
        single_.clear();
        single_.add_copy(batch, sample_.row(), batch.details.branches_of(sample_.row()));
        print(single_);
      },
      [&](model::OtherRecord other) {
        single_.clear();
        other.next_row = 0;
        single_.others.push_back(other);
        print(single_);
      });
}

void Walk::finish() {
  if (dlfilter_) dlfilter_->stop();
}

}  // namespace perfhost::script
