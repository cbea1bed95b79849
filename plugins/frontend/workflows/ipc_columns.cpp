#include "frontend/workflows/ipc_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/query/branch_history.hpp"

namespace perfhost::frontend {
namespace {

void add_ipc_columns(TableBuilder& table, std::span<const std::optional<FunctionIpc>> rows) {
  if (std::ranges::none_of(rows, [](const auto& ipc) { return ipc.has_value(); })) return;
  auto& means = table.add_column("ipc", "IPC", PERFHOST_COLUMN_REAL);
  auto& coverages = table.add_column("ipc_coverage", "[IPC Coverage]", PERFHOST_COLUMN_REAL);
  for (const auto& ipc : rows) {
    if (!ipc) means.set_borrowed_label(means.size(), "-");
    means.add_real(ipc ? ipc->mean : NAN);
    coverages.set_borrowed_label(
        coverages.size(), ipc ? coverages.keep(fmt::format("[{:5.1f}%]", ipc->coverage)) : "-");
    coverages.add_real(ipc ? ipc->coverage : NAN);
  }
}

// The rest of the report is still worth having without a disassembler.
std::shared_ptr<IpcMeter> make_ipc_meter(query::Recording& recording) try {
  return recording.host().load<IpcTable>(ipc_interface, ipc_name).table.make_meter(recording);
} catch (const Error& error) {
  recording.host().warn(std::string("IPC is left out: ") + error.what());
  return nullptr;
}

}  // namespace

void offer_ipc_columns(query::Recording& recording, TableOptions& tables) {
  const auto& layout = tables.layout_request();
  if (std::ranges::none_of(recording.events(), query::BranchHistory::is_recorded_by) ||
      layout.branches == false || tables.wants_branch_history() || !layout.fields.empty() ||
      layout.sort.find("sym") == std::string::npos)
    return;
  const auto meter = make_ipc_meter(recording);
  if (!meter) return;
  recording.observe([meter](const model::Batch& batch) { meter->add(batch); });
  tables.style().add_columns = [meter](TableBuilder& table, const grouping::EventSet& events,
                                       std::span<const SymbolId> functions) {
    add_ipc_columns(table, meter->measure(events, functions));
  };
}

}  // namespace perfhost::frontend
