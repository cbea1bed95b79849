#include "analysis.hpp"

#include <fmt/format.h>

#include <perfhost/suggest.hpp>

namespace perfhost::kwork {

void Request::declare(Options& options) {
  source.declare(options);
  source.declare_dump(options);
  classes.declare(options, "all that were recorded");
  options.on_value("cpu,C", "LIST", "Only these CPUs, such as 0-3,8",
                   [this](std::string_view list) { cpus = parse_ranges(list); });
  options.value("name,n", name, "NAME",
                "Only the handler, softirq, function or thread of this name");
  options.on_value("time", "START,END", "Only this time, in seconds. Either may be empty",
                   [this](std::string_view text) { times = parse_time_range(text); });
  options.value("format", format, "FORMAT", "text (default), csv, json, or a plugin's");
  names.declare(options);
}

bool Request::admits_cpu(std::int32_t cpu) const {
  return cpus.empty() || std::ranges::any_of(cpus, [&](const Range& range) {
           return range.contains(static_cast<std::uint64_t>(cpu));
         });
}

bool Request::admits_name(const Work& work) const {
  return name.empty() || name == work.name || name == work.label();
}

Analysis::Analysis(const Host& host, const Request& request)
    : host_(host), request_(request), printer_(host, {.format = request.format}) {
  request.source.dump_if_asked(host);
  recording_ = std::make_unique<Recording>(
      host, request.source.path,
      Reading{.force = request.source.force, .names = request.names, .inlines = false});
}

Range Analysis::read(bool wants_threads, const std::function<void(const Run&)>& visit) {
  const auto [times, unmatched] =
      read_runs(*recording_, request_.classes, wants_threads, works_, [&](const Run& run) {
        if (request_.admits_cpu(run.cpu)) visit(run);
      });
  if (unmatched != 0)
    host_.warn(fmt::format("the recording lacks the end of {} of its runs, which are left out",
                           unmatched));
  const std::uint64_t first = std::max(times.first, request_.times.first);
  return {first, std::max(first, std::min(times.last, request_.times.last))};
}

Range Analysis::read(const std::function<void(const Run&)>& visit) {
  return read(false, [&](const Run& run) {
    const auto& times = request_.times;
    if (times.contains(run.start) && times.contains(run.end) && request_.admits_name(*run.work))
      visit(run);
  });
}

Range Analysis::read_with_threads(const std::function<void(const Run&)>& visit) {
  return read(true, [&](const Run& whole) {
    Run run = whole;
    run.start = std::max(run.start, request_.times.first);
    run.end = std::min(run.end, request_.times.last);
    if (run.start <= run.end) visit(run);
  });
}

std::string milliseconds_text(std::uint64_t nanoseconds) {
  return fmt::format("{:.3f} ms", static_cast<double>(nanoseconds) / 1e6);
}

std::string seconds_text(std::uint64_t nanoseconds) {
  return fmt::format("{}.{:06}", nanoseconds / nanoseconds_a_second,
                     nanoseconds / 1000 % 1'000'000);
}

void declare_sort(Options& options, std::vector<std::string>& keys, std::vector<std::string> known,
                  std::string help) {
  options.on_value("sort,s", "COLUMN[,...]", std::move(help),
                   [&keys, known = std::move(known)](std::string_view list) {
                     keys = split_list(list);
                     for (const auto& key : keys) {
                       if (std::ranges::count(known, key) == 0)
                         throw Error(unknown_name_message("key", key, known));
                     }
                   });
}

}  // namespace perfhost::kwork
