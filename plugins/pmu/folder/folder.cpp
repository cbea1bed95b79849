// Serves --plugin FOLDER. It describes the tables with the code that a built plugin has, so the two
// ways cannot differ.
#include <perfhost/pmu.hpp>

#include "pmu/tables/event_folder.hpp"
#include "pmu/tables/packer.hpp"

namespace perfhost::pmu_tables {
namespace {

void describe(const perfhost_pmu_request* foreign) {
  const PmuRequest request(foreign);
  if (request.folder().empty()) throw Error("name a folder of event tables with --plugin FOLDER");
  EventFolder folder(request.folder());
  for (const auto& mapping : folder.mappings()) {
    if (!request.matches(mapping.pattern)) continue;
    const std::array models{folder.model(mapping)};
    const auto packed = pack(models);
    const auto tables = packed.view();
    perfhost_describe_packed(&tables, foreign);
    return;
  }
}

constexpr Provider<perfhost_pmu> folder_provider() {
  auto table = sized<perfhost_pmu>();
  table.describe = [](const perfhost_pmu_request* request) {
    return guarded([&] { describe(request); });
  };
  return {PERFHOST_PMU_1, "folder", "Events and metrics from a folder of pmu-events JSON", table};
}

}  // namespace
}  // namespace perfhost::pmu_tables

PERFHOST_PLUGIN(perfhost::pmu_tables::folder_provider())
