#include "profile/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "profile/progress_bar.hpp"
#include "profile/resolver.hpp"

namespace perfhost::profile {
namespace {

using perfdata::Feature;

symbols::Origin origin_of(const perfdata::Reader& reader) {
  const auto& metadata = reader.metadata();
  const char* home = std::getenv("HOME");
  return {metadata.feature_text(Feature::host_name),
          metadata.feature_text(Feature::os_release),
          metadata.feature_text(Feature::architecture),
          std::string(metadata.build_id_of(perfdata::kernel_name)),
          reader.input().modified,
          kernel::Machine::from_environment(),
          std::string(home != nullptr ? home : "") + "/.debug"};
}

}  // namespace

bool has_stacks(const perfdata::Event& event) {
  return (event.attributes.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER)) != 0;
}

Recording::Recording(perfdata::Input input, const ReadSettings& settings)
    : settings_(settings),
      progress_(settings.progress ? std::make_unique<ProgressBar>(input.name, input.size)
                                  : nullptr),
      reader_(std::move(input), settings.ordered_samples),
      origin_(origin_of(reader_)),
      names_(catalog_, workers_, settings.inlines && settings.stacks && has_stacks()),
      resolver_(std::make_unique<Resolver>(reader_, origin_, catalog_, names_,
                                           settings.stacks && has_stacks())) {}

Recording::~Recording() = default;

bool Recording::has_stacks() const { return std::ranges::any_of(events(), profile::has_stacks); }

const Batch* Recording::next() {
  for (batch_.count = 0; batch_.count == 0;) {
    const auto records = reader_.next();
    if (records.empty()) {
      if (progress_) progress_->finish_reading();
      return nullptr;
    }
    resolver_->play(records, batch_);
  }
  if (progress_) progress_->set_done(reader_.position());
  return &batch_;
}

void Recording::skip_to_end() {
  while (!reader_.next().empty()) {
    if (progress_) progress_->set_done(reader_.position());
  }
}

void Recording::conclude(const Host& host) {
  progress_.reset();
  for (const auto& warning : reader_.warnings()) host.warn(warning);
  if (resolver_->met_foreign_stacks()) {
    host.warn(fmt::format("user stacks from {} cannot be unwound", origin_.architecture));
  }
  if (settings_.hardware_trace &&
      reader_.statistics().other_records.contains(perfdata::auxtrace_record)) {
    host.warn("the recording holds a hardware trace, which is not decoded (see --no-itrace)");
  }
  // Advice, unlike news of lost data, is for people alone.
  if (isatty(STDERR_FILENO) == 0 || names_.symbol_count() == 0) return;
  std::set<std::string> problems;
  for (const auto& file : catalog_.files) {
    const auto problem = file.was_hit && file.binary ? file.binary->problem() : "";
    if (!problem.empty()) problems.insert(fmt::format("no names for {}: {}", file.path, problem));
  }
  for (const auto& problem : problems) host.warn(problem);
}

}  // namespace perfhost::profile
