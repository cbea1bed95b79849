#include "runtime_checks.hpp"

#include <fmt/format.h>
#include <perfhost/unwinder.h>
#include <unistd.h>

#include <algorithm>
#include <perfhost/options.hpp>
#include <set>

#include "engine/query/quality/runtimes.hpp"
#include "support/path_tails.hpp"
#include "system/processes.hpp"

namespace perfhost::doctor {
namespace {

using query::Runtime;

bool is_on_path(const Runtime& runtime) {
  const char* variable = std::getenv("PATH");
  std::string folders = variable != nullptr ? variable : "";
  std::ranges::replace(folders, ':', ',');
  for (const auto& folder : split_list(folders)) {
    for (const auto& name : split_list(runtime.files)) {
      if (access(fmt::format("{}/{}", folder, name).c_str(), X_OK) == 0) return true;
    }
  }
  return false;
}

Finding check_runtime(const Host& host, const Runtime& runtime) {
  auto subject = fmt::format("{} functions", runtime.name);
  if (runtime.unwinder.empty()) {
    return {std::move(subject), false,
            runtime.own_way.empty()
                ? "only the interpreter's own are shown, and it has no flag for more"
                : fmt::format("not by default: {}", runtime.own_way)};
  }
  for (const auto& each : host.providers()) {
    if (each.interface_id != std::string_view(PERFHOST_UNWINDER_1) ||
        each.name != runtime.unwinder || each.problem != nullptr)
      continue;
    return {std::move(subject), true,
            fmt::format("with `profile` or --call-graph auto, by the unwinder '{}'", each.name)};
  }
  return {std::move(subject), false,
          fmt::format("the unwinder '{}' is not installed: {}", runtime.unwinder, runtime.own_way)};
}

}  // namespace

std::vector<Finding> examine_runtimes(const Host& host) {
  std::vector<Finding> findings;
  for (const auto& runtime : query::known_runtimes()) {
    if (!runtime.unwinder.empty()) findings.push_back(check_runtime(host, runtime));
  }
  for (const auto& runtime : query::known_runtimes()) {
    if (runtime.unwinder.empty() && !runtime.own_way.empty() && is_on_path(runtime))
      findings.push_back(check_runtime(host, runtime));
  }
  return findings;
}

Finding examine_process(const Host& host, const kernel::Machine& machine, int pid) {
  if (!kernel::exists(machine, pid)) throw Error(fmt::format("there is no process {}", pid));
  std::set<std::string> names;
  kernel::for_each_mapping(machine, pid, pid, [&](const kernel::MappingRecord& mapping) {
    names.emplace(tail_of(mapping.path, 1));
  });
  if (names.empty()) throw Error(fmt::format("cannot see which files process {} has mapped", pid));
  const auto* runtime =
      query::runtime_among(std::vector<std::string_view>(names.begin(), names.end()));
  if (runtime != nullptr) return check_runtime(host, *runtime);
  return {"Native functions", true, "it has no runtime that is known here"};
}

}  // namespace perfhost::doctor
