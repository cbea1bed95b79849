#include "engine/query/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/base/at_exit.hpp"
#include "engine/query/borrowed_stacks.hpp"
#include "engine/query/branch_history.hpp"
#include "engine/query/field_weight.hpp"
#include "engine/query/profile_interface.hpp"
#include "engine/query/quality/quality.hpp"
#include "engine/query/reading_details.hpp"
#include "engine/query/stack_filters.hpp"
#include "engine/query/wall-time/wall_time.hpp"
#include "engine/tracepoints/tracepoints.hpp"

namespace perfhost::query {

namespace {

bool has_any_field(std::span<const events::Event> events, std::uint64_t fields) {
  return std::ranges::any_of(events, [&](const auto& event) { return event.has(fields); });
}

}  // namespace

Recording::Recording(std::unique_ptr<model::SampleSource> source,
                     std::unique_ptr<Progress> progress, Reopen reopen)
    : source_(std::move(source)),
      progress_(std::move(progress)),
      reopen_(std::move(reopen)),
      core_types_(description(), source_->events()),
      filter_(*source_, core_types_, [this] { look_ahead(); }),
      switch_(settings().switches, source_->events(), core_types_),
      wall_time_(WallTime::of(*source_)) {
  name_merged_events();
}

Recording::~Recording() = default;

bool Recording::is_merged_away(std::uint32_t event) const {
  return (!merged_events_.empty() && core_types_.first_copy_of(event) != event) ||
         (wall_time_ && wall_time_->is_merged_away(event));
}

std::string Recording::architecture() const {
  const auto& recorded = description().architecture;
  return recorded.empty() ? kernel::Machine::architecture() : recorded;
}

const perfhost_profile* Recording::profile() {
  if (!interface_) interface_ = std::make_unique<ProfileInterface>(*this);
  return interface_->get();
}

tracepoints::Tracepoints& Recording::tracepoints() {
  if (tracepoints_) return *tracepoints_;
  const auto find_function = [this](std::uint64_t address) -> tracepoints::KernelFunction {
    const auto* mapping = source_->history().kernel().find(address);
    if (mapping == nullptr) return {};
    const auto& binary = catalog().files[mapping->file].binary;
    const auto function = binary ? binary->function_at(address + mapping->bias) : std::nullopt;
    if (!function) return {};
    return {names().demangler().choose(function->aliases).name, function->start - mapping->bias};
  };
  tracepoints_ = std::make_unique<tracepoints::Tracepoints>(source_->tracing_data(), find_function);
  return *tracepoints_;
}

const tracepoints::Tracepoint* Recording::tracepoint(std::uint32_t event) {
  const auto& attributes = events()[event].attributes;
  return attributes.type == PERF_TYPE_TRACEPOINT ? tracepoints().find(attributes.config) : nullptr;
}

bool Recording::has_stacks() const {
  return std::ranges::any_of(events(), &events::Event::has_stacks) ||
         (settings().adds_branches && std::ranges::any_of(events(), BranchHistory::is_recorded_by));
}

bool Recording::has_branches() const { return has_any_field(events(), PERF_SAMPLE_BRANCH_STACK); }

bool Recording::has_details() const {
  return has_any_field(events(), PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW | PERF_SAMPLE_PHYS_ADDR |
                                     PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC |
                                     PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_CGROUP |
                                     PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE |
                                     PERF_SAMPLE_BRANCH_STACK);
}

void Recording::ask_for_quality() {
  if (!quality_) quality_ = std::make_unique<Quality>();
}

// The samples of a sum must also be alike in all that the filter and the types of cores look at.
void Recording::allow_sums(model::ReadSettings::Distinguish distinguish) {
  if (wall_time_ || switch_.is_used() || settings().borrows_stacks || settings().stitches_calls)
    return;
  settings().ordered_samples = false;
  settings().sums = true;
  settings().distinguish = distinguish;
  if (!filter_.narrows_scope() && !core_types_.are_several()) return;
  settings().distinguish = [this, more = std::move(distinguish)](
                               const model::Batch& batch, std::span<std::uint64_t> distinctions) {
    for (std::uint32_t row = 0; row < batch.count; ++row) {
      distinctions[row] = static_cast<std::uint32_t>(batch.cpu[row]) << 2 |
                          (filter_.is_in_scope(batch.cpu[row], batch.time[row]) ? 2U : 0U);
    }
    if (more) more(batch, distinctions);
  };
}

void Recording::sum_in_slots(std::uint64_t start, std::uint64_t width) {
  if (width == 0) throw Error("a slot of time needs a width");
  if (settings().changes) return;  // Those stay in time order.
  allow_sums([start, width](const model::Batch& batch, std::span<std::uint64_t> distinctions) {
    std::uint64_t slot = 0;
    for (std::uint32_t row = 0; row < batch.count; ++row) {
      const std::uint64_t elapsed = std::max(batch.time[row], start) - start;
      if (elapsed - slot * width >= width) slot = elapsed / width;
      // The CPUs may be in two neighbouring slots at once. Slots of different widths must differ.
      distinctions[row] =
          digest_with(digest_with(distinctions[row] | (slot & 1), width), slot >> 32) ^ slot << 32;
    }
  });
}

// A pipe or a decoder may add events at any time.
void Recording::name_merged_events() {
  if (!settings().merges_cores || !core_types_.are_several()) return;
  const auto& recorded = source_->events();
  for (auto id = static_cast<std::uint32_t>(merged_events_.size()); id < recorded.size(); ++id) {
    auto& event = merged_events_.emplace_back(recorded[id]);
    if (core_types_.first_copy_of(id) == id) event.name = core_types_.shared_name(id);
  }
}

void Recording::apply_core_types() {
  core_types_.label(batch_);
  if (!settings().merges_cores) return;
  name_merged_events();
  for (auto& event : std::span(batch_.event).first(batch_.count))
    event = core_types_.first_copy_of(event);
}

void Recording::prepare_added_frames() {
  auto& wanted = settings();
  if (!wanted.stacks) return;
  if (wanted.stitches_calls) wanted.details = wanted.ordered_samples = true;
  if (wanted.borrows_stacks) {
    wanted.ordered_samples = true;
    borrow_stacks_ = BorrowedStacks(*source_);
  }
  if (wanted.adds_branches) {
    wanted.details = true;
    branch_history_ = std::make_unique<BranchHistory>(*source_);
  }
}

void Recording::start() {
  auto& wanted = settings();
  if (!wanted.stack_filters.empty()) wanted.stacks = true;
  if (wall_time_) wanted.stacks = wanted.ordered_samples = true;
  if (switch_.is_used()) wanted.ordered_samples = true;
  prepare_added_frames();
  const auto weight_field = host().option("weigh-by");
  if (weight_field) check_weight_field(*this, weight_field->value);
  if (wanted.weighs || weight_field) wanted.details = true;
  if (wanted.changes) source_->history().keep_past();
  if (wanted.advice != model::Advice::none) ask_for_quality();
  source_->start();
  name_merged_events();
  if (wanted.inlines && (wanted.stacks || branch_history_)) names().include_inlines();
  if (!wanted.stack_filters.empty()) stack_filters_ = std::make_unique<StackFilters>(*this);
}

void Recording::apply_filter() {
  const bool rejects =
      !settings().keeps_rejected && (filter_.rejects_threads() || filter_.rejects_code());
  if (!settings().filtered || (!rejects && !filter_.narrows_scope())) return;
  batch_.keep_rows(
      [&](std::uint32_t row) {
        if (!filter_.is_in_scope(batch_.cpu[row], batch_.time[row]) ||
            !filter_.accepts_event(batch_.event[row]))
          return false;
        return !rejects || (filter_.accepts_thread(batch_.thread[row]) &&
                            filter_.accepts_code(batch_.location[row]));
      },
      scratch_);
}

void Recording::look_ahead() {
  if (has_ended_ || !reopen_) return;
  auto plain = settings();
  plain.filter = {};
  plain.stack_filters.clear();
  plain.switches = {};
  plain.socket.reset();
  plain.changes = plain.other_records = plain.in_step = false;
  plain.advice = model::Advice::none;
  Recording whole(reopen_(plain));
  whole.allow_sums();
  while (whole.next() != nullptr) {
  }
  filter_.note_functions(whole.catalog(), whole.names());
}

bool Recording::fill() {
  is_filling_ = true;
  const AtExit end([this] { is_filling_ = false; });
  return source_->fill(batch_);
}

const model::Batch* Recording::next() {
  if (!std::exchange(has_started_, true)) start();
  for (batch_.clear(); batch_.empty();) {
    batch_.clear();
    has_ended_ = !fill();
    if (has_ended_) {
      final_totals_ = source_->totals();
      if (progress_) progress_->finish_reading();
      return nullptr;
    }
    if (borrow_stacks_) borrow_stacks_(batch_);
    if (switch_.is_used())
      batch_.keep_rows([this](auto row) { return switch_.passes(batch_.event[row]); }, scratch_);
    if (const auto field = host().option("weigh-by")) weigh_by_field(*this, field->value, batch_);
    if (wall_time_)
      wall_time_->apply(batch_, settings().filtered ? filter_.times() : std::span<const Range>(),
                        scratch_);
    // A stack's flaws are those that it was recorded with, and the other filters see what is shown.
    if (!stack_filters_) apply_filter();
    if (quality_) quality_->count(batch_);
    if (branch_history_) branch_history_->apply(batch_);
    if (!stack_filters_) continue;
    stack_filters_->apply(batch_);
    apply_filter();
    if (!settings().keeps_rejected)
      batch_.keep_rows([this](std::uint32_t row) { return !batch_.rejects(row); }, scratch_);
  }

  if (core_types_.are_several()) apply_core_types();
  if (progress_) progress_->set_done(source_->bytes_read());
  samples_given_ += batch_.sample_count.empty()
                        ? batch_.count
                        : std::reduce(batch_.sample_count.begin(), batch_.sample_count.end());
  for (const auto& observer : observers_) observer(batch_);
  return &batch_;
}

void Recording::conclude() {
  progress_.reset();
  tell_of_reading(*this);
  const auto met = totals();
  for (const auto& warning : met.damage) host().warn(warning);
  if (const std::uint64_t count = tracepoints_ ? tracepoints_->damaged_payloads() : 0) {
    host().warn(fmt::format("{} payloads do not fit the formats of their tracepoints", count));
  }
  for (const auto& warning : met.shortfalls) host().warn(warning);
  if (quality_ && settings().advice != model::Advice::none && names().symbol_count() != 0)
    advise(*quality_);
}

void Recording::advise(const Quality& quality) {
  for (const auto& flaw : quality.flaws(*this)) {
    const bool is_wanted = flaw.kind != FlawKind::no_stacks ||
                           settings().advice == model::Advice::on_absent_stacks_too;
    if (flaw.is_notable && is_wanted) host().warn(flaw.text());
  }
}

}  // namespace perfhost::query
