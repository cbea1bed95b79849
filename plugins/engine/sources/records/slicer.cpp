#include "engine/sources/records/slicer.hpp"

#include <algorithm>
#include <utility>

namespace perfhost::sources {

using perfdata::Stretch;
using Kind = Slice::Setting::Kind;

void Slicer::restart() {
  used_ = rows_ = 0;
  is_open_ = has_guests_ = false;
  processes_.clear();
  by_version_.clear();
  kernels_.clear();
}

Slice& Slicer::open_slice() {
  if (!std::exchange(is_open_, true)) {
    if (used_ == slices_.size()) slices_.emplace_back(catalog_);
    slices_[used_++].restart(rows_);
  }
  return slices_[used_ - 1];
}

// Whether the stretch leaves its process as its first sample does.
bool Slicer::is_steady(const model::Process& process, const Stretch& stretch) const {
  if (process.before_exec && stretch.may_have(PERFHOST_MODE_USER)) return false;
  return std::ranges::all_of(process.jits, [&](const auto& jit) {
    return jit.is_inherited || (stretch.time != stretch.last_time &&
                                jit.table->epoch_at(stretch.last_time) == jit.epoch);
  });
}

// Brings a sample's process up to its moment. Samples need not come in time order, so a JIT may
// also go backwards.
void Slicer::advance(model::Task& task, std::uint8_t mode, std::uint64_t time) {
  auto& process = *task.process;
  if (process.before_exec && mode == PERFHOST_MODE_USER) history_.finish_exec(task, time);
  for (auto& jit : process.jits) {
    const auto epoch = jit.is_inherited ? jit.epoch : jit.table->epoch_at(time);
    if (std::exchange(jit.epoch, epoch) != epoch) history_.mark_changed(process);
  }
}

Slice::Setting Slicer::setting_of(model::Task& task, std::int32_t pid, bool in_guest) {
  // Chains are cached by the version of a process, which others may share.
  if (in_guest && guest_runners_.insert(task.pid).second) history_.mark_changed(*task.process);
  has_guests_ = has_guests_ || in_guest;
  auto& process = by_version_[task.process->version];
  if (process == nullptr) process = &processes_.emplace_back(*task.process);
  if (kernels_.empty() || kernels_.back().version != history_.kernel().version)
    kernels_.push_back(history_.kernel());
  return {history_.thread_as_sampled(task, pid),
          {process, &kernels_.back(), task.pid, in_guest ? &guests_ : nullptr}};
}

// The sample carries the counts of a whole group. Each member gets what it has gained. Threads
// that inherit a counter share its id but not its count, and a tid may be used again.
void Slicer::add_gains(const Stretch& sample, Slice::Setting& setting) {
  const auto counters = events_.layout(sample.event).tail({sample.bytes, metadata_.order}).counters;
  if (counters.id_position == 0) return;
  auto& gains = open_slice().gains;
  setting.kind = Kind::gains;
  setting.first = static_cast<std::uint32_t>(gains.size());
  const std::int32_t tid = metadata_.events[sample.event].attributes.inherit ? sample.tid : 0;
  for (std::size_t index = 0; index < counters.size(); ++index) {
    const auto [id, value] = counters[index];
    const std::uint32_t member = events_.event_with_id(id);
    const std::uint64_t last = std::exchange(counter_values_[{id, tid}], value);
    const std::uint64_t gain = value >= last ? value - last : value;
    if (member != perfdata::EventIndex::unknown && gain != 0) gains.push_back({member, gain});
  }
  setting.rows = static_cast<std::uint32_t>(gains.size()) - setting.first;
}

void Slicer::push(const Stretch& stretch, const Slice::Setting& setting) {
  auto& slice = open_slice();
  slice.stretches.push_back(stretch);
  slice.settings.push_back(setting);
  slice.end_row = rows_ += setting.rows;
}

void Slicer::add(Stretch stretch) {
  if (stretch.samples == 0) {
    // It only keeps the samples on its two sides apart.
    if (is_open_ && open_slice().stretches.back().samples != 0) push(stretch, {});
    return;
  }
  auto& task = history_.task(stretch.pid, stretch.tid);
  const auto& layout = events_.layout(stretch.event);
  const bool has_counts = metadata_.events[stretch.event].has(PERF_SAMPLE_READ);
  const bool in_guest =
      stretch.may_have(PERFHOST_MODE_GUEST_KERNEL) || stretch.may_have(PERFHOST_MODE_GUEST_USER);
  for (bool is_whole = false; !is_whole && stretch.samples != 0;) {
    if (task.process->before_exec || !task.process->jits.empty()) {
      const kernel::Record first(stretch.bytes, metadata_.order);
      advance(task, first.mode(), layout.time(first));
    }
    is_whole = !has_counts && is_steady(*task.process, stretch);
    const auto part = is_whole ? stretch : stretch.take_first(layout, metadata_.order);
    auto setting = setting_of(task, stretch.pid, in_guest);
    setting.rows = part.samples;
    if (has_counts) add_gains(part, setting);
    push(part, setting);
  }
}

void Slicer::add(const DecodedSample& sample) {
  auto& task = history_.task(sample.head.pid, sample.head.tid);
  advance(task, sample.mode, sample.head.time);
  auto setting = setting_of(task, sample.head.pid, model::is_guest_mode(sample.mode));
  auto& slice = open_slice();
  const auto* last = slice.settings.empty() ? nullptr : &slice.settings.back();
  if (last == nullptr || last->kind != Kind::decoded || last->thread != setting.thread ||
      last->spaces != setting.spaces) {
    setting.kind = Kind::decoded;
    setting.first = static_cast<std::uint32_t>(slice.decoded.size());
    push({}, setting);
  }
  slice.decoded.push_back(&sample);
  ++slice.settings.back().rows;
  slice.end_row = ++rows_;
}

}  // namespace perfhost::sources
