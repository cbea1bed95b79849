#include "engine/query/recording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "frontend/workflows/progress_bar.hpp"
#include "engine/sources/records/describe.hpp"
#include "engine/sources/records/resolver.hpp"
#include "engine/query/trace_opening.hpp"
#include "engine/query/weighing.hpp"
#include "engine/symbols/symbol_sources.hpp"
#include "engine/tracepoints/tracepoints.hpp"

namespace perfhost::query {
namespace {

bool has_any_field(std::span<const events::Event> events, std::uint64_t fields) {
  return std::ranges::any_of(
      events, [&](const auto& event) { return (event.attributes.sample_type & fields) != 0; });
}

perfdata::Input with_trace(perfdata::Input input, const ReadSettings& settings) {
  input.keeps_trace |= settings.hardware_trace;
  return input;
}

// The other samples are worth showing even if the trace cannot be.
std::shared_ptr<hardware_trace::TraceMerger> try_trace(const Host& host, perfdata::Reader& reader,
                                                    const symbols::Origin& origin,
                                                    ReadSettings& settings) {
  try {
    return settings.hardware_trace ? open_trace(host, reader, origin, settings) : nullptr;
  } catch (const Error& error) {
    host.warn(hardware_trace::why_not_decoded(error.what()));
    settings.hardware_trace = false;
    return nullptr;
  }
}

}  // namespace

bool has_stacks(const events::Event& event) {
  return (event.attributes.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)) != 0;
}

Recording::Recording(const Host& host, perfdata::Input input, const ReadSettings& settings)
    : host_(host),
      settings_(settings),
      progress_(settings.progress
                    ? std::make_unique<ProgressBar>(input.name, input.size + input.part_bytes)
                    : nullptr),
      reader_(with_trace(std::move(input), settings), settings.ordered_samples),
      origin_(origin_of(host, reader_, settings.paths)),
      decoded_(try_trace(host, reader_, origin_, settings_)),
      core_types_(reader_.metadata()),
      names_(host, catalog_, workers_),
      filter_(settings.filter, reader_.metadata(), catalog_, names_) {
  if (!settings.demangles) names_.demangler().leave_names_mangled();
  name_merged_events();
}

// A pipe or a decoder may add events at any time.
void Recording::name_merged_events() {
  if (!settings_.merges_cores || !core_types_.are_several()) return;
  const auto& recorded = reader_.metadata().events;
  for (auto id = static_cast<std::uint32_t>(merged_events_.size()); id < recorded.size(); ++id) {
    auto& event = merged_events_.emplace_back(recorded[id]);
    if (core_types_.first_copy_of(id) == id) event.name = core_types_.shared_name(id);
  }
}

void Recording::apply_core_types() {
  core_types_.label(batch_);
  if (!settings_.merges_cores) return;
  name_merged_events();
  for (auto& event : std::span(batch_.event).first(batch_.count))
    event = core_types_.first_copy_of(event);
}

void Recording::start() {
  if (!decoded_) decoded_ = try_trace(host_, reader_, origin_, settings_);  // If asked for late.
  name_merged_events();
  settings_.stacks = settings_.stacks && has_stacks();
  if (settings_.inlines && settings_.stacks) names_.include_inlines();
  if (settings_.downloads)
    origin_.debuginfod = symbols::Debuginfod::from_environment(host_, settings_.progress);
  // Advice, unlike news of lost data, is for people alone.
  if (settings_.advice != Advice::none && isatty(STDERR_FILENO) != 0)
    quality_ = std::make_unique<Quality>();
  resolver_ = std::make_unique<Resolver>(host_, reader_, origin_, catalog_, names_, settings_);
  if (weighs_samples(host_)) {
    settings_.details = true;
    resolver_->weigh_samples();
  }
}

Recording::~Recording() = default;

bool Recording::has_stacks() const { return std::ranges::any_of(events(), model::has_stacks); }

bool Recording::has_branches() const { return has_any_field(events(), PERF_SAMPLE_BRANCH_STACK); }

bool Recording::has_details() const {
  return has_any_field(events(), PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW | PERF_SAMPLE_PHYS_ADDR |
                                     PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC |
                                     PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_CGROUP |
                                     PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE |
                                     PERF_SAMPLE_BRANCH_STACK);
}

void Recording::apply_filter() {
  const bool rejects =
      !settings_.keeps_rejected && (filter_.rejects_threads() || filter_.rejects_code());
  if (!settings_.filtered || (!rejects && !filter_.narrows_scope())) return;
  std::swap(batch_, unfiltered_);
  batch_.clear();
  const auto& all = unfiltered_;
  auto other = all.others.begin();
  for (std::uint32_t row = 0; row <= all.count; ++row) {
    for (; other != all.others.end() && other->next_row == row; ++other) {
      batch_.others.push_back({batch_.count, other->bytes, other->time});
    }
    if (row == all.count || !filter_.is_in_scope(all.cpu[row], all.time[row])) continue;
    if (!filter_.accepts_event(all.event[row])) continue;
    if (rejects &&
        !(filter_.accepts_thread(all.thread[row]) && filter_.accepts_code(all.location[row])))
      continue;
    batch_.add_copy(
        all, row,
        all.details.empty() ? std::span<const perfhost_branch>() : all.details.branches_of(row));
  }
}

std::span<const perfdata::TimedRecord> Recording::take_unplayed() {
  if (unplayed_.empty()) unplayed_ = decoded_ ? decoded_->next() : reader_.next();
  if (!settings_.in_step) return std::exchange(unplayed_, {});
  const auto is_sample = [this](const perfdata::TimedRecord& each) {
    return kernel::Record(each.bytes, reader_.metadata().order).type() == PERF_RECORD_SAMPLE;
  };
  const auto first_sample = std::ranges::find_if(unplayed_, is_sample);
  const auto end = std::find_if_not(first_sample, unplayed_.end(), is_sample);
  return {std::exchange(unplayed_, {end, unplayed_.end()}).begin(), end};
}

const Batch* Recording::next() {
  if (!resolver_) start();
  for (batch_.clear(); batch_.count == 0 && batch_.others.empty();) {
    const auto records = take_unplayed();
    if (records.empty()) {
      if (progress_) progress_->finish_reading();
      return nullptr;
    }
    resolver_->play(records, batch_);
    apply_filter();
  }
  if (core_types_.are_several()) apply_core_types();
  if (progress_) progress_->set_done(reader_.position());
  if (quality_) quality_->count(batch_);
  return &batch_;
}

void Recording::skip_to_end() {
  while (!reader_.next().empty()) {
    if (progress_) progress_->set_done(reader_.position());
  }
}

void Recording::conclude() {
  progress_.reset();
  for (const auto& warning : reader_.warnings()) host_.warn(warning);
  if (const std::uint64_t count = tracepoints_ ? tracepoints_->damaged_payloads() : 0) {
    host_.warn(fmt::format("{} payloads do not fit the formats of their tracepoints", count));
  }
  if (resolver_ && resolver_->stacks().met_foreign_stacks()) {
    host_.warn(fmt::format("user stacks from {} cannot be unwound", origin_.architecture));
  }
  if (decoded_) {
    for (const auto& warning : decoded_->warnings()) host_.warn(warning);
  } else if (settings_.hardware_trace &&
             reader_.statistics().other_records.contains(perfdata::auxtrace_record)) {
    host_.warn(hardware_trace::why_not_decoded("no info record at the start says what kind it is"));
  }
  if (quality_ && names_.symbol_count() != 0) advise();
}

void Recording::advise() {
  for (const auto& flaw : quality_->flaws(*this)) {
    const bool is_wanted =
        flaw.kind != "no stacks" || settings_.advice == Advice::on_absent_stacks_too;
    if (flaw.is_notable && is_wanted) host_.warn(flaw.text());
  }
}

}  // namespace perfhost::query
