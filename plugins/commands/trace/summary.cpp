#include "summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "argument_text.hpp"

namespace perfhost::trace {
namespace {

constexpr std::string_view headings =
    "   syscall            calls  errors  total       min       avg       max       stddev\n"
    "                                     (msec)    (msec)    (msec)    (msec)        (%)\n"
    "   --------------- --------  ------ -------- --------- --------- ---------     ------\n";

double milliseconds(auto nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

template <typename Map>
auto sorted_by(const Map& map, auto key) {
  std::vector<const typename Map::value_type*> rows;
  rows.reserve(map.size());
  for (const auto& row : map) rows.push_back(&row);
  std::ranges::stable_sort(rows, {}, [&](const auto* row) { return key(*row); });
  return rows;
}

}  // namespace

void Summary::add(const Call& call) {
  auto& thread = threads_[call.start.tid];
  thread.id = call.start.thread;
  thread.has_called = true;
  const std::uint64_t events = call.has_entry && call.result ? 2 : 1;
  thread.events += events;
  events_ += events;
  // A new thread returns from a call that its parent made.
  const auto& name = call.type->name;
  const bool is_birth =
      !call.has_entry && call.result == 0 && (name.starts_with("clone") || name.ends_with("fork"));
  if (!call.result || is_birth) return;
  auto& totals = thread.calls[name];
  ++totals.calls;
  if (call.error() != 0) ++totals.errors[call.error()];
  auto& all = over_threads_[name];
  ++all.calls;
  if (call.error() != 0) ++all.errors;
  if (!call.duration) return;
  all.sum += *call.duration;
  all.durations.add(*call.duration);
  ++totals.timed;
  totals.sum += *call.duration;
  totals.least = std::min(totals.least, *call.duration);
  totals.most = std::max(totals.most, *call.duration);
  totals.squares += std::pow(milliseconds(*call.duration), 2);
}

void Summary::add_fault(const Moment& moment, bool is_major) {
  auto& thread = threads_[moment.tid];
  thread.id = moment.thread;
  ++(is_major ? thread.major_faults : thread.minor_faults);
  ++thread.events;
  ++events_;
}

void Summary::note_running(std::int32_t tid, std::uint64_t time, bool stops) {
  auto& [sum, last_seen] = run_times_[tid];
  sum += time - std::min(time, last_seen.value_or(time));
  last_seen = stops ? std::nullopt : std::optional(time);
}

void Summary::note_running(const Moment& moment) {
  threads_[moment.tid].id = moment.thread;
  note_running(moment.tid, moment.time, false);
}

void Summary::forget_who_runs() {
  for (auto& [tid, time] : run_times_) time.last_seen.reset();
}

std::string Summary::extras_of(std::int32_t tid, const Thread& thread) const {
  std::string text;
  if (thread.major_faults != 0) text += fmt::format(", {} majfaults", thread.major_faults);
  if (thread.minor_faults != 0) text += fmt::format(", {} minfaults", thread.minor_faults);
  if (const auto time = run_times_.find(tid); time != run_times_.end())
    text += fmt::format(", {:.3f} msec", milliseconds(time->second.sum));
  return text;
}

std::string Summary::Totals::row(std::string_view name, bool with_errors) const {
  const auto count = static_cast<double>(timed);
  const double mean = timed != 0 ? milliseconds(sum) / count : 0;
  // As in perf, this is the standard error of the mean, as a share of it.
  const double spread =
      timed > 1 && sum != 0
          ? 100 * std::sqrt(std::max(0.0, squares / count - mean * mean) / (count - 1)) / mean
          : 0;
  std::uint64_t failures = 0;
  std::string by_error;
  for (const auto& [error, times] : errors) {
    failures += times;
    if (with_errors) by_error += fmt::format("\t\t\t\t{}: {}\n", error_name(error), times);
  }
  return fmt::format("   {:15} {:8} {:6} {:9.3f} {:9.3f} {:9.3f} {:9.3f} {:9.2f}%\n{}", name, calls,
                     failures, milliseconds(sum), milliseconds(std::min(least, most)), mean,
                     milliseconds(most), spread, by_error);
}

// The name comes last, so that a script which looks for the rows of threads takes none of these.
std::string Summary::text_over_threads() const {
  if (over_threads_.empty()) return {};
  std::string text =
      " All threads, in msec:\n\n"
      "      calls  errors      total     median        p90        p99        max  name\n";
  const auto longest_first = [](const auto& row) { return UINT64_MAX - row.second.sum; };
  for (const auto* each : sorted_by(over_threads_, longest_first)) {
    const auto& [calls, errors, sum, durations] = each->second;
    text += fmt::format("   {:8} {:7} {:10.3f}", calls, errors, milliseconds(sum));
    for (const unsigned percent : {50U, 90U, 99U, 100U})
      text += fmt::format(" {:10.3f}", milliseconds(durations.percentile(percent)));
    text += fmt::format("  {}\n", each->first);
  }
  return text + "\n";
}

std::string Summary::text(const model::Catalog& catalog, bool with_errors) const {
  std::string text = "\n Summary of events:\n\n";
  // The busiest comes last, where a terminal still shows it.
  for (const auto* each : sorted_by(threads_, [](const auto& row) { return row.second.events; })) {
    const auto& [tid, thread] = *each;
    text += fmt::format(
        " {} ({}), {} events, {:.1f}%{}\n\n{}", catalog.latest_name(thread.id), tid, thread.events,
        100 * static_cast<double>(thread.events) / std::max(1.0, static_cast<double>(events_)),
        extras_of(tid, thread), thread.has_called ? headings : "");
    const auto longest_first = [](const auto& row) { return UINT64_MAX - row.second.sum; };
    for (const auto* call : sorted_by(thread.calls, longest_first)) {
      text += call->second.row(call->first, with_errors);
    }
    text += "\n\n";
  }
  return text + text_over_threads();
}

}  // namespace perfhost::trace
