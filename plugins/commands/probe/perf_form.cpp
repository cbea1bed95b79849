#include "perf_form.hpp"

#include <fmt/format.h>

#include <cerrno>

#include "engine/probes/refusal.hpp"
#include "support/printable.hpp"
#include "system/sysfs.hpp"

namespace perfhost {
namespace {

using Cause = probes::Refusal::Cause;

struct PerfFailure {
  std::string lines;
  int error = ENOENT;  // perf exits with its negative.
};

PerfFailure failure_for(const probes::Refusal& refusal) {
  const auto& subject = refusal.subject;
  switch (refusal.cause) {
    case Cause::no_place:
      return {fmt::format("Probe point '{}' not found.", subject), ENODEV};
    case Cause::no_variable:
      return {
          fmt::format("Failed to find the location of the '{}' variable at this address.\n"
                      "Error: {}",
                      subject, refusal.what())};
    case Cause::no_debug_info:
      return {subject.empty()
                  ? fmt::format("Failed to find the path for the kernel: {}", refusal.what())
                  : fmt::format("The {} file has no debug information.", subject)};
    case Cause::name_taken:
      return {
          fmt::format("Error: event \"{}\" already exists.\n Hint: {}", subject, refusal.what()),
          EEXIST};
    case Cause::no_probe:
      break;
  }
  return {fmt::format("\"{}\" does not hit any event.", subject)};
}

}  // namespace

std::string perfs_description(const probes::PlannedProbe& planned) {
  const auto request = probes::Request::parse(planned.request);
  const auto& point = request.point;
  // Only the description says which function a glob found.
  if (kernel::is_glob(point.function) || !point.marker.empty()) return planned.description;
  auto text =
      fmt::format("on {}{}", point.function.empty() && !point.address ? "@" : "", point.text);
  if (planned.probe.place.find(':') != std::string::npos) text += " in " + planned.probe.path();
  std::string_view before = " with ";
  for (const auto& argument : request.arguments)
    text.append(std::exchange(before, " ")).append(argument.text);
  return printable(text);
}

std::string perfs_advice(const std::string& event) {
  return fmt::format(
      "\nYou can now use it in all perf tools, such as:\n\n\tperf record -e {} -aR sleep 1\n\n",
      event);
}

Error perfs_failure(const std::exception& error, std::string_view action, bool is_quiet) {
  PerfFailure failure{error.what()};
  auto last_line = fmt::format("Failed to {}.", action);
  if (const auto* refusal = dynamic_cast<const probes::Refusal*>(&error)) {
    failure = failure_for(*refusal);
  } else if (dynamic_cast<const UsageError*>(&error) != nullptr) {
    failure = {fmt::format("Semantic error :{}", error.what()), EINVAL};
    last_line = "Command Parse Error.";
  }
  if (!is_quiet) fmt::print(stderr, "{}\n  Error: {}\n", printable_lines(failure.lines), last_line);
  return Error("", 256 - failure.error);
}

}  // namespace perfhost
